from typing import Self

import numpy as np
from pydantic import model_validator

from simulator.core.arrays import EMPTY, Ints, slots_of
from simulator.core.batches import Candidates
from simulator.core.draws import uniform_pairs
from simulator.core.registry import component
from simulator.core.settings import Share, refusal, setting
from simulator.recommender.serving.draft import Draft, fill_free_positions
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.recall.lists import top_up
from simulator.recommender.stages.roles import DraftPlacement, Turn


@component("random_traffic")
class RandomTraffic(DraftPlacement):
    """A share of requests bypasses every model, and shows items picked uniformly. Pins stay."""

    share: Share = setting(0.05, "Share of requests.")
    weight: float = setting(
        1.0, "Weight of its log in training. 0 keeps it out of the items' statistics too.", ge=0, le=100
    )
    alone: bool = setting(False, "Models and the items' statistics learn from nothing else.")

    @model_validator(mode="after")
    def _check_lessons(self) -> Self:
        if self.alone and self.enabled and self.share * self.weight == 0:
            raise refusal("alone", "with a share or a weight of 0, this leaves nothing to learn from")
        return self

    def turn(self) -> Turn:
        return Turn.BYPASS

    def prepare(self, state: None, view: View) -> Ints:
        return self.pool(view)

    def apply(self, model: Ints, draft: Draft, source: int, batch: Batch) -> None:
        keys = batch.keys("random traffic")
        rows = slots_of(uniform_pairs(keys, np.zeros((len(keys), 1), np.int64))[:, 0] < self.share)
        pins = np.where(draft.placed_by[rows] > 0, draft.items[rows], EMPTY)
        barred = np.sort(np.concatenate([batch.hidden[rows], pins], axis=1))[:, ::-1].copy()
        blank, catalogue = Candidates.blank(len(rows), batch.slate_size), batch.view.catalogue
        picks = top_up(blank, model, barred, batch.keys("random slate")[rows], len(catalogue.id))
        fill_free_positions(draft, rows, picks.items, source)
        draft.random[rows] = True
        in_pool = np.zeros(len(catalogue.id) + 1, np.bool_)  # The last stands for EMPTY.
        in_pool[model] = True
        choices = len(model) - (in_pool[barred] & (np.diff(barred, append=EMPTY) != 0)).sum(axis=1)
        draft.propensities[rows] = np.where(
            draft.placed_by[rows] == source, 1 / np.maximum(choices, 1)[:, None], draft.propensities[rows]
        )
        if self.alone:
            draft.weights[~draft.random] = 0
        draft.weights[rows] = self.weight
