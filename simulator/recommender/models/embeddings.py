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
from simulator.core.public import Audience, Catalogue
from simulator.core.tables import PerItem, PerUser
from simulator.core.threads import by_rows
from simulator.kernels.adagrad import step, step_on_rows, step_vector
from simulator.kernels.prefetch import prefetch, prefetch_row
from simulator.kernels.vectors import (
    LEAST_WIDTH,
    WidthHint,
    add,
    add_scaled,
    expect,
    fill,
    item_dots,
    padded_width,
    scale,
    sum_of_dots,
    width_hint,
    working_space,
)
from simulator.recommender.features.basic import FEATURES, ITEM_FEATURES
from simulator.recommender.features.groups import BASIC
from simulator.recommender.models.losses import Loss, find_slopes
from simulator.recommender.models.position import PositionSettings, PositionWeights
from simulator.recommender.serving.view import View
from simulator.recommender.stages.roles import Gradient
from simulator.recommender.training.log import Examples, Log
from simulator.recommender.training.targets import examples_of

# A row holds a vector, then its Adagrad sum, then two plain weights, each followed by its own sum.
_VECTOR_SUM, BIAS, TASTE = -5, -4, -2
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

    @property
    def width(self) -> int:
        """Of a vector."""
        return int(self.users.shape[1]) + _VECTOR_SUM


class Sides(NamedTuple):
    """A model made ready to serve."""

    state: Embeddings
    item_vectors: Floats
    item_terms: Floats
    """Format and bias, side by side so that one cache line brings both."""


class _Working(NamedTuple):
    sums: Floats
    query: Floats
    products: Floats
    hint: WidthHint


def blank_embeddings(view: View, position: PositionSettings) -> Embeddings:
    row = padded_width(view.dimensions) - _VECTOR_SUM
    tags, topics, weights = floats(view.topics, row), floats(view.topics, row), floats(2, len(FEATURES))
    tags[:, : view.dimensions] = 0.01 * view.draws.normals(
        "tag vector", np.arange(view.topics), view.dimensions
    )
    return Embeddings(floats(0, row), floats(0, row), tags, topics, weights, position.blank())


def fit(
    state: Embeddings, examples: list[Examples], loss: Loss, view: View, features: tuple[str, ...]
) -> None:
    """`features` are those of the basic ones that it reads."""
    for table in (state.users, state.items, state.tags, state.topics):
        table[:, _SUMS] *= view.sum_kept
    state.weights[1] *= view.sum_kept
    mask, work, vectors = BASIC.mask(features), floats(2, MAX_SLATE), aligned(4, state.width)
    for batch in examples:
        _fit(
            state, view.audience, view.padded_catalogue, batch, loss, mask, work, vectors, width_hint(vectors)
        )


class DotProductModel(Gradient):
    """A stage that reads the items' own features alone, so that it serves by one dot product."""

    def shape(self) -> object:
        return self.training_target()

    def blank(self, view: View) -> Embeddings:
        return blank_embeddings(view, _POSITION)

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        """Pointwise on clicks, pairwise on another stage's order."""
        _POSITION.before_training(state.positions, log.pages(), view.sum_kept)
        loss = Loss.named(
            "pointwise" if self.training_target() == "clicks" else None, _POSITION, self.learning_rate
        )
        fit(state, examples_of(log, self.training_target(), view) * self.epochs, loss, view, ITEM_FEATURES)


def sides(state: Embeddings, view: View, item_features: bool) -> Sides:
    """With `item_features` their effect goes into the biases, so that serving needs no features."""
    vectors = aligned(len(view.catalogue.id), state.width)
    _item_sides(state, view.padded_catalogue, vectors)
    biases = state.items[:, BIAS] + state.topics[view.catalogue.topic, BIAS]
    if item_features:
        biases += np.einsum("ij,j->i", view.item_features, state.weights[0])
    return Sides(state, vectors, np.stack([view.catalogue.format, biases], axis=1))


def score(model: Sides, view: View, users: Ints, items: Ints, features: Floats | None = None) -> Floats:
    """Log-odds without the intercept or a position's effect, and -inf where there is no item."""
    odds, width = np.empty(items.shape, np.float32), model.state.width
    given = floats(len(items), 0, 0) if features is None else features

    def work(part: slice) -> None:
        spaces = floats(padded_width(items.shape[1])), aligned(width), working_space(width)
        own = _Working(*spaces, width_hint(model.item_vectors))
        _score(model, view.audience, users[part], items[part], given[part], own, odds[part])

    by_rows(work, len(items))
    return odds


@helper
def user_side(out: Floats, state: Embeddings, audience: Audience, user: int) -> None:
    add(out, state.users[user], state.tags[audience.tags[user, 0]])
    for tag in range(1, audience.tags.shape[1]):
        add(out, out, state.tags[audience.tags[user, tag]])


@helper
def _item_side(out: Floats, state: Embeddings, catalogue: Catalogue, item: int) -> None:
    add(out, catalogue.content[item], state.topics[catalogue.topic[item]])
    add(out, out, state.items[item])


@kernel
def _item_sides(state: Embeddings, catalogue: Catalogue, vectors: Floats) -> None:
    for item in range(len(vectors)):
        _item_side(vectors[item], state, catalogue, item)


@kernel
def _score(
    model: Sides, audience: Audience, users: Ints, items: Ints, features: Floats, work: _Working, odds: Floats
) -> None:
    state = model.state
    expect(work.hint, len(work.query))
    expect(work.hint, model.item_vectors.shape[1])
    for row in range(len(items)):
        user, own, out = users[row], items[row, : filled(items[row])], odds[row]
        prefetch_row(items, row + 1)
        prefetch_row(state.users, users[min(row + 1, len(users) - 1)])
        user_side(work.query, state, audience, user)
        item_dots(
            work.sums, model.item_vectors, own, work.query, features[row], state.weights[0], work.products
        )
        bias, taste = state.users[user, BIAS], state.users[user, TASTE]
        for column in range(len(own)):
            terms = model.item_terms[unsigned(own[column])]
            out[column] = work.sums[column] + terms[1] + taste * terms[0] + bias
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
    vectors: Floats,
    hint: WidthHint,
) -> None:
    expect(hint, vectors.shape[1])
    expect(LEAST_WIDTH, state.weights.shape[1])
    expect(LEAST_WIDTH, len(mask))
    odds, slopes, rate = work[0], work[1], loss.rate
    query, side, query_slope, side_slope = vectors[0], vectors[1], vectors[2], vectors[3]
    for row in range(len(examples.users)):
        user, items = examples.users[row], examples.items[row]
        _fetch_example(state, catalogue, examples, min(row + 1, len(examples.users) - 1))
        if examples.weights[row] == 0:
            continue
        user_side(query, state, audience, user)
        for column in range(len(items)):
            item = items[column]
            if item != EMPTY:
                _item_side(side, state, catalogue, item)
                odds[column] = (
                    sum_of_dots(query, side, state.weights[0], examples.features[row, column])
                    + state.items[item, BIAS]
                    + state.topics[catalogue.topic[item], BIAS]
                    + state.users[user, TASTE] * catalogue.format[item]
                    + state.users[user, BIAS]
                )
        find_slopes(loss, state.positions, examples, row, odds, slopes)

        fill(query_slope, 0.0)
        taste_slope, bias_slope = 0.0, 0.0
        for column in range(len(items)):
            slopes[column] *= examples.weights[row]
            item, slope = items[column], slopes[column]
            if item == EMPTY:
                continue
            _item_side(side, state, catalogue, item)
            add_scaled(query_slope, query_slope, side, slope)
            taste_slope += catalogue.format[item] * slope
            bias_slope += slope
            scale(side_slope, query, slope)
            step_vector(state.items[item], side_slope, rate * _ITEM_STEP)
            step_vector(state.topics[catalogue.topic[item]], side_slope, rate * _SHARED_STEP)
            step(state.items, item, BIAS, slope, rate * _ITEM_BIAS_STEP)
            step(state.topics, catalogue.topic[item], BIAS, slope, rate * _SHARED_STEP)
        step_vector(state.users[user], query_slope, rate * _USER_STEP)
        for tag in range(audience.tags.shape[1]):
            step_vector(state.tags[audience.tags[user, tag]], query_slope, rate * _SHARED_STEP)
        step(state.users, user, TASTE, taste_slope, rate * _TASTE_STEP)
        step(state.users, user, BIAS, bias_slope, rate * _SHARED_STEP)
        step_on_rows(state.weights, examples.features[row], slopes, mask, rate * _WEIGHT_STEP)
