"""What the rankers that learn by gradient have in common: a target, a loss and a treatment of position."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from simulator.core.arrays import Floats, Ints
from simulator.core.errors import unknown_name
from simulator.core.settings import refusal, setting
from simulator.core.signals import SIGNALS
from simulator.recommender.features.groups import feature_kinds, features_of_kinds
from simulator.recommender.models.losses import Loss, LossName
from simulator.recommender.models.position import PositionSettings, PositionWeights
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Gradient, Ranker, Stage
from simulator.recommender.training.log import Examples, Log
from simulator.recommender.training.targets import TARGETS, examples_of, target_named

_LARGEST_LOG = 70
"""Its exponential leaves room in a float32 for an objective's factors."""


class ChoosesFeatures(Stage):
    features: tuple[str, ...] = setting(
        ("item", "shop", "user", "history"),
        "The kinds of feature that it reads: these, `search` and `follows`.",
        min_length=1,
    )

    @field_validator("features")
    @classmethod
    def _in_one_order(cls, kinds: tuple[str, ...]) -> tuple[str, ...]:
        for kind in kinds:
            if kind not in feature_kinds():
                raise ValueError(unknown_name("value", kind, feature_kinds()))
        return tuple(kind for kind in feature_kinds() if kind in kinds)

    def needs(self) -> set[str]:
        return super().needs() | ({"search"} if "search" in self.features else set())

    def reads(self) -> tuple[str, ...]:
        return features_of_kinds(*self.features)


class ModelRanker(Gradient, Ranker):
    target: str = setting(
        "clicks",
        "What it predicts of an impression: `clicks`, `watch_time`, `gmv` (sales weighted by price), "
        "or another signal.",
    )
    loss: LossName = setting(
        "pointwise", "Each click alone, against each miss on its page, or against the page."
    )
    position: PositionSettings = setting(PositionSettings(), "How it treats position bias.")

    @field_validator("target")
    @classmethod
    def _check_target(cls, target: str) -> str:
        named = {name: each.signal for name, each in TARGETS.items() if not each.after_click}
        choices = [*named, *(signal for signal in SIGNALS if signal not in named.values())]
        if target not in choices:
            raise ValueError(unknown_name("value", target, choices))
        return target

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.target != "clicks" and self.loss != "pointwise":
            raise refusal("loss", f"must be pointwise for the target {self.target}")
        if (self.target, self.loss) != ("clicks", "pointwise") and self.position.treatment != "feature":
            raise refusal("position", "needs the treatment 'feature' with this loss and target")
        return self

    def training_target(self) -> str:
        return self.target

    def shape(self) -> object:
        return self.target, self.loss, self.position.treatment, self.position.curve, self.reads()

    def train(self, state: Any, log: Log, view: View) -> None:
        self.position.before_training(self.positions(state), log.pages(), view.sum_kept)
        loss = Loss.named(self.loss, self.position, self.learning_rate)
        self.fit(state, examples_of(log, self.target, view, self.feature_schema()) * self.epochs, loss, view)

    def score(self, model: Any, items: Ints, features: Floats, batch: Batch) -> Floats:
        odds = batch.with_bonus(items, self.log_odds(model, items, features, batch))
        chances = self.position.chances(
            self.positions(model), odds, np.full_like(items, self.position.serve_at - 1)
        )
        return chances if target_named(self.target).is_label else expected_amount(chances)

    def chances(self, model: Any, items: Ints, features: Floats, batch: Batch, positions: Ints) -> Floats:
        return self.position.chances(
            self.positions(model), self.log_odds(model, items, features, batch), positions
        )

    def predicts(self) -> str:
        return target_named(self.target).signal

    def serving_position(self) -> int:
        return self.position.serve_at if self.position.learns_each_position() else 1

    def positions(self, state: Any) -> PositionWeights:
        """Of the state, and of the model that serves."""
        found: PositionWeights = state.positions
        return found

    @abstractmethod
    def fit(self, state: Any, examples: list[Examples], loss: Loss, view: View) -> None: ...

    @abstractmethod
    def log_odds(self, model: Any, items: Ints, features: Floats, batch: Batch) -> Floats:
        """Without the intercept or a position's effect, and -inf where there is no item."""


def expected_amount(chances: Floats) -> Floats:
    """The odds, which is what weighted positives teach. -inf stays."""
    return np.asarray(chances / np.clip(1 - chances, 1e-6, 1))


def as_score(log_scores: Floats) -> Floats:
    """Objectives multiply scores, so these must be positive. What is not finite stays as it is."""
    if np.abs(log_scores).max(initial=0) <= _LARGEST_LOG:
        return np.exp(log_scores)
    finite = np.isfinite(log_scores)
    # A row is moved down as a whole, since clipping its best items would tie them.
    excess = log_scores.max(axis=1, keepdims=True, where=finite, initial=_LARGEST_LOG) - _LARGEST_LOG
    return np.where(finite, np.exp((log_scores - excess).clip(-_LARGEST_LOG, _LARGEST_LOG)), log_scores)
