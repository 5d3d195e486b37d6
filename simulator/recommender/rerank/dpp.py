"""Fast greedy MAP inference for a determinantal point process (Chen, Zhang and Zhou, 2018)."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, ints, unsigned
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.lanes import (
    LANES,
    at_least,
    if_at_least,
    largest,
    load,
    log,
    lowest_bit,
    maximum,
    padded,
    splat,
    store,
)
from simulator.core.public import DIMENSIONS
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.recommender.roles import Reranker
from simulator.recommender.view import Batch

SPANNED = 1e-4
"""An item with less residual than this lies in the span of those placed, and has nothing to add."""


class _Working(NamedTuple):
    vectors: Floats
    """By dimension and candidate."""
    relevance: Floats
    """θr, or -inf once placed."""
    residuals: Floats
    """d²: the factor by which each candidate would multiply det S."""
    factors: Floats
    """The rows of the Cholesky factor so far."""
    gains: Floats


@component("dpp")
class Dpp(Reranker):
    """Greedily maximises det L, with L = Diag(exp(αr)) · S · Diag(exp(αr)) and α = θ / (2(1 − θ)).

    r is the ranker's score, standardised within the request. S is (1 + cosine of the content vectors) / 2.
    Once the items placed span all that are left, it starts afresh with the rest of the slate.
    """

    theta: Share = setting(0.7, "θ: 1 keeps the ranker's order; 0 only spreads items out.")

    def rerank(self, ranked: Candidates, batch: Batch) -> Ints:
        width, size = padded(ranked.items.shape[1]), batch.slate_size
        work = _Working(
            floats(DIMENSIONS, width), floats(width), floats(width), floats(size, width), floats(width)
        )
        slates = ints(len(ranked.items), size, fill=EMPTY)
        _greedy(ranked, batch.view.catalogue.content, self.theta, work, slates)
        return slates


@kernel
def _greedy(ranked: Candidates, content: Floats, theta: float, work: _Working, slates: Ints) -> None:
    for row in range(len(slates)):
        count = filled(ranked.items[row])
        _standardise(ranked.scores[row], count, theta, work.relevance)
        for column in range(count):
            item = unsigned(ranked.items[row, column])
            for axis in range(DIMENSIONS):
                work.vectors[axis, column] = content[item, axis]
        depth = 0
        for position in range(min(count, slates.shape[1])):
            column = _best(work, count, theta) if depth else EMPTY
            if column == EMPTY:
                for start in range(0, count, LANES):
                    store(work.residuals, start, 1.0)
                depth, column = 0, _best(work, count, theta)
            slates[row, position], work.relevance[column] = column, -np.inf
            if theta < 1:
                _condition(work, count, column, depth)
            depth += 1


@helper
def _standardise(scores: Floats, count: int, weight: float, result: Floats) -> None:
    mean = squares = 0.0
    for column in range(count):
        mean += scores[column]
    mean /= count
    for column in range(count):
        squares += (scores[column] - mean) ** 2
    scale = weight / math.sqrt(squares / count) if squares > 0 else 0.0
    for column in range(len(result)):
        result[column] = (scores[column] - mean) * scale if column < count else -np.inf


@helper
def _best(work: _Working, count: int, theta: float) -> int:
    """Gains are (1 − θ) times the gain in log det L, so nothing overflows as θ nears 1."""
    peak = splat(-np.inf)
    for start in range(0, count, LANES):
        residuals = load(work.residuals, start)
        gains = load(work.relevance, start) + log(maximum(residuals, SPANNED)) * (1 - theta)
        gains = if_at_least(residuals, SPANNED, gains, -np.inf)
        store(work.gains, start, gains)
        peak = maximum(peak, gains)
    most = largest(peak)
    for start in range(0, count if most > -np.inf else 0, LANES):
        bits = at_least(load(work.gains, start), most)
        if bits:
            return start + lowest_bit(bits)
    return EMPTY


@helper
def _condition(work: _Working, count: int, placed: int, depth: int) -> None:
    """One step of the incremental Cholesky factorisation."""
    scale = 1 / math.sqrt(work.residuals[placed])
    for start in range(0, count, LANES):
        cosine, explained = splat(0.0), splat(0.0)
        for axis in range(DIMENSIONS):
            cosine += load(work.vectors, (axis, start)) * work.vectors[axis, placed]
        for step in range(depth):
            explained += load(work.factors, (step, start)) * work.factors[step, placed]
        factor = (0.5 + 0.5 * cosine - explained) * scale
        store(work.factors, (depth, start), factor)
        store(work.residuals, start, load(work.residuals, start) - factor * factor)
