"""What follows a click: a small regression for each signal, which all share what they learn of an item.

head's logit = its own bias, item, user, length and feature terms + its loading × (shared item + feature terms)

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
    LEAST_WIDTH,
    add,
    add_rows,
    expect,
    padded_vectors,
    padded_width,
    to_means,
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


class ServingHeads(NamedTuple):
    """With the shared terms multiplied out, and a padded column for each head."""

    weights: Floats
    items: Floats
    users: Floats
    is_chance: Floats


def fit_heads(
    state: Heads, clicks: Clicks, lengths: Floats, is_chance: Floats, rate: float, epochs: int
) -> None:
    for table in state:
        table[:, 1::2] *= SUM_KEPT
    for _ in range(epochs):
        _fit(state, clicks, lengths, is_chance, rate)


def serving_heads(state: Heads, lengths: Floats, is_chance: Floats) -> ServingHeads:
    weights, loadings = state.weights[:, ::2], state.weights[_LOADING, :-2:2]

    def mixed(table: Floats) -> Floats:
        return table[:, :-1] + table[:, -1:] * loadings

    items = mixed(state.items[:, ::2]) + weights[_BIAS, :-1] + lengths[:, None] * weights[_LENGTH, :-1]
    return ServingHeads(
        padded_vectors(mixed(weights[:_LENGTH])),
        padded_vectors(items),
        state.users,
        padded_vectors(is_chance),
    )


def predict_heads(model: ServingHeads, users: Ints, items: Ints, features: Floats, clicks: Floats) -> Floats:
    """By head, request and item: the mean after a click, times the chance of one."""
    of_users = model.users[users, :-2:2]
    result = np.empty((of_users.shape[1], *items.shape), np.float32)
    _predict(
        model, padded_vectors(of_users), items, features, clicks, floats(padded_width(len(result))), result
    )
    return result


@kernel
def _predict(
    model: ServingHeads,
    of_users: Floats,
    items: Ints,
    features: Floats,
    clicks: Floats,
    means: Floats,
    result: Floats,
) -> None:
    expect(LEAST_WIDTH, features.shape[2])
    for row in range(len(items)):
        count = filled(items[row])
        for column in range(count):
            add(means, model.items[unsigned(items[row, column])], of_users[row])
            add_rows(means, model.weights, features[row, column])
            to_means(means, model.is_chance, clicks[row, column])
            for head in range(len(result)):
                result[head, row, column] = means[head]
        for head in range(len(result)):
            for column in range(count, items.shape[1]):
                result[head, row, column] = -np.inf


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
