"""What follows a click: a small regression for each signal, which all share what they learn of an item.

logit = the head's bias, item, user, length and feature terms + its loading × (shared item + feature terms)

So a rare signal borrows from the frequent ones, as far as its loading has learned that they go together.
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, unsigned
from simulator.core.jit import helper, kernel
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.adagrad import step_lanes
from simulator.kernels.lanes import LANES, exp, load, minimum, padded, store, total
from simulator.kernels.vectors import all_dots, to_means, working_space

_OWN_STEP, _SHARED_STEP, _WEIGHT_STEP = 0.3, 0.7, 0.3
_FIRST_LOADING = 0.5
_LENGTH, _BIAS, _LOADING = -3, -2, -1
"""The rows of `weights` after those of the features."""
_SHARED = -1
"""The column of the shared terms."""


class Heads(NamedTuple):
    """A row holds weights and their Adagrad sums, with a column for each head and for the shared terms."""

    weights: Floats
    items: PerItem[Floats]
    users: PerUser[Floats]

    @classmethod
    def blank(cls, heads: int, features: int) -> "Heads":
        width = padded(heads + 1)
        weights = floats(features + 3, 2, width)
        weights[_LOADING, 0] = _FIRST_LOADING
        return cls(weights, floats(0, 2, width), floats(0, 2, width))


class Clicks(NamedTuple):
    """Training examples. A head's gradient is its mean × `counted` − `labels`."""

    users: Ints
    items: Ints
    features: Floats
    counted: Floats
    labels: Floats
    """These two have a column for each head."""


class ServingHeads(NamedTuple):
    """A row for each head, with the shared terms multiplied out."""

    weights: Floats
    items: Floats
    users: Floats
    is_chance: Floats
    units: Floats


class _Working(NamedTuple):
    weights: Floats
    columns: Ints
    means: Floats
    space: Floats


def fit_heads(
    state: Heads, clicks: Clicks, lengths: Floats, is_chance: Floats, rate: float, epochs: int, kept: float
) -> None:
    for table in state:
        table[:, 1] *= kept
    width = state.weights.shape[2]
    spare = 0, width - len(is_chance)
    clicks = clicks._replace(
        counted=np.pad(clicks.counted, ((0, 0), spare)), labels=np.pad(clicks.labels, ((0, 0), spare))
    )
    item_rates = floats(width) + rate * _OWN_STEP
    item_rates[_SHARED] = rate * _SHARED_STEP
    for _ in range(epochs):
        _fit(state, clicks, lengths, np.pad(is_chance, spare), rate, item_rates, floats(width))


def serving_heads(state: Heads, lengths: Floats, is_chance: Floats, units: Floats) -> ServingHeads:
    count = len(is_chance)
    length, bias, loading = state.weights[_LENGTH:, 0, :count, None]
    weights, items = (
        np.ascontiguousarray(table[:, 0, :count].T + loading * table[:, 0, _SHARED])
        for table in (state.weights[:_LENGTH], state.items)
    )
    return ServingHeads(
        weights, items + bias + length * lengths, state.users[:, 0, :count].T.copy(), is_chance, units
    )


def predict_heads(
    heads: ServingHeads, wanted: Ints, users: Ints, items: Ints, features: Floats, clicks: Floats
) -> Floats:
    """For each head that is wanted, its mean after a click times the chance of one."""
    result = np.empty((len(wanted), *items.shape), np.float32)
    columns, means = np.arange(items.shape[1], dtype=np.int32), floats(len(wanted), padded(items.shape[1]))
    work = _Working(heads.weights[wanted], columns, means, working_space(heads.weights.shape[1]))
    _predict(heads, wanted, users, items, np.ascontiguousarray(features), clicks, work, result)
    return result


@kernel
def _predict(
    heads: ServingHeads,
    wanted: Ints,
    users: Ints,
    items: Ints,
    features: Floats,
    clicks: Floats,
    work: _Working,
    result: Floats,
) -> None:
    for row in range(len(items)):
        own, chances = items[row, : filled(items[row])], clicks[row]
        all_dots(work.means, features[row], work.columns[: len(own)], work.weights, work.space)
        for place, head in enumerate(wanted):
            out, of_items, of_user = result[place, row], heads.items[head], heads.users[head, users[row]]
            means = work.means[place]
            for column in range(len(own)):
                means[column] += of_items[unsigned(own[column])] + of_user
            to_means(means, heads.is_chance[head])
            unit = heads.units[head]
            for column in range(len(own)):
                out[column] = means[column] * chances[column] * unit
            for column in range(len(own), len(out)):
                out[unsigned(column)] = -np.inf


@kernel
def _fit(
    state: Heads,
    clicks: Clicks,
    lengths: Floats,
    is_chance: Floats,
    rate: float,
    item_rates: Floats,
    slopes: Floats,
) -> None:
    weights = state.weights
    for row, item in enumerate(clicks.items):
        if item == EMPTY:
            continue
        user, features, length = state.users[clicks.users[row]], clicks.features[row], lengths[item]
        _own_terms(state, item, features, slopes)
        shared, shared_slope = slopes[_SHARED], 0.0
        for start in range(0, len(slopes), LANES):
            loading = load(weights[_LOADING], (0, start))
            logit = load(slopes, start) + load(user, (0, start)) + loading * shared
            logit += load(weights[_BIAS], (0, start)) + load(weights[_LENGTH], (0, start)) * length
            odds = exp(minimum(logit, 20.0))
            mean = odds / (1.0 + odds * load(is_chance, start))
            slope = mean * load(clicks.counted, (row, start)) - load(clicks.labels, (row, start))
            store(slopes, start, slope)
            shared_slope += total(slope * loading)
            step_lanes(user, start, slope, rate)
            step_lanes(weights[_BIAS], start, slope, rate)
            step_lanes(weights[_LENGTH], start, slope * length, rate * _WEIGHT_STEP)
            step_lanes(weights[_LOADING], start, slope * shared, rate * _WEIGHT_STEP)
        slopes[_SHARED] = shared_slope
        for start in range(0, len(slopes), LANES):
            slope = load(slopes, start)
            step_lanes(state.items[item], start, slope, load(item_rates, start))
            for feature in range(len(features)):
                step_lanes(weights[feature], start, slope * features[feature], rate * _WEIGHT_STEP)


@helper
def _own_terms(state: Heads, item: int, features: Floats, terms: Floats) -> None:
    for start in range(0, len(terms), LANES):
        own = load(state.items, (item, 0, start))
        for feature in range(len(features)):
            own += load(state.weights, (feature, 0, start)) * features[feature]
        store(terms, start, own)
