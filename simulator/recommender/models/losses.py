"""The losses that every model trains with, as gradients for the log-odds of one request's items."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, sigmoid
from simulator.core.batches import MAX_SLATE
from simulator.core.jit import helper
from simulator.recommender.models.position import (
    Form,
    PositionSettings,
    PositionWeights,
    learn_offset,
    learn_position,
    offset,
)
from simulator.recommender.training.log import Examples

LossName = Literal["pointwise", "pairwise", "listwise"]
POINTWISE, PAIRWISE, LISTWISE, ORDER = range(4)
"""ORDER is pairwise on items that stood in no position."""

_POSITION_STEP = 0.4


class Loss(NamedTuple):
    kind: int
    form: Form
    rate: float

    @classmethod
    def named(cls, name: LossName | None, position: PositionSettings, rate: float) -> "Loss":
        return cls(ORDER if name is None else get_args(LossName).index(name), position.form(), rate)


@helper
def find_slopes(
    loss: Loss, positions: PositionWeights, examples: Examples, row: int, odds: Floats, slopes: Floats
) -> None:
    """Fills `slopes`, not yet weighted, and takes the step on what is learned of positions."""
    items, labels, weight = examples.items[row], examples.labels[row], examples.weights[row]
    rate, first = loss.rate * _POSITION_STEP, examples.first_positions[row]
    for column in range(len(items)):
        slopes[column], position = 0.0, min(first + column, MAX_SLATE - 1)
        if items[column] != EMPTY and loss.kind == POINTWISE:
            slopes[column] = learn_position(
                positions, loss.form, position, odds[column], labels[column], weight, rate
            )
        elif loss.kind != ORDER:
            odds[column] += offset(positions, loss.form, position)
    if loss.kind == LISTWISE:
        add_listwise(items, odds, labels, 1.0, slopes)
    elif loss.kind != POINTWISE:
        _add_pairwise(items, odds, labels, slopes)
    for column in range(len(items) if loss.kind in (PAIRWISE, LISTWISE) else 0):
        learn_offset(positions, loss.form, min(first + column, MAX_SLATE - 1), slopes[column], weight, rate)


@helper
def add_listwise(items: Ints, odds: Floats, labels: Floats, weight: float, slopes: Floats) -> None:
    """The cross-entropy of the softmax over the list, with each item counted as often as its label."""
    top, mass, share = -np.inf, 0.0, 0.0
    for column in range(len(items)):
        if items[column] != EMPTY:
            top, mass = max(top, odds[column]), mass + labels[column]
    for column in range(len(items)):
        share += math.exp(odds[column] - top) if items[column] != EMPTY else 0.0
    for column in range(len(items)):
        if items[column] != EMPTY:
            slopes[column] += weight * (mass * math.exp(odds[column] - top) / share - labels[column])


@helper
def _add_pairwise(items: Ints, odds: Floats, labels: Floats, slopes: Floats) -> None:
    """The cross-entropy of the difference in log-odds, summed over the unequal pairs."""
    for better in range(len(items)):
        for worse in range(len(items)):
            if labels[better] > labels[worse] and items[better] != EMPTY and items[worse] != EMPTY:
                slope = sigmoid(odds[worse] - odds[better])
                slopes[better] -= slope
                slopes[worse] += slope
