"""What follows a click: a small regression for each signal, which all share what they learn of an item.

logit = the head's bias, item, user, length and feature terms + its loading × (shared item + feature terms)

So a rare signal borrows from the frequent ones, as far as its loading has learned that they go together.
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, unsigned
from simulator.core.jit import helper, kernel
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.adagrad import SUM_KEPT, step
from simulator.kernels.vectors import (
    padded_width,
    row_dots,
    to_means,
    working_space,
)

_OWN_STEP, _SHARED_STEP, _WEIGHT_STEP = 0.3, 0.7, 0.3
_FIRST_LOADING = 0.5
_LENGTH, _BIAS, _LOADING = -3, -2, -1
"""The rows of `weights` after those of the features."""


class Heads(NamedTuple):
    """Each has a weight and then its Adagrad sum for every head, and last for the shared terms."""

    weights: Floats
    items: PerItem[Floats]
    users: PerUser[Floats]

    @classmethod
    def blank(cls, heads: int, features: int) -> "Heads":
        weights = floats(features + 3, 2 * heads + 2)
        weights[_LOADING, ::2] = _FIRST_LOADING
        return cls(weights, floats(0, 2 * heads + 2), floats(0, 2 * heads + 2))


class Clicks(NamedTuple):
    """Training examples. A head's gradient is its mean × `counted` − `labels`."""

    users: Ints
    items: Ints
    features: Floats
    counted: Floats
    labels: Floats
    """These two have a column for each head."""


class Head(NamedTuple):
    """One of them made ready to serve, with the shared terms multiplied out."""

    weights: Floats
    items: Floats
    users: Floats
    is_chance: float


def fit_heads(
    state: Heads, clicks: Clicks, lengths: Floats, is_chance: Floats, rate: float, epochs: int
) -> None:
    for table in state:
        table[:, 1::2] *= SUM_KEPT
    for _ in range(epochs):
        _fit(state, clicks, lengths, is_chance, rate)


def head_of(state: Heads, head: int, lengths: Floats, is_chance: float) -> Head:
    own, weights = 2 * head, state.weights
    mixed, items = (
        table[:, own] + weights[_LOADING, own] * table[:, -2] for table in (weights[:_LENGTH], state.items)
    )
    return Head(
        mixed,
        items + weights[_BIAS, own] + lengths * weights[_LENGTH, own],
        state.users[:, own].copy(),
        is_chance,
    )


def predict_head(
    head: Head, users: Ints, items: Ints, features: Floats, clicks: Floats, unit: float
) -> Floats:
    """The mean after a click, times the chance of one."""
    result = np.empty(items.shape, np.float32)
    _predict(
        head,
        users,
        items,
        features,
        clicks,
        np.float32(unit),
        floats(padded_width(items.shape[1])),
        working_space(len(head.weights)),
        result,
    )
    return result


@kernel
def _predict(
    head: Head,
    users: Ints,
    items: Ints,
    features: Floats,
    clicks: Floats,
    unit: np.float32,
    means: Floats,
    work: Floats,
    result: Floats,
) -> None:
    for row in range(len(items)):
        own, of_user, out, chances = (
            items[row, : filled(items[row])],
            head.users[users[row]],
            result[row],
            clicks[row],
        )
        row_dots(means, features[row, : len(own)], head.weights, work)
        for column in range(len(own)):
            means[column] += head.items[unsigned(own[column])] + of_user
        to_means(means, head.is_chance)
        for column in range(len(own)):
            out[column] = means[column] * chances[column] * unit
        for column in range(len(own), len(out)):
            out[unsigned(column)] = -np.inf


@kernel
def _fit(state: Heads, clicks: Clicks, lengths: Floats, is_chance: Floats, rate: float) -> None:
    weights, last = state.weights, 2 * len(is_chance)
    for row, item in enumerate(clicks.items):
        if item == EMPTY:
            continue
        user, features, length = clicks.users[row], clicks.features[row], lengths[item]
        shared, shared_slope = _terms(state, item, features, last), 0.0
        for head in range(len(is_chance)):
            if clicks.counted[row, head] == 0 and clicks.labels[row, head] == 0:
                continue
            own, loading = 2 * head, weights[_LOADING, 2 * head]
            logit = _terms(state, item, features, own) + state.users[user, own] + loading * shared
            odds = math.exp(min(logit + weights[_BIAS, own] + weights[_LENGTH, own] * length, 20.0))
            slope = odds / (1 + odds * is_chance[head]) * clicks.counted[row, head] - clicks.labels[row, head]
            shared_slope += slope * loading
            _step_terms(state, item, features, own, slope, rate * _OWN_STEP, rate * _WEIGHT_STEP)
            step(state.users, user, own, slope, rate)
            step(weights, _BIAS, own, slope, rate)
            step(weights, _LENGTH, own, slope * length, rate * _WEIGHT_STEP)
            step(weights, _LOADING, own, slope * shared, rate * _WEIGHT_STEP)
        _step_terms(state, item, features, last, shared_slope, rate * _SHARED_STEP, rate * _WEIGHT_STEP)


@helper
def _terms(state: Heads, item: int, features: Floats, column: int) -> float:
    total: float = state.items[item, column]
    for feature in range(len(features)):
        total += state.weights[feature, column] * features[feature]
    return total


@helper
def _step_terms(
    state: Heads, item: int, features: Floats, column: int, slope: float, item_rate: float, rate: float
) -> None:
    step(state.items, item, column, slope, item_rate)
    for feature in range(len(features)):
        step(state.weights, feature, column, slope * features[feature], rate)
