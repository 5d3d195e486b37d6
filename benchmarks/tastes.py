"""How well learned tastes predict held-out interactions, beside a tuned ALS from `implicit`."""

import os
from itertools import product
from pathlib import Path
from time import process_time
from typing import Annotated

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import typer
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from simulator.calibration.database import open_database
from simulator.calibration.reading.log import read_log
from simulator.calibration.reading.options import LogFile
from simulator.calibration.tastes.cells import Pairs, pairs_in
from simulator.calibration.tastes.learning import learn_tastes
from simulator.calibration.tastes.peaks import log_odds
from simulator.core.arrays import Bools, Doubles, Floats

TOP = 10
GRID = list(product((4, 8, 16, 32, 64), (1, 10, 30, 100), (1, 3, 10)))
"""ALS's factors, regularisation and confidence."""


def ndcg(scores: Floats, seen: Bools, wanted: Bools) -> Doubles:
    """Of the top unseen items, for each user who has any that is wanted."""
    top = np.argsort(np.where(seen, np.inf, -scores), axis=1)[:, :TOP]
    gains, judged = 1 / np.log2(np.arange(TOP) + 2), wanted.any(axis=1)
    best = np.cumsum(gains)[np.minimum(wanted.sum(axis=1), TOP) - 1]
    return np.asarray((np.take_along_axis(wanted, top, axis=1) @ gains / best)[judged])


def als(seen: Bools, factors: int, regularisation: float, confidence: float) -> Floats:
    model = AlternatingLeastSquares(factors, regularisation, confidence, num_threads=1, random_state=0)
    model.fit(csr_matrix(seen.astype(np.float32)), show_progress=False)
    return np.asarray(model.user_factors @ model.item_factors.T)


def compare(pairs: Pairs) -> None:
    seen, held = np.zeros((2, *pairs.shape), np.bool_)
    seen[pairs.seen.users, pairs.seen.items] = held[pairs.held_out.users, pairs.held_out.items] = True
    tried = seen & (np.random.default_rng(0).random(seen.shape) < 0.15)
    best = max(GRID, key=lambda each: ndcg(als(seen & ~tried, *each), seen & ~tried, tried).mean())
    started, tastes = process_time(), learn_tastes(pairs)
    print(
        f"{seen.sum():,} interactions; {tastes.factors.axes} axes and {len(tastes.peaks.users)} second "
        f"peaks in {process_time() - started:.0f} s; ALS is best at {best}"
    )
    ours, theirs, popular = (
        ndcg(scores, seen, held)
        for scores in (
            log_odds(tastes.factors, tastes.peaks, *np.indices(seen.shape, np.int32).reshape(2, -1)).reshape(
                seen.shape
            ),
            als(seen, *best),
            np.tile(seen.sum(axis=0, dtype=np.float32), (len(seen), 1)),
        )
    )
    reach = 1.96 * (ours - theirs).std() / np.sqrt(len(ours))
    print(
        f"NDCG@{TOP}: ours {ours.mean():.4f}, ALS {theirs.mean():.4f} "
        f"(difference {(ours - theirs).mean():+.4f} ± {reach:.4f}), popularity {popular.mean():.4f}"
    )


def main(
    log: Annotated[Path, typer.Argument(help="Interactions or ratings, as `calibrate` reads them.")],
    least: Annotated[
        float | None, typer.Option(help="Only a rating of at least this is an interaction.")
    ] = None,
) -> None:
    """A random fifth of the pairs is held out. ALS is tuned on a part of the rest."""
    with open_database() as database:
        reading = read_log(database, LogFile(log))
        if least is not None:
            database.run(f"DELETE FROM rows WHERE rating < {least}")
        is_held = "hash(user_id, item_id) % 5 = 0"
        compare(
            pairs_in(
                database, reading.roles - {"rating", "click", "position"}, reading.counts, is_held, np.ones(1)
            )
        )


if __name__ == "__main__":
    typer.run(main)
