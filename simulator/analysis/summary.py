"""Every arm against the first, on every metric and segment, over the whole run."""

from dataclasses import astuple
from functools import cache, partial

import pandas as pd

from simulator.analysis.paired import Effect, mean_interval, paired_effect, window_values
from simulator.results.run import Run
from simulator.scenario.grid import key_columns

EFFECT_COLUMNS = (
    *("value", "baseline"),
    *("difference", "difference_low", "difference_high"),
    *("relative", "relative_low", "relative_high"),
)


def effect_cells(effect: Effect) -> list[float]:
    return [effect.value, effect.baseline, *astuple(effect.difference), *astuple(effect.relative)]


def summary_table(run: Run) -> pd.DataFrame:
    """The baseline has rows too, with only `value` filled, so that a study of one arm has a summary."""
    study, grid = run.study, run.grid
    compare = cache(partial(_compare, run))
    rows = []
    for cell in grid.cells:
        versus = grid.baseline if cell.arm == study.baseline else grid.matching(study.baseline, cell.at)[0]
        names = {"arm": cell.arm, **key_columns(study, cell.at)}
        rows += [names | row for row in compare(cell.universe, versus)]
    return pd.DataFrame(rows, columns=["arm", *study.sweep, "versus", "segment", "metric", *EFFECT_COLUMNS])


def _compare(run: Run, universe: str, versus: str) -> list[dict[str, object]]:
    rows = []
    for _, segment, metric in (key for key in run.measured if key[0] == universe):
        values = window_values(run, universe, metric, segment)
        row: dict[str, object] = {"segment": segment, "metric": metric}
        if universe != versus:
            effect = paired_effect(values, window_values(run, versus, metric, segment))
            row.update(zip(EFFECT_COLUMNS, effect_cells(effect), strict=True), versus=versus)
        if universe == versus or pd.isna(effect.value):
            row["value"] = mean_interval(values).mean
        rows.append(row)
    return rows
