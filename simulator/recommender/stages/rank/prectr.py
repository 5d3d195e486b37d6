"""PRECTR (Chen and others, arXiv:2503.18395), with linear modules in the place of its deep ones."""

import math
from typing import Literal, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints, sigmoid
from simulator.core.batches import LEVELS, MAX_SLATE
from simulator.core.jit import helper, kernel
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.kernels.adagrad import step
from simulator.recommender.features.groups import features_of_kinds
from simulator.recommender.models.linear import Linear, linear_odds, step_linear
from simulator.recommender.models.losses import Loss, add_listwise, find_slopes
from simulator.recommender.models.position import PositionWeights
from simulator.recommender.models.ranking import ChoosesFeatures, ModelRanker
from simulator.recommender.models.relevance import (
    RELEVANCE_STEP,
    SEARCH,
    blank_relevance,
    learn_ratings,
    level_chances,
    step_level,
)
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Examples, Log

_HAS_QUERY, _MINDS = SEARCH.column("has_query"), SEARCH.column("minds_relevance")
_NO_QUERY, _BY_RELEVANCE, _BY_BOTH = LEVELS, LEVELS + 1, LEVELS + 2
_HEAD_STEP = 0.4
_SUREST = 0.99


class Fusion(NamedTuple):
    base: Linear
    relevance: Floats
    heads: Floats
    """Each level's offset, that of a request with no query, and τ's two weights; each with its sum."""
    trainings: Ints


class _Parts(NamedTuple):
    fusion: bool
    personal: bool
    listwise: float
    click_share: float
    relevance_step: float
    search: int
    """The column at which the search features start."""


class _Working(NamedTuple):
    """For each item of a request."""

    levels: Floats
    """P(level)."""
    clicks: Floats
    """P(click | level)."""
    relevance: Floats
    mixed: Floats
    tau: Floats
    odds: Floats
    slopes: Floats
    log_scores: Floats
    targets: Floats


def _working(width: int) -> _Working:
    return _Working(floats(width, LEVELS), floats(width, LEVELS), *(floats(width) for _ in range(7)))


@component("prectr")
class Prectr(ChoosesFeatures, ModelRanker):
    """For search: τ · Σ P(click | level) · P(level), over the four levels of relevance.

    τ = 2σ((a + b·m)(r − 1/2)), where r is the item's expected level from 0 to 1, and m is how much the user
    has minded relevance, by attention over their past queries.
    """

    target: Literal["clicks"] = setting("clicks", "It predicts clicks only.")
    loss: Literal["pointwise"] = setting("pointwise", "Its listwise term is set by `listwise`.")
    fusion: bool = setting(True, "Off gives all levels one chance of a click.")
    pretraining: int = setting(
        4, "First trainings, in which relevance is learned from ratings alone.", ge=0, le=3650
    )
    relevance_step: Share = setting(
        0.02, "After those, relevance learns end to end with this share of a step."
    )
    listwise: float = setting(
        0.3, "Weight of the listwise loss toward a blend of click and level.", ge=0, le=100
    )
    click_share: Share = setting(0.8, "Weight of the click in that blend.")
    personal: bool = setting(True, "Off fixes τ at 1.")

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), *SEARCH.names

    def needs(self) -> set[str]:
        return {"search"}

    def blank(self, view: View) -> Fusion:
        heads = floats(LEVELS + 3, 2)
        heads[:LEVELS, 0] = np.linspace(-3.5, -2, LEVELS)  # Equal heads would give relevance no gradient.
        heads[_NO_QUERY, 0] = -3
        base = Linear.blank(self.feature_schema().mask(features_of_kinds(*self.features)), self.position)
        base.positions.weights[-1, 0] = 0
        return Fusion(base, blank_relevance(), heads, ints(1))

    def positions(self, state: Fusion) -> PositionWeights:
        return state.base.positions

    def train(self, state: Fusion, log: Log, view: View) -> None:
        state.trainings[0] += 1
        if state.trainings[0] <= self.pretraining:
            learn_ratings(state.relevance, log, self.learning_rate, view.sum_kept)
        super().train(state, log, view)

    def fit(self, state: Fusion, examples: list[Examples], loss: Loss, view: View) -> None:
        state.base.fade(view.sum_kept)
        state.heads[:, 1] *= view.sum_kept
        for batch in examples:
            _fit(state, self._parts(state), batch, loss, _working(MAX_SLATE))

    def log_odds(self, model: Fusion, items: Ints, features: Floats, batch: Batch) -> Floats:
        odds = np.full(items.shape, -np.inf, np.float32)
        _score(
            model, self._parts(model), batch.requests.users, items, features, _working(items.shape[1]), odds
        )
        return odds

    def _parts(self, state: Fusion) -> _Parts:
        share = self.relevance_step if self.pretraining else 1.0
        end_to_end = float(share * (state.trainings[0] > self.pretraining))
        return _Parts(
            self.fusion,
            self.personal,
            self.listwise,
            self.click_share,
            end_to_end,
            self.feature_schema().span("search").start,
        )


@helper
def _head(parts: _Parts, searched: bool, level: int) -> int:
    return (level if parts.fusion else 0) if searched else _NO_QUERY


@helper
def _forward(
    model: Fusion, parts: _Parts, user: int, items: Ints, features: Floats, row: int, work: _Working
) -> None:
    heads = model.heads
    for column in range(len(items)):
        if items[column] == EMPTY:
            continue
        search = features[row, column, parts.search :]
        searched = search[_HAS_QUERY] > 0
        base, mixed = linear_odds(model.base, user, items[column], features, row, column), 0.0
        relevance = level_chances(model.relevance, search, work.levels[column])
        for level in range(LEVELS):
            work.clicks[column, level] = sigmoid(base + heads[_head(parts, searched, level), 0])
            mixed += work.clicks[column, level] * work.levels[column, level]
        incentive = (heads[_BY_RELEVANCE, 0] + heads[_BY_BOTH, 0] * search[_MINDS]) * (relevance - 0.5)
        tau = 2 * sigmoid(incentive) if parts.personal else 1.0
        score = min(max(tau * mixed, 1e-12), _SUREST)
        work.relevance[column], work.mixed[column], work.tau[column] = relevance, max(mixed, 1e-12), tau
        work.log_scores[column], work.odds[column] = math.log(score), math.log(score / (1 - score))


@kernel
def _score(
    model: Fusion, parts: _Parts, users: Ints, items: Ints, features: Floats, work: _Working, odds: Floats
) -> None:
    for row in range(len(items)):
        _forward(model, parts, users[row], items[row], features, row, work)
        for column in range(items.shape[1]):
            if items[row, column] != EMPTY:
                odds[row, column] = work.odds[column]


@kernel
def _fit(model: Fusion, parts: _Parts, examples: Examples, loss: Loss, work: _Working) -> None:
    for row in range(len(examples.users)):
        items, features, slopes = examples.items[row], examples.features, work.slopes
        if examples.weights[row] == 0:
            continue
        _forward(model, parts, examples.users[row], items, features, row, work)
        find_slopes(loss, model.base.positions, examples, row, work.odds, slopes)
        for column in range(len(items)):
            slopes[column] *= 1 + math.exp(work.odds[column])  # Now for the log of the score.
        if features[row, 0, parts.search + _HAS_QUERY] > 0:
            _aim(parts, items, examples.labels[row], work)
            add_listwise(items, work.log_scores, work.targets, parts.listwise, slopes)
        for column in range(len(items)):
            if items[column] != EMPTY:
                slope = slopes[column] * examples.weights[row]
                slopes[column] = _backward(model, parts, features, row, column, slope, loss.rate, work)
        step_linear(model.base, examples, row, slopes, loss.rate)


@helper
def _aim(parts: _Parts, items: Ints, clicks: Floats, work: _Working) -> None:
    """The listwise target: a softmax of the blend of click and level, both on the scale of the levels."""
    mass = 0.0
    for column in range(len(items)):
        blend = parts.click_share * clicks[column] + (1 - parts.click_share) * work.relevance[column]
        work.targets[column] = math.exp((LEVELS - 1) * blend) if items[column] != EMPTY else 0.0
        mass += work.targets[column]
    for column in range(len(items)):
        work.targets[column] /= mass


@helper
def _backward(
    model: Fusion,
    parts: _Parts,
    features: Floats,
    row: int,
    column: int,
    slope: float,
    rate: float,
    work: _Working,
) -> float:
    """Steps on the heads, τ and relevance, from the gradient for the log score. Returns that for the base."""
    heads, search = model.heads, features[row, column, parts.search :]
    searched, minds = search[_HAS_QUERY] > 0, search[_MINDS]
    relevance, mixed, base_slope = work.relevance[column], work.mixed[column], 0.0
    incentive_slope = slope * (1 - work.tau[column] / 2) * parts.personal
    relevance_slope = incentive_slope * (heads[_BY_RELEVANCE, 0] + heads[_BY_BOTH, 0] * minds)
    step(heads, _BY_RELEVANCE, 0, incentive_slope * (relevance - 0.5), rate * _HEAD_STEP)
    step(heads, _BY_BOTH, 0, incentive_slope * (relevance - 0.5) * minds, rate * _HEAD_STEP)
    for level in range(LEVELS):
        chance, click = work.levels[column, level], work.clicks[column, level]
        head_slope = slope * chance * click * (1 - click) / mixed
        step(heads, _head(parts, searched, level), 0, head_slope, rate * _HEAD_STEP)
        base_slope += head_slope
        if parts.relevance_step > 0:
            own = chance * (
                slope * (click / mixed - 1) + relevance_slope * (level / (LEVELS - 1) - relevance)
            )
            step_level(model.relevance, level, search, own, rate * RELEVANCE_STEP * parts.relevance_step)
    return base_slope
