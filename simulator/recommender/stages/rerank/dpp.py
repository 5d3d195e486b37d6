"""Fast greedy MAP inference for a determinantal point process (Chen, Zhang and Zhou, 2018)."""

import math
from typing import Literal, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, ints
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.public import Catalogue
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.kernels.lanes import LANES, if_at_least, load, log, maximum, splat, store
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.rerank.similarity import (
    Shortlist,
    Spreading,
    best_gain,
    compare_with,
    gather,
    nearby,
    standardise,
    take,
)

SPANNED = 1e-4
"""An item with less residual than this lies in the span of those placed, and has nothing to add."""


class _Cholesky(NamedTuple):
    residuals: Floats
    """d²: the factor by which each candidate would multiply det S."""
    factors: Floats


@component("dpp")
class Dpp(Spreading):
    """Greedily maximises det L, with L = Diag(exp(αr)) · S · Diag(exp(αr)) and α = θ / (2(1 − θ)).

    r is the ranker's score, standardised within the request. Once the items placed span all that are left,
    it starts afresh with the rest of the slate.
    """

    theta: Share = setting(0.5, "θ: 1 keeps the ranker's order; 0 only spreads items out.")
    relevance: Literal["exp", "raw"] = setting(
        "exp", "`raw` puts the score itself for exp(αr), and has no θ."
    )

    def rerank(self, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        shortlist = self.shortlist(ranked.items.shape[1], batch.slate_size)
        width, raw = len(shortlist.items), self.relevance == "raw"
        cholesky = _Cholesky(aligned(width), aligned(batch.slate_size, width))
        picks = ints(*pinned.shape, fill=EMPTY)
        _greedy(
            ranked,
            pinned,
            batch.view.aligned_catalogue,
            0.0 if raw else self.theta,
            raw,
            shortlist,
            cholesky,
            picks,
        )
        return picks


@kernel
def _greedy(
    ranked: Candidates,
    pinned: Ints,
    catalogue: Catalogue,
    theta: float,
    raw: bool,
    shortlist: Shortlist,
    cholesky: _Cholesky,
    picks: Ints,
) -> None:
    for row in range(len(picks)):
        count, columns = gather(shortlist, catalogue, ranked.items[row], pinned[row])
        standardise(ranked.scores[row], count, theta, shortlist.relevance)
        for column in range(count if raw else 0):
            shortlist.relevance[column] = 2 * math.log(max(ranked.scores[row, column], 1e-30))
        picked = depth = 0
        window = (0, 0)
        for slot in range(picks.shape[1]):
            if pinned[row, slot] != EMPTY or picked == count:
                continue
            if nearby(shortlist, slot) != window:
                # Factorising a short window anew is cheap, and simpler than taking an item out.
                window, depth = nearby(shortlist, slot), _restart(cholesky, columns)
                for column in shortlist.slots[window[0] : window[1]]:
                    depth = _condition(shortlist, catalogue, cholesky, columns, column, depth)
            column = _best(shortlist, cholesky, count, theta if depth else 1.0)
            if column == EMPTY:
                depth = _restart(cholesky, columns)
                column = best_gain(shortlist.relevance, count)
            picks[row, picked] = take(shortlist, slot, column)
            picked += 1
            if slot + 1 < picks.shape[1]:
                depth = _condition(shortlist, catalogue, cholesky, columns, column, depth)


@helper
def _restart(cholesky: _Cholesky, columns: int) -> int:
    for start in range(0, columns, LANES):
        store(cholesky.residuals, start, 1.0)
    return 0


@helper
def _best(shortlist: Shortlist, cholesky: _Cholesky, count: int, theta: float) -> int:
    """Gains are (1 − θ) times the gain in log det L, so nothing overflows as θ nears 1."""
    for start in range(0, count, LANES):
        residuals, gains = load(cholesky.residuals, start), load(shortlist.relevance, start)
        if theta < 1:
            gains += log(maximum(residuals, SPANNED)) * (1 - theta)
            gains = if_at_least(residuals, SPANNED, gains, -np.inf)
        store(shortlist.gains, start, gains)
    return best_gain(shortlist.gains, count)


@helper
def _condition(
    shortlist: Shortlist, catalogue: Catalogue, cholesky: _Cholesky, columns: int, placed: int, depth: int
) -> int:
    """One step of the incremental Cholesky factorisation. Returns its new depth."""
    if placed == EMPTY or cholesky.residuals[placed] < SPANNED:
        return depth
    compare_with(shortlist, catalogue, columns, placed)
    scale = 1 / math.sqrt(cholesky.residuals[placed])
    for start in range(0, columns, LANES):
        explained = splat(0.0)
        for step in range(depth):
            explained += load(cholesky.factors, (step, start)) * cholesky.factors[step, placed]
        factor = (load(shortlist.similarity, start) - explained) * scale
        store(cholesky.factors, (depth, start), factor)
        store(cholesky.residuals, start, load(cholesky.residuals, start) - factor * factor)
    return depth + 1
