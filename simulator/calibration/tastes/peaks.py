"""Finds the users whose choices follow the better of two vectors more closely than they follow one.

The better of two is `middle · item + |half · item|`. That is linear once each item is given to one peak, so
Newton's method fits it, and Laplace's approximation says which model the user's rows support.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, xlogy

from simulator.calibration.tastes.factors import Cells, Factors, click_evidence, prior_of
from simulator.core.arrays import Doubles, Floats, Ints, Longs

LEAST_ODDS = 20
"""The Bayes factor that a second peak needs."""
_CHOICES_AN_AXIS, _STEPS, _LONGEST_STEP = 3, 6, 1.0


class Peaks(NamedTuple):
    """Of the users who have two, in rising order."""

    users: Longs
    means: Floats
    """By user, peak and axis. The last column is the bias, as in `Side`."""
    spreads: Floats


class _Mode(NamedTuple):
    place: Doubles
    covariance: Doubles
    log_evidence: float


def log_odds(factors: Factors, peaks: Peaks, users: Ints, items: Ints) -> Floats:
    found, has_two = factors.predict(users, items)[0], np.flatnonzero(np.isin(users, peaks.users))
    for part in np.array_split(has_two, len(has_two) // 100_000 + 1):
        own, item = peaks.means[np.searchsorted(peaks.users, users[part])], factors.items.means[items[part]]
        found[part] = np.einsum("npd,nd->np", own[..., :-1], item[:, :-1]).max(axis=1)
        found[part] += own[:, 0, -1] + item[:, -1]
    return found


def second_peaks(cells: Cells, factors: Factors, traits: Floats, rated: bool) -> Peaks:
    """The items stay as they are. `traits` are the users'."""
    axes, (users, items) = factors.axes, factors
    centres, spread = prior_of(users, traits)
    wide = np.zeros((2 * axes + 1,) * 2)
    wide[: axes + 1, : axes + 1], wide[axes + 1 :, axes + 1 :] = spread, users.second_moment()[:-1, :-1] / 2
    precision = np.asarray(np.linalg.inv(wide), np.float64)
    to_peaks = np.stack([np.hstack([np.eye(axes + 1), sign * np.eye(axes + 1, axes)]) for sign in (1, -1)])
    means, variances = factors.predict(cells.users, cells.items)
    noise = float(np.mean((cells.values - means) ** 2 + variances)) if rated else None
    starts = np.searchsorted(cells.users, np.arange(len(centres) + 1))
    choices = np.bincount(cells.users, None if rated else cells.values > 0)
    found = {}
    for user in np.flatnonzero(choices >= _CHOICES_AN_AXIS * axes) if axes else ():
        own = Cells._make(column[starts[user] : starts[user + 1]] for column in cells)
        shown, centre = items.means[own.items].astype(np.float64), np.pad(centres[user], (0, axes))
        one = _mode(
            own, shown, noise, users.means[user], centre[: axes + 1], precision[: axes + 1, : axes + 1]
        )
        # The peaks part along the line on whose both ends the user chose more than one vector explains.
        errors = _slopes(own, _inputs(shown, one.place) @ one.place + shown[:, -1], noise)[0]
        half = np.linalg.eigh((shown[:, :-1].T * errors) @ shown[:, :-1])[1][:, -1]
        two = _mode(own, shown, noise, np.append(one.place, 0.01 * half), centre, precision)
        if two.log_evidence - one.log_evidence > np.log(LEAST_ODDS):
            variance = np.einsum("pij,jk,pik->pi", to_peaks, two.covariance, to_peaks)
            found[user] = to_peaks @ two.place, np.sqrt(variance)
    both = np.array([*found.values()], np.float32).reshape(-1, 2, 2, axes + 1)
    return Peaks(np.array([*found], np.int64), both[:, 0], both[:, 1])


def _inputs(items: Doubles, place: Doubles) -> Doubles:
    """For the middle, the bias and, if `place` has one, the half."""
    vectors, half = items[:, :-1], place[items.shape[1] :]
    sided = [vectors * np.sign(vectors @ half)[:, None]] if len(half) else []
    return np.column_stack([vectors, np.ones(len(items)), *sided])


def _slopes(cells: Cells, odds: Doubles, noise: float | None) -> tuple[Doubles, Doubles]:
    """Of each cell's log-likelihood in its log-odds, and the curvature. Only ratings have `noise`."""
    if noise:
        return (cells.values - odds) / noise, np.full(len(odds), 1 / noise)
    weights, pulls = click_evidence(cells, odds.astype(np.float32), np.zeros(len(odds), np.float32))
    return pulls - weights * odds, weights


def _mode(
    cells: Cells,
    items: Doubles,
    noise: float | None,
    start: Doubles | Floats,
    centre: Floats,
    precision: Doubles,
) -> _Mode:
    place = start.astype(np.float64)
    for _ in range(_STEPS):
        inputs = _inputs(items, place)
        slopes, weights = _slopes(cells, inputs @ place + items[:, -1], noise)
        curvature = (inputs.T * weights) @ inputs + precision
        step = np.linalg.solve(curvature, inputs.T @ slopes - precision @ (place - centre))
        place = place + step / max(np.sqrt(np.mean((inputs @ step) ** 2)) / _LONGEST_STEP, 1)
    odds = _inputs(items, place) @ place + items[:, -1]
    if noise:
        likelihood = -((cells.values - odds) ** 2).sum() / noise / 2
    else:
        chances = (cells.attention * expit(odds + cells.offsets)).clip(1e-9, 1 - 1e-9)
        likelihood = (xlogy(cells.values, chances) + xlogy(cells.trials - cells.values, 1 - chances)).sum()
    narrowing = np.linalg.slogdet(curvature)[1] - np.linalg.slogdet(precision)[1]
    distance = (place - centre) @ precision @ (place - centre)
    covariance = np.asarray(np.linalg.inv(curvature), np.float64)
    return _Mode(place, covariance, float(likelihood - (distance + narrowing) / 2))
