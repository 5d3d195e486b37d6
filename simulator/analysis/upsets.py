"""Finds a worse item that beat a better one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from simulator.results.run import Run

MIN_QUALITY_GAP = 0.5
MIN_EXPOSURE_RATIO = 3
CONTENDERS = 200
RULE = (
    "Of the pairs of one topic and format that were live throughout, in which the worse item is among "
    f"that group's {CONTENDERS} most shown, lies {MIN_QUALITY_GAP} or more lower in true quality and got at "
    f"least {MIN_EXPOSURE_RATIO} times the exposures, it has the largest gap in quality × gap in exposures."
)


class Upset(NamedTuple):
    worse: int
    better: int
    """Item ids."""
    worse_quality: float
    better_quality: float


def starkest_upset(run: Run, universe: str, item_days: pd.DataFrame) -> Upset | None:
    """By `RULE`, in replicate 0. `item_days` are the universe's rows on the days that count."""
    items = run.rows_of(run.items, universe)
    items = items[(items["replicate"] == 0) & (items["days_live"] == run.study.days)]
    totals = item_days[item_days["replicate"] == 0].groupby("item_id")["exposures"].sum()
    items = items.assign(exposures=totals.reindex(items["item_id"], fill_value=0).to_numpy())
    starkest, most = None, 0.0
    for _, group in items.sort_values("exposures", ascending=False, kind="stable").groupby(
        ["topic", "format"]
    ):
        ids, quality, shown = (group[column].to_numpy() for column in ("item_id", "quality", "exposures"))
        gap, winners = quality - quality[:CONTENDERS, None], shown[:CONTENDERS, None]
        starkness = (
            gap * (winners - shown) * ((gap >= MIN_QUALITY_GAP) & (winners >= MIN_EXPOSURE_RATIO * shown))
        )
        worse, better = np.unravel_index(starkness.argmax(), starkness.shape)
        if starkness[worse, better] > most:
            most = starkness[worse, better]
            starkest = Upset(int(ids[worse]), int(ids[better]), float(quality[worse]), float(quality[better]))
    return starkest


def replicates_won(upset: Upset, item_days: pd.DataFrame) -> int:
    """In how many the worse item got more exposures. The ids name the same items only in one world."""
    sign = (item_days["item_id"] == upset.worse).astype(int) - (item_days["item_id"] == upset.better)
    return int(((item_days["exposures"] * sign).groupby(item_days["replicate"]).sum() > 0).sum())
