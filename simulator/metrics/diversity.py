"""Variety inside a slate, and what becomes of users' interests."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, filled, floats, ints, slots_of
from simulator.core.jit import kernel
from simulator.kernels.recent_items import MEMORY, RecentItems, list_latest
from simulator.kernels.vectors import add, dot, fill
from simulator.world.measuring import Family, Members, Reading, Traffic
from simulator.world.population.users import UserTruth


class Diversity(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if members.picks_items:  # Slates with holes have no diversity.
            return {}
        population, sums = members.population, np.zeros(5)
        shown_in, topic = ints(len(population.topics.shares), fill=-1), population.catalogue.topic
        _survey(
            traffic.users,
            traffic.slates,
            population.items.vector,
            topic,
            population.users,
            shown_in,
            floats(population.items.vector.shape[1]),
            sums,
        )
        return {"sums": sums, "requests": len(traffic.users)}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        distance, pairs, topics, served, peaks = totals["sums"]
        yield Reading("slate_diversity", distance, pairs)
        yield Reading("slate_topics", topics, totals["requests"])
        yield Reading("peaks_served", served, peaks)

        population, users = members.population, slots_of(members.users)
        weights = population.users.peak_weights[users]
        yield Reading("interest_breadth", (1 / (weights * weights).sum(axis=1)).sum(), len(users))
        first_topic = population.users.peak_topics[:, 0]
        users = users[np.lexsort((population.audience.id[users], first_topic[users]))]
        sums, birth_day = np.zeros(2), population.catalogue.birth_day
        _overlap(
            users,
            first_topic,
            population.recent,
            birth_day,
            ints(MEMORY),
            ints(len(birth_day), fill=-2),
            sums,
        )
        yield Reading("homogenisation", *sums)


@kernel
def _survey(
    users: Ints,
    slates: Ints,
    vectors: Floats,
    topic: Ints,
    truth: UserTruth,
    shown_in: Ints,
    joint: Floats,
    sums: Doubles,
) -> None:
    for row in range(len(slates)):
        count = filled(slates[row])
        fill(joint, 0.0)
        for item in slates[row, :count]:
            add(joint, joint, vectors[item])
            sums[2] += shown_in[topic[item]] != row
            shown_in[topic[item]] = row
        if count > 1:
            # For unit vectors, the cosines of all ordered pairs add up to the squared length of the sum.
            sums[0] += count * count - dot(joint, joint)
            sums[1] += count * (count - 1)
        for peak in range(truth.peak_count[users[row]]):
            sums[3] += shown_in[truth.peak_topics[users[row], peak]] == row
            sums[4] += 1


@kernel
def _overlap(
    users: Ints,
    group: Ints,
    recent: RecentItems,
    birth_day: Ints,
    listed: Ints,
    clicked_by: Ints,
    sums: Doubles,
) -> None:
    """Adds up the intersections and unions of each user's latest clicks with the previous user's."""
    before = 0
    for place in range(len(users)):
        own = shared = 0
        for item in listed[: list_latest(recent, users[place], -(2**31), birth_day, listed)]:
            own += clicked_by[item] != place
            shared += clicked_by[item] == place - 1
            clicked_by[item] = place
        if place and group[users[place]] == group[users[place - 1]]:
            sums[0] += shared
            sums[1] += own + before - shared
        before = own
