"""Fast greedy MAP inference for a determinantal point process (Chen, Zhang and Zhou, 2018)."""

import math
from typing import Literal, NamedTuple

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, ints
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.public import Catalogue
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.core.threads import by_rows
from simulator.kernels.vectors import (
    add_logs,
    add_scaled,
    argmax,
    fill,
    scale,
    subtract_squares,
    weighted_sum,
    with_padding,
)
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.rerank.similarity import (
    Shortlist,
    Spreading,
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
    """A row for each item conditioned on."""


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

    def rerank(self, model: None, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        picks, catalogue, raw = (
            ints(*pinned.shape, fill=EMPTY),
            batch.view.padded_catalogue,
            self.relevance == "raw",
        )

        def pick(part: slice) -> None:
            shortlist, theta = self.shortlist(ranked.items.shape[1], batch), 0.0 if raw else self.theta
            cholesky = _Cholesky(
                aligned(len(shortlist.items)), aligned(batch.slate_size, len(shortlist.items))
            )
            _greedy(ranked.rows(part), pinned[part], catalogue, theta, raw, shortlist, cholesky, picks[part])

        by_rows(pick, len(picks))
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
        for position in range(picks.shape[1]):
            if pinned[row, position] != EMPTY or picked == count:
                continue
            if nearby(shortlist, position) != window:
                # Factorising a short window anew is cheap, and simpler than taking an item out.
                window, depth = nearby(shortlist, position), _restart(cholesky)
                for column in shortlist.placed[window[0] : window[1]]:
                    depth = _condition(shortlist, catalogue, cholesky, columns, column, depth)
            column = _best(shortlist, cholesky, count, theta if depth else 1.0)
            if column == EMPTY:
                depth, column = _restart(cholesky), _best(shortlist, cholesky, count, 1.0)
            picks[row, picked] = take(shortlist, position, column)
            picked += 1
            if position + 1 < picks.shape[1]:
                depth = _condition(shortlist, catalogue, cholesky, columns, column, depth)


@helper
def _restart(cholesky: _Cholesky) -> int:
    fill(cholesky.residuals, 1.0)
    return 0


@helper
def _best(shortlist: Shortlist, cholesky: _Cholesky, count: int, theta: float) -> int:
    """argmax θr + (1 − θ) log d². It is (1 − θ) times the gain in log det L, and cannot overflow."""
    weighted_relevance, gains = (
        shortlist.relevance[: with_padding(count)],
        shortlist.gains[: with_padding(count)],
    )
    if theta == 1:
        return argmax(weighted_relevance)
    add_logs(gains, weighted_relevance, cholesky.residuals, 1 - theta, SPANNED)
    return argmax(gains)


@helper
def _condition(
    shortlist: Shortlist, catalogue: Catalogue, cholesky: _Cholesky, columns: int, j: int, depth: int
) -> int:
    """One step of the incremental Cholesky factorisation, for the item in column j. Returns its new depth.

    e = (S[j] − Σ c × c[j]) / d[j], over the earlier factors c. Then d² −= e².
    """
    if j == EMPTY or cholesky.residuals[j] < SPANNED:
        return depth
    earlier, e = cholesky.factors[:depth], cholesky.factors[depth, : with_padding(columns)]
    compare_with(shortlist.similarity, shortlist, catalogue, columns, j)
    weighted_sum(cholesky.factors[depth], columns, earlier, earlier[:, j])
    add_scaled(e, shortlist.similarity, e, -1.0)
    scale(e, e, 1 / math.sqrt(cholesky.residuals[j]))
    subtract_squares(cholesky.residuals[: with_padding(columns)], e)
    return depth + 1
