"""Every arm against the first, on every metric and segment, over the whole run."""

from dataclasses import astuple

import pandas as pd

from simulator.analysis.paired import Effect, mean_interval, paired_effect, window_values
from simulator.results.run import Run

EFFECT_COLUMNS = (
    *("value", "baseline"),
    *("difference", "difference_low", "difference_high"),
    *("relative", "relative_low", "relative_high"),
)


def effect_cells(effect: Effect) -> list[float]:
    return [effect.value, effect.baseline, *astuple(effect.difference), *astuple(effect.relative)]


def summary_table(run: Run) -> pd.DataFrame:
    """The first arm has rows too, with only `value` filled, so that a study of one arm has a summary."""
    first = run.study.baseline
    rows = []
    for arm, segment, metric in run.measured:
        values = window_values(run, arm, metric, segment)
        row: dict[str, object] = {"arm": arm, "segment": segment, "metric": metric}
        if arm != first:
            effect = paired_effect(values, window_values(run, first, metric, segment))
            row.update(zip(EFFECT_COLUMNS, effect_cells(effect), strict=True), versus=first)
        if arm == first or pd.isna(effect.value):
            row["value"] = mean_interval(values).mean
        rows.append(row)
    return pd.DataFrame(rows, columns=["arm", "versus", "segment", "metric", *EFFECT_COLUMNS])
