"""Search: a visit may have an intent, which the recommender sees only as a noisy query."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats
from simulator.core.batches import LEVELS, Requests, Served
from simulator.core.settings import Share, setting
from simulator.core.signals import Signal
from simulator.core.tables import PerUser, Vacancies, reset
from simulator.kernels.vectors import padded_width
from simulator.world.behaviour.attraction import Scene
from simulator.world.behaviour.intent import Intent, nearness_of
from simulator.world.measuring import Columns, Definition, Family, Members, Reading, Traffic, tally
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.population.topics import unit_length
from simulator.world.settings import OffByDefault
from simulator.world.truth import Response, Truth

_INTENT_NOISE = 0.08
_LEVEL_COSINES = np.array([0.5, 0.7, 0.8])
"""The cosine of intent and true vector at which each higher level of relevance begins."""


class SearchSettings(OffByDefault):
    """A visit may carry a query, to which each item has one of four levels of relevance."""

    share: Share = setting(0.8, "Share of visits that have a query.", (0.1, 1))
    penalty: float = setting(
        2.0, "Log-odds that the median user takes off an irrelevant item.", (1, 4), ge=0, le=20
    )
    query_noise: float = setting(
        0.1, "Noise of the query around the intent, per dimension.", (0.05, 0.2), ge=0, le=2
    )
    rated_share: Share = setting(
        0.05, "Share of the exposures for a query that a rater labels.", (0.001, 0.1)
    )
    rating_accuracy: Share = setting(0.85, "Chance that a rater does not slip by one level.", (0.7, 0.95))


class Relevance(NamedTuple):
    levels: Ints
    """The true level of each impression, or EMPTY where there is no query or no item."""


class _Users(NamedTuple):
    strictness: PerUser[Floats]
    """How much irrelevance puts the user off, against the median user."""
    intent: PerUser[Floats]
    """What the current visit searches for, or zeros."""


class RelevanceMetrics(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        return {"levels": relevance.levels} if (relevance := truth.of(Relevance)) else {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if "levels" not in traffic.digests:
            return {}
        return {"levels": tally(traffic.digests["levels"][traffic.slates != EMPTY], LEVELS)}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        counts = totals["levels"]
        yield Reading("relevance", (counts * np.arange(LEVELS)).sum(), counts.sum())
        yield Reading("irrelevant_share", counts[0], counts.sum())


@mechanism("search")
class Search(Mechanism):
    groups: ClassVar = {"search": SearchSettings}
    signals = (
        Signal(
            "rating",
            "amount",
            "A rater's level of relevance, from 1 to 4, for a sample of results.",
            column="relevance_rating",
            sampled=True,
            after_click=False,
        ),
    )
    family = RelevanceMetrics
    metrics: ClassVar = {
        "relevance": Definition(
            "Relevance",
            "Mean true level, from 0 to 3, of the items shown for a query.",
            scope="both",
            mechanism="search",
            limits=(0, LEVELS - 1),
        ),
        "irrelevant_share": Definition(
            "Irrelevant share", "Share of those items at level 0.", True, "both", mechanism="search"
        ),
    }

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.users = _Users(floats(0), floats(0, padded_width(world.settings.dimensions)))

    @property
    def settings(self) -> SearchSettings:
        return self.world.settings.of(SearchSettings)

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.users, ids = reset(self.users, vacancies), self.world.population.audience.id[vacancies.users]
        spread = self.world.settings.users.sensitivity_spread
        self.users.strictness[vacancies.users] = np.exp(spread * self.world.makeup.normal("strictness", ids))

    def shape_attraction(self, scene: Scene) -> Scene:
        penalties = self.settings.penalty * self.users.strictness.astype(np.float64)
        self._intent = Intent(self.users.intent, penalties, _LEVEL_COSINES)
        return scene._replace(intent=self._intent)

    def begin_visit(self, requests: Requests) -> Requests:
        """Gives each searching visitor an intent near one of their peaks. Others get a row of zeros."""
        users, spell, luck, dimensions = (
            requests.users,
            requests.spell,
            self.world.luck,
            self.world.settings.dimensions,
        )
        truth, ids = self.world.population.users, self.world.population.audience.id[users]
        searching = (luck.uniform("searches", ids, spell) < self.settings.share)[:, None]
        passed = truth.peak_weights[users].cumsum(axis=1) < luck.uniform("peak sought", ids, spell)[:, None]
        peaks = truth.peaks[users, np.minimum(passed.sum(axis=1), truth.peak_count[users] - 1), :dimensions]
        intents = unit_length(peaks + _INTENT_NOISE * self.world.settings.noise(luck, "intent", ids, spell))
        self.users.intent[users, :dimensions] = intents * searching
        noise = self.settings.query_noise * self.world.settings.noise(luck, "query", ids, spell)
        return requests._replace(queries=unit_length(intents + noise) * searching)

    def respond(self, response: Response) -> None:
        """Raters label a sample of the impressions. A wrong rating is one level off."""
        vectors = self.world.population.items.vector
        levels = nearness_of(self._intent, vectors, response.requests.users, response.slates)
        response.truth.outcomes.append(Relevance(levels))
        slip, wrong = response.luck("rater's slip"), (1 - self.settings.rating_accuracy) / 2
        ratings = 1 + np.clip(levels - (slip < wrong) + (slip > 1 - wrong), 0, LEVELS - 1)
        response.send(
            "rating", ratings * ((levels != EMPTY) & (response.luck("rated") < self.settings.rated_share))
        )
