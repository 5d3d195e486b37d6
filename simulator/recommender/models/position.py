"""Position bias: how a click model keeps an item's merit apart from the position that it was shown in."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from simulator.core.arrays import EMPTY, Doubles, Floats, Ints, floats, sigmoid
from simulator.core.batches import MAX_SLATE, positions_from
from simulator.core.jit import helper, kernel
from simulator.core.settings import Settings, Share, refusal, setting
from simulator.core.threads import by_rows
from simulator.kernels.adagrad import step
from simulator.recommender.training.log import Page

Treatment = Literal["ignore", "feature", "multiplied", "added", "ipw"]
Curve = Literal["free", "exponential", "exponential_without_c"]
IGNORE, FEATURE, MULTIPLIED, ADDED, IPW = range(5)
FREE, EXPONENTIAL, WITHOUT_C = range(3)

_A, _B, _C, _INTERCEPT = 0, 1, 2, MAX_SLATE
_START = {MULTIPLIED: 1.0, ADDED: -4.0}
"""f before training: near a factor of 1, or near a term of 0."""
_TOWER_STEP = 2.5
"""A tower starts much farther from its answer than an offset in log-odds does."""
_LEAST_MISS = 0.02
"""A floor on the chance of no click, which a gradient is divided by."""


class PositionWeights(NamedTuple):
    weights: Floats
    """f for each position, or a, b and c; and last the intercept. Each has its Adagrad sum."""
    propensities: Floats
    counts: Doubles
    """Clicks and exposures at each position, on all traffic and on random traffic."""

    @property
    def intercept(self) -> float:
        return float(self.weights[_INTERCEPT, 0])


class Form(NamedTuple):
    treatment: int
    curve: int
    penalty: float


class PositionSettings(Settings):
    """How a click's chance is modelled, with z the item's log-odds and p the position from 0."""

    treatment: Treatment = setting(
        "feature",
        "`ignore`: σ(z). `feature`: σ(z + f(p)). `multiplied`: σ(f(p)) · σ(z). `added`: σ(f(p)) + σ(z). "
        "`ipw`: σ(z), with each click divided by its position's propensity.",
    )
    curve: Curve = setting("free", "f is a value for each position, c + exp(a·p + b), or that without c.")
    serve_at: int = setting(1, "n: candidates are scored as if they stood here, from 1.", ge=1, le=MAX_SLATE)
    penalty: float = setting(0.0, "Adds this times f² / 2 to the loss of each exposure.", ge=0, le=100)
    propensities: (
        Annotated[tuple[Annotated[Share, Field(gt=0)], ...], Field(min_length=1, max_length=MAX_SLATE)] | None
    ) = setting(
        None,
        "For `ipw`, by position; the last holds for the rest. Default: CTR by position against the first, "
        "on random traffic if there is any, or else as logged.",
    )
    least_propensity: float = setting(
        0.2, "For `ipw`: lower estimates are raised to this, to tame the noise.", gt=0, le=1
    )

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        for key in ("curve", "penalty") if self.treatment in ("ignore", "ipw") else ():
            if getattr(self, key) != type(self).model_fields[key].default:
                raise refusal(key, f"has no effect with treatment '{self.treatment}', which learns no f")
        if self.propensities and self.treatment != "ipw":
            raise refusal("propensities", "has an effect only with treatment 'ipw'")
        return self

    def learns_each_position(self) -> bool:
        """If so, it knows nothing of a position that was never shown."""
        return self.treatment != "ignore" and self.curve == "free" and not self.propensities

    def form(self) -> Form:
        return Form(
            get_args(Treatment).index(self.treatment), get_args(Curve).index(self.curve), self.penalty
        )

    def blank(self) -> PositionWeights:
        form, weights = self.form(), floats(MAX_SLATE + 1, 2)
        weights[:, 0], weights[_INTERCEPT, 0] = _START.get(form.treatment, 0.0), -3.0
        if form.curve != FREE:
            weights[_A, 0], weights[_B, 0] = -0.1, 0.0
            weights[_C, 0] -= 1
        return PositionWeights(weights, floats(MAX_SLATE) + 1, np.zeros((2, 2, MAX_SLATE)))

    def before_training(self, state: PositionWeights, pages: Iterable[Page], kept: float) -> None:
        state.weights[:, 1] *= kept
        if self.propensities:
            given = np.pad(self.propensities, (0, MAX_SLATE - len(self.propensities)), "edge")
            state.propensities[:] = given
        elif self.treatment == "ipw":
            _estimate_propensities(state, pages, kept)
            state.propensities[:] = state.propensities.clip(self.least_propensity, 1)

    def chances(self, state: PositionWeights, odds: Floats, positions: Ints) -> Floats:
        """The chance of a click on each item at the position given for it. -inf stays."""
        result, form = odds.copy(), self.form()
        by_rows(lambda part: _chances(state, form, positions[part], result[part]), len(odds))
        return result


def _estimate_propensities(state: PositionWeights, pages: Iterable[Page], kept: float) -> None:
    state.counts[:] *= kept
    for page in pages:
        events = np.stack([page.feedback.clicks, page.shown.items != EMPTY])
        positions = positions_from(page.requests.first_position, events.shape[2])
        for counts, own in zip(state.counts, (events, events[:, page.random]), strict=True):
            np.add.at(counts.T, positions, own.sum(axis=1).T)
    clicks, exposures = state.counts[1 if state.counts[1].any() else 0]
    prior = (clicks.sum() + 1) / (exposures.sum() + 1)
    rates = (clicks + 1) / (exposures + 1 / prior)
    state.propensities[:] = rates / rates[0]


@helper
def _curve_at(weights: Floats, curve: int, position: int) -> tuple[float, float]:
    """f, and its exponential term."""
    if curve == FREE:
        return weights[position, 0], 0.0
    term = math.exp(min(weights[_A, 0] * position + weights[_B, 0], 5.0))
    return term + (weights[_C, 0] if curve == EXPONENTIAL else 0.0), term


@helper
def click_chance(treatment: int, odds: float, f: float, propensity: float) -> float:
    if treatment == FEATURE:
        return sigmoid(odds + f)
    if treatment == MULTIPLIED:
        return sigmoid(odds) * sigmoid(f)
    return sigmoid(odds) + sigmoid(f) if treatment == ADDED else sigmoid(odds) * propensity


@helper
def click_slopes(
    treatment: int, odds: float, f: float, propensity: float, click: float
) -> tuple[float, float]:
    """The gradient of the cross-entropy, with respect to the log-odds and to f."""
    chance = click_chance(treatment, odds, f, 1.0)
    if treatment == FEATURE:
        return chance - click, chance - click
    if treatment in (IGNORE, IPW):
        return chance - click / propensity, 0.0
    item, place, error = sigmoid(odds), sigmoid(f), (chance - click) / max(1 - chance, _LEAST_MISS)
    if treatment == MULTIPLIED:
        return error * (1 - item), error * (1 - place)
    error /= max(chance, 1e-9)
    return error * item * (1 - item), error * place * (1 - place)


@helper
def learn_position(
    state: PositionWeights, form: Form, position: int, odds: float, click: float, weight: float, rate: float
) -> float:
    """Takes a step on the intercept and on f. Returns the gradient for the item's log-odds."""
    weights = state.weights
    f = offset(state, form, position)
    slope, f_slope = click_slopes(
        form.treatment, odds + weights[_INTERCEPT, 0], f, state.propensities[position], click
    )
    step(weights, _INTERCEPT, 0, slope * weight, rate)
    learn_offset(state, form, position, f_slope, weight, rate)
    return slope


@helper
def offset(state: PositionWeights, form: Form, position: int) -> float:
    return _curve_at(state.weights, form.curve, position)[0]


@helper
def learn_offset(
    state: PositionWeights, form: Form, position: int, slope: float, weight: float, rate: float
) -> None:
    weights = state.weights
    f, term = _curve_at(weights, form.curve, position)
    slope, rate = (
        (slope + form.penalty * f) * weight,
        rate * (1.0 if form.treatment == FEATURE else _TOWER_STEP),
    )
    if form.curve == FREE:
        step(weights, position, 0, slope, rate)
    else:
        step(weights, _A, 0, slope * term * position, rate)
        step(weights, _B, 0, slope * term, rate)
        step(weights, _C, 0, slope, rate)


@kernel
def _chances(state: PositionWeights, form: Form, positions: Ints, odds: Floats) -> None:
    for row in range(odds.shape[0]):
        for column in range(odds.shape[1]):
            if odds[row, column] > -np.inf:
                position = positions[row, column]
                f, own = (
                    offset(state, form, position),
                    odds[row, column] + state.weights[_INTERCEPT, 0],
                )
                odds[row, column] = click_chance(form.treatment, own, f, state.propensities[position])
