from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats
from simulator.core.batches import MAX_SLATE
from simulator.core.jit import helper, kernel
from simulator.core.registry import component
from simulator.kernels.adagrad import step_lanes
from simulator.kernels.lanes import LANES, Lanes, if_at_least, load, maximum, splat, store, total
from simulator.recommender.models.linear import Linear, linear_odds, step_linear
from simulator.recommender.models.losses import Loss, find_slopes
from simulator.recommender.models.position import PositionWeights
from simulator.recommender.models.ranking import ChoosesFeatures, ModelRanker
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Examples

_DEEP_STEP = 0.6


class Network(NamedTuple):
    wide: Linear
    deep: Floats
    """16 weights for each feature, then the units' biases, then their output weights; and the sums."""


@component("neural")
class Neural(ChoosesFeatures, ModelRanker):
    """A small wide-and-deep network: a regression with ids, plus one hidden layer of 16 rectified units."""

    def blank(self, view: View) -> Network:
        mask = self.feature_schema().mask(self.reads())
        scales = np.append(mask / np.sqrt(mask.sum()), [0, 0.1])
        deep = floats(2, len(scales) * LANES)
        deep[0] = (view.draws.normals("network", np.arange(len(scales)), LANES) * scales[:, None]).ravel()
        return Network(Linear.blank(mask, self.position), deep)

    def positions(self, state: Network) -> PositionWeights:
        return state.wide.positions

    def fit(self, state: Network, examples: list[Examples], loss: Loss, view: View) -> None:
        state.wide.fade(view.sum_kept)
        state.deep[1] *= view.sum_kept
        for batch in examples:
            _fit(state, batch, loss, floats(2, MAX_SLATE), floats(MAX_SLATE, LANES))

    def log_odds(self, model: Network, items: Ints, features: Floats, batch: Batch) -> Floats:
        odds = model.wide.log_odds(batch.requests.users, items, features)
        _add_deep(model, features, odds)
        return odds


@helper
def _hidden(model: Network, features: Floats, row: int, column: int) -> Lanes:
    inputs = len(model.wide.mask)
    even, odd = load(model.deep, (0, inputs * LANES)), splat(0.0)
    for feature in range(0, inputs, 2):
        even += load(model.deep, (0, feature * LANES)) * features[row, column, feature]
        odd += load(model.deep, (0, (feature + 1) * LANES)) * features[row, column, feature + 1]
    return maximum(even + odd, 0.0)


@kernel
def _add_deep(model: Network, features: Floats, odds: Floats) -> None:
    outputs = load(model.deep, (0, model.deep.shape[1] - LANES))
    for row in range(odds.shape[0]):
        for column in range(odds.shape[1]):
            odds[row, column] += total(_hidden(model, features, row, column) * outputs)


@kernel
def _fit(model: Network, examples: Examples, loss: Loss, work: Floats, units: Floats) -> None:
    odds, slopes, inputs, rate = work[0], work[1], len(model.wide.mask), loss.rate * _DEEP_STEP
    for row in range(len(examples.users)):
        items, outputs = examples.items[row], load(model.deep, (0, (inputs + 1) * LANES))
        if examples.weights[row] == 0:
            continue
        for column in range(len(items)):
            store(units, column, 0.0)
            if items[column] != EMPTY:
                store(units, column, _hidden(model, examples.features, row, column))
                odds[column] = total(load(units, column) * outputs)
                odds[column] += linear_odds(
                    model.wide, examples.users[row], items[column], examples.features, row, column
                )
        find_slopes(loss, model.wide.positions, examples, row, odds, slopes)

        output_slope, bias_slope = splat(0.0), splat(0.0)
        for column in range(len(items)):
            slopes[column] *= examples.weights[row]
            output_slope += load(units, column) * slopes[column]
            # From here on `units` holds the gradient for each unit's input.
            store(units, column, if_at_least(0.0, load(units, column), 0.0, outputs * slopes[column]))
            bias_slope += load(units, column)
        for feature in range(inputs):
            slope = splat(0.0)
            for column in range(len(items) if model.wide.mask[feature] else 0):
                slope += load(units, column) * examples.features[row, column, feature]
            step_lanes(model.deep, feature * LANES, slope, rate)
        step_lanes(model.deep, inputs * LANES, bias_slope, rate)
        step_lanes(model.deep, (inputs + 1) * LANES, output_slope, rate)
        step_linear(model.wide, examples, row, slopes, loss.rate)
