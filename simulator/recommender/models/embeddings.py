"""The model behind the towers, the pre-ranker and the ranker, and its training.

log-odds = user side · item side + taste × format + biases + weights · features, where
user side = the user's own vector + those of their tags, and
item side = content + the topic's vector + the item's own.
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, filled, floats, unsigned
from simulator.core.batches import MAX_SLATE
from simulator.core.jit import helper, kernel
from simulator.core.public import DIMENSIONS, Audience, Catalogue
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.columns import totals
from simulator.kernels.lanes import LANES, Lanes, load, padded, splat, store, total
from simulator.kernels.prefetch import prefetch, prefetch_row
from simulator.recommender.features.basic import FEATURES, ITEM_FEATURES
from simulator.recommender.models.losses import Loss, find_slopes
from simulator.recommender.models.optimiser import SUM_KEPT, step, step_lanes, step_vector
from simulator.recommender.models.position import PositionSettings, PositionWeights
from simulator.recommender.serving.view import View
from simulator.recommender.stages.roles import Gradient
from simulator.recommender.training.log import Examples, Log
from simulator.recommender.training.targets import examples_of

# A row holds a vector, then its Adagrad sum, then two plain weights, each followed by its own sum.
_VECTOR_SUM, BIAS, TASTE = DIMENSIONS, DIMENSIONS + 1, DIMENSIONS + 3
_ROW = DIMENSIONS + 5
_SUMS = [_VECTOR_SUM, BIAS + 1, TASTE + 1]

# Steps as shares of the learning rate. A row that few examples touch needs the longer ones.
_USER_STEP, _ITEM_STEP, _SHARED_STEP = 1.0, 0.2, 0.2
_ITEM_BIAS_STEP, _TASTE_STEP, _WEIGHT_STEP = 0.8, 0.6, 0.4
_POSITION = PositionSettings()


class Embeddings(NamedTuple):
    users: PerUser[Floats]
    items: PerItem[Floats]
    tags: Floats
    topics: Floats
    weights: Floats
    """Of the features, and their Adagrad sums."""
    positions: PositionWeights


class Sides(NamedTuple):
    """A model made ready to serve."""

    state: Embeddings
    item_vectors: Floats
    item_terms: Floats
    """Format and bias, side by side so that one cache line brings both."""


class _Working(NamedTuple):
    sums: Floats
    formats: Floats
    biases: Floats
    products: Floats


def blank_embeddings(view: View, position: PositionSettings) -> Embeddings:
    tags, topics, weights = floats(view.topics, _ROW), floats(view.topics, _ROW), floats(2, len(FEATURES))
    tags[:, :DIMENSIONS] = 0.01 * view.draws.normals("tag vector", np.arange(view.topics), DIMENSIONS)
    return Embeddings(floats(0, _ROW), floats(0, _ROW), tags, topics, weights, position.blank())


def fit(state: Embeddings, examples: list[Examples], loss: Loss, view: View, features: int) -> None:
    """Trains on the first so many features."""
    for table in (state.users, state.items, state.tags, state.topics):
        table[:, _SUMS] *= SUM_KEPT
    state.weights[1] *= SUM_KEPT
    mask, work = (np.arange(len(FEATURES)) < features).astype(np.float32), floats(2, MAX_SLATE)
    for batch in examples:
        _fit(state, view.audience, view.catalogue, batch, loss, mask, work)


class DotProductModel(Gradient):
    """A stage that reads the items' own features alone, so that it serves by one dot product."""

    def shape(self) -> object:
        return self.training_target()

    def blank(self, view: View) -> Embeddings:
        return blank_embeddings(view, _POSITION)

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        """Pointwise on clicks, pairwise on another stage's order."""
        _POSITION.before_training(state.positions, log.pages())
        loss = Loss.named(
            "pointwise" if self.training_target() == "clicks" else None, _POSITION, self.learning_rate
        )
        fit(state, examples_of(log, self.training_target(), view) * self.epochs, loss, view, ITEM_FEATURES)


def sides(state: Embeddings, view: View, item_features: bool) -> Sides:
    """With `item_features` their effect goes into the biases, so that serving needs no features."""
    vectors = aligned(len(view.catalogue.id), DIMENSIONS)
    _item_sides(state, view.catalogue, vectors)
    biases = state.items[:, BIAS] + state.topics[view.catalogue.topic, BIAS]
    if item_features:
        biases += np.einsum("ij,j->i", view.item_features, state.weights[0])
    return Sides(state, vectors, np.stack([view.catalogue.format, biases], axis=1))


def score(model: Sides, view: View, users: Ints, items: Ints, features: Floats | None = None) -> Floats:
    """Log-odds without the intercept or a position's effect, and -inf where there is no item."""
    odds, width = np.empty(items.shape, np.float32), padded(items.shape[1])
    _score(
        model,
        view.audience,
        users,
        items,
        floats(0, 0, 0) if features is None else features,
        _Working(floats(width), floats(width), floats(width), aligned(LANES, LANES)),
        odds,
    )
    return odds


@helper
def user_side(state: Embeddings, audience: Audience, user: int) -> Lanes:
    vector = load(state.users, user)
    for tag in range(audience.tags.shape[1]):
        vector += load(state.tags, audience.tags[user, tag])
    return vector


@helper
def _item_side(state: Embeddings, catalogue: Catalogue, item: int) -> Lanes:
    return load(catalogue.content, item) + load(state.topics, catalogue.topic[item]) + load(state.items, item)


@kernel
def _item_sides(state: Embeddings, catalogue: Catalogue, vectors: Floats) -> None:
    for item in range(len(vectors)):
        store(vectors, item, _item_side(state, catalogue, item))


@kernel
def _score(
    model: Sides,
    audience: Audience,
    users: Ints,
    items: Ints,
    features: Floats,
    work: _Working,
    odds: Floats,
) -> None:
    weights = load(model.state.weights, 0)
    for row in range(len(items)):
        user = users[row]
        query, bias, taste = (
            user_side(model.state, audience, user),
            model.state.users[user, BIAS],
            model.state.users[user, TASTE],
        )
        prefetch_row(items, row + 1)
        prefetch_row(model.state.users, users[min(row + 1, len(users) - 1)])
        own, out = items[row, : filled(items[row])], odds[row]
        for start in range(0, len(own), LANES):
            block = own[start : start + LANES]
            for lane in range(len(block)):
                item, column = unsigned(block[lane]), unsigned(start + lane)
                products = query * load(model.item_vectors, item)
                if len(features):
                    products = weights * load(features, (row, column)) + products
                store(work.products, lane, products)
                work.formats[column], work.biases[column] = (
                    model.item_terms[item, 0],
                    model.item_terms[item, 1],
                )
            store(work.sums, start, totals(work.products))
        for column in range(len(own)):
            out[column] = work.sums[column] + work.biases[column] + taste * work.formats[column] + bias
        for column in range(len(own), len(out)):
            out[unsigned(column)] = -np.inf


@helper
def _fetch_example(state: Embeddings, catalogue: Catalogue, examples: Examples, row: int) -> None:
    prefetch_row(state.users, examples.users[row])
    for column, item in enumerate(examples.items[row]):
        prefetch_row(state.items, item)
        prefetch_row(catalogue.content, item)
        prefetch(examples.features, (row, column))


@kernel
def _fit(
    state: Embeddings,
    audience: Audience,
    catalogue: Catalogue,
    examples: Examples,
    loss: Loss,
    mask: Floats,
    work: Floats,
) -> None:
    odds, slopes, rate = work[0], work[1], loss.rate
    for row in range(len(examples.users)):
        user, items = examples.users[row], examples.items[row]
        _fetch_example(state, catalogue, examples, min(row + 1, len(examples.users) - 1))
        if examples.weights[row] == 0:
            continue
        query, weights = user_side(state, audience, user), load(state.weights, 0)
        for column in range(len(items)):
            item = items[column]
            if item != EMPTY:
                odds[column] = (
                    total(
                        query * _item_side(state, catalogue, item)
                        + weights * load(examples.features, (row, column))
                    )
                    + state.items[item, BIAS]
                    + state.topics[catalogue.topic[item], BIAS]
                    + state.users[user, TASTE] * catalogue.format[item]
                    + state.users[user, BIAS]
                )
        find_slopes(loss, state.positions, examples, row, odds, slopes)

        query_slope, weight_slope, taste_slope, bias_slope = splat(0.0), splat(0.0), 0.0, 0.0
        for column in range(len(items)):
            item, slope = items[column], slopes[column] * examples.weights[row]
            if item == EMPTY:
                continue
            query_slope += _item_side(state, catalogue, item) * slope
            weight_slope += load(examples.features, (row, column)) * slope
            taste_slope += catalogue.format[item] * slope
            bias_slope += slope
            step_vector(state.items, item, query * slope, rate * _ITEM_STEP)
            step_vector(state.topics, catalogue.topic[item], query * slope, rate * _SHARED_STEP)
            step(state.items, item, BIAS, slope, rate * _ITEM_BIAS_STEP)
            step(state.topics, catalogue.topic[item], BIAS, slope, rate * _SHARED_STEP)
        step_vector(state.users, user, query_slope, rate * _USER_STEP)
        for tag in range(audience.tags.shape[1]):
            step_vector(state.tags, audience.tags[user, tag], query_slope, rate * _SHARED_STEP)
        step(state.users, user, TASTE, taste_slope, rate * _TASTE_STEP)
        step(state.users, user, BIAS, bias_slope, rate * _SHARED_STEP)
        step_lanes(state.weights, 0, weight_slope * load(mask, 0), rate * _WEIGHT_STEP)
