"""Logistic regression on dense features, ids and hashed codes."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints
from simulator.core.batches import MAX_SLATE
from simulator.core.jit import helper, kernel
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.adagrad import step, step_on_rows
from simulator.kernels.vectors import dot
from simulator.recommender.models.losses import Loss, find_slopes
from simulator.recommender.models.position import PositionSettings, PositionWeights
from simulator.recommender.training.log import Examples

CODES = 1 << 15
NO_CODES = ints(0, 0, 0)
_WEIGHT_STEP, _CODE_STEP, _ITEM_STEP, _USER_STEP = 0.4, 0.15, 0.8, 0.2


class Linear(NamedTuple):
    """Each weight is followed by its Adagrad sum."""

    weights: Floats
    mask: Floats
    """1 for the features that it reads."""
    codes: Floats
    items: PerItem[Floats]
    users: PerUser[Floats]
    ids: bool
    positions: PositionWeights

    @classmethod
    def blank(
        cls, mask: Floats, position: PositionSettings, ids: bool = True, codes: bool = False
    ) -> "Linear":
        table = floats(CODES if codes else 0, 2)
        return cls(floats(2, len(mask)), mask, table, floats(0, 2), floats(0, 2), ids, position.blank())

    def fade(self, kept: float) -> None:
        for sums in (self.weights[1], self.codes[:, 1], self.items[:, 1], self.users[:, 1]):
            sums *= kept

    def fit(self, examples: Examples, loss: Loss, codes: Ints = NO_CODES) -> None:
        _fit(self, examples, codes, loss, floats(2, MAX_SLATE))

    def log_odds(self, users: Ints, items: Ints, features: Floats, codes: Ints = NO_CODES) -> Floats:
        odds = np.full(items.shape, -np.inf, np.float32)
        _score(self, users, items, features, codes, odds)
        return odds


@helper
def linear_odds(model: Linear, user: int, item: int, features: Floats, row: int, column: int) -> float:
    return float(dot(model.weights[0], features[row, column]) + model.items[item, 0] + model.users[user, 0])


@helper
def step_linear(model: Linear, examples: Examples, row: int, slopes: Floats, rate: float) -> None:
    items, user, total_slope = examples.items[row], examples.users[row], 0.0
    step_on_rows(model.weights, examples.features[row], slopes, model.mask, rate * _WEIGHT_STEP)
    for column in range(len(items) if model.ids else 0):
        if items[column] != EMPTY:
            step(model.items, items[column], 0, slopes[column], rate * _ITEM_STEP)
            total_slope += slopes[column]
    step(model.users, user, 0, total_slope, rate * _USER_STEP)


@helper
def _score_row(
    model: Linear, user: int, items: Ints, features: Floats, codes: Ints, row: int, odds: Floats
) -> None:
    for column in range(len(items)):
        if items[column] != EMPTY:
            odds[column] = linear_odds(model, user, items[column], features, row, column)
            for place in range(codes.shape[2]):
                odds[column] += model.codes[codes[row, column, place], 0]


@kernel
def _score(model: Linear, users: Ints, items: Ints, features: Floats, codes: Ints, odds: Floats) -> None:
    for row in range(len(items)):
        _score_row(model, users[row], items[row], features, codes, row, odds[row])


@kernel
def _fit(model: Linear, examples: Examples, codes: Ints, loss: Loss, work: Floats) -> None:
    odds, slopes = work[0], work[1]
    for row in range(len(examples.users)):
        items = examples.items[row]
        if examples.weights[row] == 0:
            continue
        _score_row(model, examples.users[row], items, examples.features, codes, row, odds)
        find_slopes(loss, model.positions, examples, row, odds, slopes)
        for column in range(len(items)):
            slopes[column] *= examples.weights[row]
            for place in range(codes.shape[2] if items[column] != EMPTY else 0):
                step(model.codes, codes[row, column, place], 0, slopes[column], loss.rate * _CODE_STEP)
        step_linear(model, examples, row, slopes, loss.rate)
