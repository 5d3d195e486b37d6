"""Variational Bayesian matrix factorisation.

    log-odds = user's bias + item's bias + user's vector · item's vector

Each user and item has a normal posterior, and the priors are learned, so nothing is tuned. An axis that the
data do not support shrinks away, and the posteriors' spread is what the log leaves unknown.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from simulator.core.arrays import Doubles, Floats, Ints, floats

AXES, ROUNDS, _BIAS_ROUNDS = 16, 40, 4
_RIDGE = 30.0
"""In rows: how strongly the traits are taken to tell nothing."""
_LEAST_KNOWN, _PRUNED_FROM = 0.003, 12
"""From that round on, an axis is dropped if its means add less variance to the log-odds."""
_DAMPING, _LONGEST_STEP = 0.3, 1.0
"""The step is in log-odds."""
_NODES, _NODE_WEIGHTS = (-np.sqrt(3), 0, np.sqrt(3)), (1 / 6, 2 / 3, 1 / 6)
"""Gauss-Hermite, for the mean over a normal."""
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 250_000, 10_000


class Cells(NamedTuple):
    """Pairs of user and item, each once, in the order of users."""

    users: Ints
    items: Ints
    trials: Floats
    values: Floats
    """Clicks in all of the trials, or the rating."""
    attention: Floats
    """A click's chance is this times the sigmoid of the log-odds plus the offset."""
    offsets: Floats


class Side(NamedTuple):
    """Of the users or the items. The last column is the bias."""

    means: Floats
    covariances: Floats

    @property
    def spreads(self) -> Floats:
        return np.asarray(np.sqrt(np.einsum("nii->ni", self.covariances)))

    def second_moment(self) -> Doubles:
        means = self.means.astype(np.float64)
        return np.asarray(means.T @ means / len(means) + self.covariances.mean(axis=0, dtype=np.float64))

    def mapped(self, matrix: Doubles, shift: Doubles | float = 0) -> "Side":
        own = matrix.astype(np.float32)
        return Side((self.means @ own + shift).astype(np.float32), own.T @ self.covariances @ own)


class Factors(NamedTuple):
    users: Side
    items: Side

    @property
    def axes(self) -> int:
        return int(self.users.means.shape[1]) - 1

    def predict(self, users: Ints, items: Ints) -> tuple[Floats, Floats]:
        """The mean and variance of each pair's log-odds. The variance leaves out how axes go together."""
        (a, a_spread), (b, b_spread) = ((side.means, side.spreads**2) for side in self)
        left = _as_user(a), np.hstack([_as_user(a_spread, 0), a[:, :-1] ** 2, a_spread[:, :-1]])
        right = _as_item(b), np.hstack([_as_item(b**2), b_spread[:, :-1], b_spread[:, :-1]])
        found = np.empty((2, len(users)), np.float32)
        for start in range(0, len(users), _CELLS_AT_ONCE):
            part = slice(start, start + _CELLS_AT_ONCE)
            for place in range(2):
                found[place, part] = np.einsum(
                    "ij,ij->i", left[place][users[part]], right[place][items[part]]
                )
        return found[0], found[1] + b_spread[items, -1]


def _as_user(columns: Floats, last: float = 1) -> Floats:
    return np.pad(columns, ((0, 0), (0, 1)), constant_values=last)


def _as_item(columns: Floats) -> Floats:
    return np.insert(columns, -1, 1, axis=1)


def factorise(
    cells: Cells, traits: tuple[Floats, Floats], rated: bool, on_round: Callable[[], None] = lambda: None
) -> Factors:
    """`traits` have a row for each user, and each item. A prior's mean is a learned function of them."""
    shape = len(traits[0]), len(traits[1])
    starts = np.searchsorted(cells.users, np.arange(shape[0] + 1))

    def as_matrix(values: Floats) -> csr_array:
        return csr_array((values, cells.items, starts), shape)

    rate = np.clip(cells.values.sum(dtype=float) / (cells.trials @ cells.attention), 1e-6, 0.99)
    level = 0 if rated else np.log(rate / (1 - rate)) - cells.offsets.mean()
    sides = [_blank(shape[0], 0, 0), _blank(shape[1], 0, level)]
    evidence = np.zeros((2, len(cells.users)), np.float32)
    for turn in range(-_BIAS_ROUNDS, ROUNDS):
        if turn == 0:
            sides = _with_axes(Factors(*sides), cells, as_matrix, evidence)
        for own in (0, 1):
            fresh = (_of_ratings if rated else click_evidence)(
                cells, *Factors(*sides).predict(cells.users, cells.items)
            )
            evidence += (fresh - evidence) * (1 if rated or turn == -_BIAS_ROUNDS else 1 - _DAMPING)
            weights, pulls = (as_matrix(each).T.tocsr() if own else as_matrix(each) for each in evidence)
            sides[own] = _update(sides[own], sides[1 - own], weights, pulls, traits[own])
        sides = list(_in_principal_axes(*sides))
        if turn >= _PRUNED_FROM:
            sides = _pruned(*sides)
        if turn >= 0:
            on_round()
    return Factors(*sides)


def _blank(count: int, axes: int, level: float) -> Side:
    means = np.zeros((count, axes + 1), np.float32)
    means[:, -1] = level
    return Side(means, np.tile(np.float32(0.3) * np.eye(axes + 1, dtype=np.float32), (count, 1, 1)))


def _with_axes(
    biases: Factors, cells: Cells, as_matrix: Callable[[Floats], csr_array], evidence: Floats
) -> list[Side]:
    """Starts the items' axes from the main directions of what the biases leave unexplained."""
    errors = as_matrix(evidence[1] - evidence[0] * biases.predict(cells.users, cells.items)[0])
    directions = main_directions(errors, AXES)[1]
    sides, starts = [], [floats(len(biases.users.means), directions.shape[1]), directions]
    for side, vectors in zip(biases, starts, strict=True):
        wide = _blank(len(vectors), vectors.shape[1], 0)
        wide.means[:] = np.column_stack([0.5 * vectors, side.means])
        wide.covariances[:, -1, -1] = side.covariances[:, 0, 0]
        sides.append(wide)
    sides[1].covariances[:, :-1, :-1] *= 0.1
    return sides


def main_directions(matrix: csr_array, count: int) -> tuple[Floats, Floats]:
    """A randomised SVD, with rows and columns evened out. Each direction has a mean square of 1."""
    rows, columns = (np.sqrt(matrix.power(2).sum(axis=axis)) for axis in (1, 0))
    scales = [1 / np.sqrt(each + each.mean() + 1e-12)[:, None] for each in (rows, columns)]
    right = np.random.default_rng(0).normal(size=(matrix.shape[1], min(count, *matrix.shape)))
    for _ in range(8):
        left = np.linalg.qr(scales[0] * (matrix @ (scales[1] * right)))[0]
        right = np.linalg.qr(scales[1] * (matrix.T @ (scales[0] * left)))[0]
    left, right = (each * np.sqrt(len(each)) for each in (left, right))
    return left.astype(np.float32), right.astype(np.float32)


def click_evidence(cells: Cells, means: Floats, variances: Floats) -> Floats:
    """Each cell's evidence as a normal: its precision, and that times its centre."""
    slopes, weights = np.zeros((2, len(means)), np.float32)
    for node, share in zip(_NODES, _NODE_WEIGHTS, strict=True):
        pull = expit(means + cells.offsets + np.float32(node) * np.sqrt(variances))
        expected = cells.trials * cells.attention * pull
        turn = (1 - pull) / np.maximum(1 - cells.attention * pull, 1e-6)
        slopes += share * (cells.values - expected) * turn
        weights += share * expected * (1 - pull) * turn
    return np.asarray([weights, weights * means + slopes])


def _of_ratings(cells: Cells, means: Floats, variances: Floats) -> Floats:
    noise = max(float(np.mean((cells.values - means) ** 2 + variances)), 0.01)
    return np.asarray(np.stack([np.ones_like(means), cells.values]) / noise, np.float32)


def _update(side: Side, other: Side, weights: csr_array, pulls: csr_array, traits: Floats) -> Side:
    """The posteriors of one side, given the other's."""
    centres, spread = prior_of(side, traits)
    precision, width = np.linalg.inv(spread).astype(np.float32), side.means.shape[1]
    inputs = _as_item(other.means)  # Its vector, a 1 for this side's bias, and its own bias.
    moments = inputs[:, :, None] * inputs[:, None, :]
    own = np.delete(np.arange(width + 1), width - 1)
    moments[:, own[:, None], own] += other.covariances
    moments = moments[:, :width].reshape(len(inputs), -1)
    new = Side(np.empty_like(side.means), np.empty_like(side.covariances))
    for start in range(0, len(centres), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        sums = (weights[part] @ moments).reshape(-1, width, width + 1)
        new.covariances[part] = np.linalg.inv(sums[:, :, :width] + precision)
        pulled = pulls[part] @ inputs[:, :width] - sums[:, :, width] + centres[part] @ precision
        new.means[part] = np.einsum("nij,nj->ni", new.covariances[part], pulled)
    # Where a chance is near 0 or 1, a Newton step overshoots without bound.
    steps, usual = new.means - side.means, moments.mean(axis=0).reshape(width, -1)[:, :width]
    sizes = np.sqrt(np.einsum("ni,ni->n", steps @ usual, steps))
    return new._replace(means=side.means + steps / np.maximum(sizes / _LONGEST_STEP, 1)[:, None])


def prior_of(side: Side, traits: Floats) -> tuple[Floats, Doubles]:
    """Each one's mean, and the covariance around it."""
    middle = side.means.mean(axis=0)
    gram = traits.T.astype(np.float64) @ traits
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
    centres = middle + traits @ (inverse @ (traits.T @ (side.means - middle))).astype(np.float32)
    # What the traits explain by chance is put back.
    spread = Side(side.means - centres, side.covariances).second_moment() / (
        1 - np.trace(inverse @ gram) / len(traits)
    )
    return centres, spread + 1e-4 * np.eye(len(middle))


def _in_principal_axes(users: Side, items: Side) -> Factors:
    """The same log-odds. Vectors average 0 and so do the users' biases, and the weightiest axis is first."""
    axes = users.means.shape[1] - 1
    for _ in range(2):
        middle, fold = users.means.mean(axis=0).astype(np.float64), np.eye(axes + 1)
        fold[:-1, -1] = middle[:-1]
        users, items = (
            items.mapped(fold, np.eye(axes + 1)[-1] * middle[-1]),
            users._replace(means=users.means - middle.astype(np.float32)),
        )
    level = users.means[:, -1].mean()
    users.means[:, -1] -= level
    items.means[:, -1] += level
    roots = [
        np.linalg.cholesky(side.second_moment()[:-1, :-1] + 1e-9 * np.eye(axes)) for side in (users, items)
    ]
    left, sizes, right = np.linalg.svd(roots[0].T @ roots[1])
    kept = sizes > 1e-3
    maps = []
    for root, turn in zip(roots, (left, right.T), strict=True):
        matrix = np.zeros((axes + 1, kept.sum() + 1))
        matrix[:-1, :-1], matrix[-1, -1] = (np.linalg.solve(root.T, turn) * np.sqrt(sizes))[:, kept], 1
        maps.append(matrix)
    return Factors(users.mapped(maps[0]), items.mapped(maps[1]))


def _pruned(users: Side, items: Side) -> list[Side]:
    kept = np.append((users.means.var(axis=0) * items.means.var(axis=0))[:-1] > _LEAST_KNOWN, True)
    return (
        [users, items] if kept.all() else [side.mapped(np.eye(len(kept))[:, kept]) for side in (users, items)]
    )
