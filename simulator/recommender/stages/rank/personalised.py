from typing import Any, NamedTuple

import numpy as np
from pydantic import SerializeAsAny, field_validator

from simulator.core.arrays import EMPTY, Floats, Ints
from simulator.core.batches import MAX_QUOTA, Candidates
from simulator.core.registry import component
from simulator.core.settings import refusal, setting
from simulator.kernels.topk import best_first
from simulator.recommender.models.linear import Linear
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.rank.logistic import LogisticRegression
from simulator.recommender.stages.roles import Learning, Ranker
from simulator.recommender.training.log import Log

_PERSONAL = LogisticRegression()


class TwoSteps(NamedTuple):
    base: Any
    personal: Linear


@component("personalised")
class Personalised(Learning, Ranker):
    """Reorders only the top of another ranker's list, by a regression that also knows the user.

    That reads tags such as buying power, and likeness to the last click, all clicks and shops visited.
    """

    base: SerializeAsAny[Ranker] = setting(
        LogisticRegression(features=("item", "shop", "user")),
        "The ranker that goes first. The default has `features: [item, shop, user]`; yours replaces it.",
    )
    top: int = setting(30, "N: its best so many are reordered.", ge=1, le=MAX_QUOTA)

    @field_validator("base")
    @classmethod
    def _check_base(cls, base: Ranker) -> Ranker:
        if not base.enabled:
            raise refusal("enabled", "the base cannot be off, as its order picks the top")
        return base

    def reads(self) -> tuple[str, ...]:
        return *self.base.reads(), *_PERSONAL.reads()

    def needs(self) -> set[str]:
        return self.base.needs()

    def shape(self) -> object:
        return type(self.base), self.base.shape()

    def serving_position(self) -> int:
        return self.base.serving_position()

    def blank(self, view: View) -> TwoSteps:
        return TwoSteps(self.base.blank(view), _PERSONAL.blank(view))

    def train(self, state: TwoSteps, log: Log, view: View) -> None:
        self.base.train(state.base, log, view)
        _PERSONAL.train(state.personal, log, view)

    def reset_slots(self, state: TwoSteps, users: Ints, items: Ints, view: View) -> None:
        self.base.reset_slots(state.base, users, items, view)

    def begin_day(self, state: TwoSteps, view: View) -> None:
        self.base.begin_day(state.base, view)

    def prepare(self, state: TwoSteps, view: View) -> TwoSteps:
        return state._replace(base=self.base.prepare(state.base, view))

    def score(self, model: TwoSteps, items: Ints, features: Floats, batch: Batch) -> Floats:
        """The rest follow in their first order, stepping down to 0 from the least of the top."""
        first = Candidates(
            items, self.base.predict(model.base, items, self._for(self.base, features), batch).first
        )
        ordered, columns = best_first(first, batch.ties)
        rows, width = np.arange(len(items))[:, None], items.shape[1]
        top = np.ascontiguousarray(ordered.items[:, : self.top])
        own = _PERSONAL.score(
            model.personal, top, self._for(_PERSONAL, features[rows, columns[:, : self.top]]), batch
        )
        least = own.min(axis=1, where=top != EMPTY, initial=1, keepdims=True)
        rest = least * (width - np.arange(top.shape[1], width)) / max(width - self.top + 1, 1)
        scores = np.empty(items.shape, np.float32)
        scores[rows, columns] = np.concatenate([own, rest], axis=1)
        scores[items == EMPTY] = -np.inf
        return scores

    def chances(
        self, model: TwoSteps, items: Ints, features: Floats, batch: Batch, positions: Ints
    ) -> Floats:
        return _PERSONAL.chances(model.personal, items, self._for(_PERSONAL, features), batch, positions)

    def _for(self, step: Ranker, features: Floats) -> Floats:
        return self.feature_schema().select(features, step.feature_schema())
