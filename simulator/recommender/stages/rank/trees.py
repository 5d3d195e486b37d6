from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from simulator.core.arrays import EMPTY, Floats, Ints
from simulator.core.batches import MAX_SLATE
from simulator.core.registry import component
from simulator.core.settings import refusal, setting
from simulator.recommender.models.forest import Forest, grow
from simulator.recommender.models.linear import Linear
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.position import PositionSettings
from simulator.recommender.models.ranking import ChoosesFeatures
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Learning, Ranker
from simulator.recommender.training.log import Examples, Log
from simulator.recommender.training.targets import examples_of, shuffled

_POSITIONS = PositionSettings()
_LEAST_MISSES, _THINNEST = 25_000, 3
"""Of the many impressions with no click, as few as one in three are kept, each weighing that much more."""
_REGRESSION = Loss.named("pointwise", _POSITIONS, 0.3)


@dataclass
class Grove:
    forest: Forest | None = None
    trainings: int = 0
    window: list[Examples] = field(default_factory=list)
    """The latest requests. Their slots may have changed hands, so only their features are used."""

    def __deepcopy__(self, memo: object) -> "Grove":
        """Forests and examples are replaced, never changed, so snapshots can share them."""
        return Grove(self.forest, self.trainings, list(self.window))


class Boosted(NamedTuple):
    grove: Grove
    regression: Linear


@component("trees")
class BoostedTrees(ChoosesFeatures, Learning, Ranker):
    """LightGBM on the latest exposures, with position as one more feature. It needs the `trees` extra."""

    trees: int = setting(40, "Trees in the forest.", ge=1, le=500)
    leaves: int = setting(12, "Most leaves of a tree.", ge=2, le=32)
    shrinkage: float = setting(0.15, "Weight of each new tree.", gt=0, le=1)
    window: int = setting(10_000, "Latest requests that a forest is grown on.", ge=1, le=1_000_000)
    regrow_every: int = setting(
        4, "Trainings between forests, after one at each of the first so many.", ge=1, le=1000
    )
    regression: bool = setting(False, "Feeds the leaves and the features to a logistic regression.")
    serve_at: int = setting(1, "n: candidates are scored as if they stood here, from 1.", ge=1, le=MAX_SLATE)

    @model_validator(mode="after")
    def _check_library(self) -> Self:
        if find_spec("lightgbm") is None:
            raise refusal("use", "needs LightGBM: pip install lightgbm")
        return self

    def shape(self) -> object:
        return self.features, self.regression

    def serving_position(self) -> int:
        return self.serve_at

    def blank(self, view: View) -> Boosted:
        return Boosted(
            Grove(), Linear.blank(self.feature_schema().mask(self.reads()), _POSITIONS, ids=False, codes=True)
        )

    def train(self, state: Boosted, log: Log, view: View) -> None:
        grove, fresh = state.grove, examples_of(log, "clicks", view, self.feature_schema())
        grove.window += fresh
        while sum(len(part.users) for part in grove.window[1:]) >= self.window:
            del grove.window[0]
        grove.trainings += 1
        if grove.window and (grove.trainings < self.regrow_every or grove.trainings % self.regrow_every == 0):
            fresh = self._regrow(state, shuffled(grove.window, view))
        if self.regression and grove.forest:
            state.regression.fade(view.sum_kept)
            for part in fresh:
                leaves = self._leaves(grove.forest, part.features, part.positions)
                state.regression.fit(part, _REGRESSION, leaves)

    def score(self, model: Boosted, items: Ints, features: Floats, batch: Batch) -> Floats:
        return self._chances(
            model, items, features, batch, np.full_like(items, self.serve_at - 1), explores=True
        )

    def chances(self, model: Boosted, items: Ints, features: Floats, batch: Batch, positions: Ints) -> Floats:
        return self._chances(model, items, features, batch, positions, explores=False)

    def _regrow(self, state: Boosted, window: Examples) -> list[Examples]:
        """Returns what the regression has to learn anew, as its leaves are gone."""
        shown = (window.items != EMPTY) & (window.weights[:, None] > 0)
        if len(np.unique(window.labels[shown])) < 2:
            return []
        misses = shown & (window.labels == 0)
        one_in = min(int(misses.sum()) // _LEAST_MISSES, _THINNEST) or 1
        shown &= ~misses | (np.cumsum(misses).reshape(misses.shape) % one_in == 0)
        rows = self._rows(window.features[shown], window.positions[shown])
        weights = (window.weights[:, None] * np.where(misses, one_in, 1))[shown].astype(np.float32)
        state.grove.forest = grow(
            rows, window.labels[shown], weights, self.trees, self.leaves, self.shrinkage
        )
        state.regression.codes[:] = 0
        return [window]

    def _rows(self, features: Floats, positions: Ints) -> Floats:
        columns = [self.feature_schema().column(name) for name in self.reads()]
        rows = features.reshape(-1, features.shape[-1]).take([*columns, 0], axis=1)
        rows[:, -1] = positions.ravel()
        return rows

    def _leaves(self, forest: Forest, features: Floats, positions: Ints) -> Ints:
        return forest.leaves(self._rows(features, positions)).reshape(*positions.shape, -1)

    def _chances(
        self, model: Boosted, items: Ints, features: Floats, batch: Batch, positions: Ints, explores: bool
    ) -> Floats:
        forest, regression = model.grove.forest, model.regression
        odds = np.where(items == EMPTY, -np.inf, np.zeros(items.shape, np.float32))
        if forest and self.regression:
            odds = regression.log_odds(
                batch.requests.users, items, features, self._leaves(forest, features, positions)
            )
        elif forest:
            # The regression is untrained, so all that it adds below is its first intercept.
            sums = forest.sums(self._rows(features, positions))
            odds += sums.reshape(items.shape) - regression.positions.intercept
        return _POSITIONS.chances(
            regression.positions, batch.with_bonus(items, odds) if explores else odds, positions
        )
