"""How well the ranker foresaw the clicks, on traffic that it had not yet been trained on."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Ints, Longs
from simulator.core.batches import Served
from simulator.world.measuring import Columns, Family, Members, Reading, Traffic
from simulator.world.truth import Truth

_SUREST = float(np.finfo(np.float32).eps)


def ordered_pairs(groups: Ints, scores: NDArray[Any], clicks: Bools) -> tuple[Doubles, Longs, Longs]:
    """For each group: its click-and-miss pairs that the scores order rightly, its clicks and its exposures.

    A tie counts half.
    """
    order = np.lexsort((scores, groups))
    groups, scores, clicks = groups[order], scores[order], clicks[order]
    starts_group = np.diff(groups, prepend=-1) != 0
    starts_tie = starts_group | (np.diff(scores, prepend=-np.inf) != 0)
    group, tie = np.cumsum(starts_group) - 1, np.cumsum(starts_tie) - 1
    ranks = (np.flatnonzero(starts_tie) + (np.bincount(tie) + 1) / 2)[tie] - np.flatnonzero(starts_group)[
        group
    ]
    exposures = np.bincount(group)
    clicked = np.bincount(group[clicks], minlength=len(exposures))
    rank_sums = np.bincount(group, ranks * clicks).astype(np.float64)
    return rank_sums - clicked * (clicked + 1) / 2, clicked, exposures


def log_losses(chances: NDArray[Any], clicks: Bools) -> Doubles:
    return np.asarray(
        -np.log(np.clip(np.where(clicks, chances, 1 - chances.astype(float)), _SUREST, 1 - _SUREST))
    )


def predicted_ctr(served: Served) -> Columns:
    at_position, on_top = served.diagnostics.predicted_ctr, served.diagnostics.predicted_ctr_on_top
    return {} if at_position is None or on_top is None else {"chances": at_position, "chances_on_top": on_top}


class Accuracy(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        return predicted_ctr(served)

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if "chances" not in traffic.digests:
            return {}
        shown, digests = traffic.slates != EMPTY, traffic.digests
        rows = np.nonzero(shown)[0]
        scored = traffic.clicks[shown], digests["chances_on_top"][shown], digests["chances"][shown]
        return {"parts": [(traffic.random[rows], traffic.users[rows], *scored)]}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        random, *columns = map(np.concatenate, zip(*totals["parts"], strict=True))
        for suffix, chosen in (("", ~random), ("_random", random)):
            users, clicks, scores, chances = (column[chosen] for column in columns)
            right, clicked, shown = ordered_pairs(0 * users, scores, clicks)
            yield Reading(f"ranker_auc{suffix}", right.sum(), (clicked * (shown - clicked)).sum())
            yield Reading(f"ranker_calibration{suffix}", chances.sum(dtype=float), clicks.sum())
            yield Reading(f"ranker_log_loss{suffix}", log_losses(chances, clicks).sum(), len(clicks))

            right, clicked, shown = ordered_pairs(users, scores, clicks)
            mixed = (clicked > 0) & (clicked < shown)
            auc = right[mixed] / (clicked * (shown - clicked))[mixed]
            yield Reading(f"ranker_gauc{suffix}", (auc * shown[mixed]).sum(), shown[mixed].sum())
            yield Reading(f"ranker_gauc_clicks{suffix}", (auc * clicked[mixed]).sum(), clicked[mixed].sum())
            yield Reading(f"ranker_gauc_left_out{suffix}", (~mixed).sum())
