"""The creators' funnel: audience, clicks, conversions, deep conversions and income."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY
from simulator.core.batches import Served
from simulator.metrics.concentration import gini
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Creators(Family):
    def digest(self, served: Served) -> dict[str, NDArray[Any]]:
        return {"income": served.audit["income"]} if "income" in served.audit else {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        creators, extras, clicks = members.population.creators, traffic.extras, traffic.clicks
        if creators is None:
            return {}
        counts: dict[str, Any] = {
            "income": extras["income"][clicks].sum(dtype=float) if "income" in extras else 0
        }
        if members.name != "all":
            return counts
        places, active = creators.places_of(members.population.catalogue.author)
        own = (traffic.slates != EMPTY) & active[traffic.slates]
        viewers = places[traffic.slates[own]] << 32 | traffic.users[np.nonzero(own)[0]]
        clicked = own & clicks
        sales, deep, income = (
            extras[name][clicked] if name in extras else np.zeros(clicked.sum())
            for name in ("spend", "deep", "income")
        )
        return counts | {
            "viewers": [np.unique(viewers)],
            "funnel": np.array([clicked.sum(), np.count_nonzero(sales), deep.sum()]),
            "incomes": np.bincount(places[traffic.slates[clicked]], income, len(creators.roster.id)),
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        yield Reading("income_per_item", totals["income"], members.items.sum())
        creators = members.population.creators
        if creators is None or members.name != "all":
            return
        roster, incomes = creators.roster, totals["incomes"]
        count = len(roster.id)
        yield Reading("creator_audience", len(np.unique(np.concatenate(totals["viewers"]))), count)
        for stage, amount in zip(
            ("clicks", "conversions", "deep_conversions"), totals["funnel"], strict=True
        ):
            yield Reading(f"creator_{stage}", amount, count)
        yield Reading("creator_income", incomes.sum(), count)
        yield Reading("income_gini", gini(incomes))
        yield Reading("active_creators", count)
        yield Reading("creator_retention", count, creators.ever_joined)
        yield Reading("creator_skill", roster.skill.sum(), count)
        yield Reading("creator_topics", count**2, (np.bincount(roster.topic) ** 2).sum())
