"""Parts of the audience or catalogue that are measured apart."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, NonNegativeInt

from simulator.core.arrays import Bools, Longs
from simulator.core.public import ItemFilter, Turnover, within
from simulator.core.settings import DaySpan, Settings, setting
from simulator.world.measuring import Members
from simulator.world.population.population import Population
from simulator.world.world import World


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("needs [from, to] with from < to")
    return span


class UserTraits(Settings):
    """Traits that no treatment can change. Users who left stay in their segment."""

    taste: Literal["short", "long"] | None = setting(None, "The format that the user prefers.")
    activity: Literal["light", "heavy"] | None = setting(None, "Below or above the median wish to visit.")
    topics: tuple[NonNegativeInt, ...] | None = setting(
        None, "Those whose first interest peak is in one of these."
    )
    tenure_days: DaySpan | None = setting(None, "Days since joining.")


class ItemTraits(ItemFilter):
    """A segment may pick items by what is hidden, too."""

    quality: Annotated[tuple[float, float], AfterValidator(_rising)] | None = setting(
        None, "From one true quality up to another. It is standard normal."
    )
    reuploaded: bool | None = setting(None, "Only re-uploads, or only first postings.")


class Segment(Settings):
    """Exposures of these items to these users."""

    users: UserTraits | None = setting(None, "Default: all users.")
    items: ItemTraits | None = setting(None, "Default: all items.")

    def named_topics(self) -> tuple[int, ...]:
        return *((self.users and self.users.topics) or ()), *(self.items.named_topics() if self.items else ())


SIDES = dict.fromkeys(("treated", "holdout"), Segment(users=UserTraits()))
"""The segments of an arm that has a rollout."""


class Census:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self._traits = segment.users or UserTraits()
        self._joined: Counter[int] = Counter()

    def take(self, name: str, turnover: Turnover, world: World) -> Members:
        population = world.population
        traits, truth, day = self._traits, population.users, turnover.day
        users = truth.active.copy()
        if traits.taste:
            users &= (truth.taste > 0) if traits.taste == "long" else (truth.taste < 0)
        if traits.activity:
            users &= truth.heavy == (traits.activity == "heavy")
        if traits.topics is not None:
            users &= np.isin(truth.peak_topics[:, 0], traits.topics)
        self._joined[day] = int(users[turnover.vacancies.users].sum())

        tenure = traits.tenure_days or (0, np.iinfo(np.int32).max)
        users &= within(day - population.audience.join_day, tenure)
        ever_joined = sum(
            count for joined, count in self._joined.items() if tenure[0] <= day - joined < tenure[1]
        )
        items = _items(self.segment.items or ItemTraits(), population, day)
        return Members(
            name,
            day,
            users,
            items,
            ever_joined,
            bool(self.segment.users),
            bool(self.segment.items),
            population,
            world.mechanisms,
        )


def sides_of(everyone: Members, are_treated: Callable[[Longs], Bools]) -> dict[str, Members]:
    """Users who left count on the side where their bucket now lies. Ids count up from 0."""
    treated, joined = are_treated(everyone.population.audience.id), everyone.ever_joined
    ever_treated = int(are_treated(np.arange(joined)).sum())
    return {
        name: everyone._replace(name=name, picks_users=True, users=everyone.users & users, ever_joined=ever)
        for name, users, ever in zip(
            SIDES, (treated, ~treated), (ever_treated, joined - ever_treated), strict=True
        )
    }


def _items(traits: ItemTraits, population: Population, day: int) -> Bools:
    items, truth = traits.items(population.catalogue, day), population.items
    if traits.quality:
        items &= (traits.quality[0] <= truth.quality) & (truth.quality < traits.quality[1])
    if traits.reuploaded is not None:
        items &= population.reposted == traits.reuploaded
    return items
