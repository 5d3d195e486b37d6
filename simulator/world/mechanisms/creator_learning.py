"""Creators copy the style of those who earn more: their bait, and the polish that wins the premium flag."""

from typing import ClassVar, cast

import numpy as np

from simulator.core.arrays import Doubles, Longs
from simulator.core.settings import Share, setting
from simulator.core.tables import Vacancies
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.mechanisms.creators import Creators
from simulator.world.mechanisms.enjoyment.mechanism import Enjoyment
from simulator.world.population.items import Works
from simulator.world.settings import OffByDefault

_BAIT, _POLISH = range(2)
_MOST = 3.0
"""The boldest style, in standard deviations of the first creators'."""


class LearningSettings(OffByDefault):
    """A creator looks at a random other, and copies their style with the chance 1 − own pay / their pay."""

    daily_chance: Share = setting(0.05, "Chance that a creator looks on a day.", (0.01, 0.15))
    error: float = setting(
        0.3, "Noise of a copy, against the spread of the first styles.", (0.1, 0.5), ge=0, le=5
    )
    polish: float = setting(
        0.5,
        "What one unit of polish adds to the standard score behind the premium flag.",
        (0.2, 1),
        ge=0,
        le=5,
    )


@mechanism("creator_learning")
class CreatorLearning(Mechanism):
    groups: ClassVar = {"creator_learning": LearningSettings}
    also_needs: ClassVar = {"creator_learning": "creators"}
    after = ("creators", "enjoyment")

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self._ids, self.styles = np.zeros(0, np.int64), np.zeros((0, 2))
        """Of the active creators."""

    def take_stock(self, day: int) -> None:
        if not (creators := cast(Creators | None, self.world.mechanisms.get("creators"))):
            return
        settings, luck, (ids, pay) = (
            self.world.settings.of(LearningSettings),
            self.world.luck,
            (creators.roster.id, creators.roster.pay),
        )
        styles = self._styles_of(ids)
        looks, which, dares = luck.uniforms("copying", ids, 3, day).T
        other = (which * len(ids)).astype(np.int32)
        copies = (looks < settings.daily_chance) & (pay < dares * pay[other])
        errors = settings.error * luck.normals("copy's error", ids[copies], 2, day)
        styles[copies] = np.clip(styles[other[copies]] + errors, -_MOST, _MOST)
        self._ids, self.styles = ids, styles

    def choose_works(self, day: int, works: Works) -> Works:
        if not works.authorship:
            return works
        polish = (
            self.world.settings.of(LearningSettings).polish
            * self._styles_of(works.authorship.author)[:, _POLISH]
        )
        return works._replace(authorship=works.authorship._replace(polish=polish))

    def reset_slots(self, vacancies: Vacancies) -> None:
        if enjoyment := cast(Enjoyment | None, self.world.mechanisms.get("enjoyment")):
            authors = self.world.population.catalogue.author[vacancies.items]
            enjoyment.items.style[vacancies.items] = self._styles_of(authors)[:, _BAIT]

    def _styles_of(self, authors: Longs) -> Doubles:
        """One who has copied nobody has a style of their own."""
        styles = np.column_stack(
            [self.world.makeup.normal(purpose, authors) for purpose in ("author bait", "author polish")]
        )
        known = np.isin(authors, self._ids)
        styles[known] = self.styles[np.searchsorted(self._ids, authors[known])]
        return styles
