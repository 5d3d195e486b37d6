"""Joins the jobs' columns into the tables of a run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simulator.analysis.unpredictability import pseudo_values
from simulator.engine.tables import Columns, Tables
from simulator.scenario.grid import Grid, key_columns

ByUniverse = dict[str, list[Columns]]
"""Each universe's columns, by replicate."""


def with_unpredictability(replicates: list[Tables], last_day: int) -> list[Tables]:
    values = pseudo_values(*([tables.items[name] for tables in replicates] for name in ("item_id", "clicks")))
    row = {"day": last_day, "segment": "all", "metric": "unpredictability"}
    return [
        replace(tables, metrics=_append(tables.metrics, row | {"value": value}))
        for tables, value in zip(replicates, values, strict=True)
    ]


def join_cells(grid: Grid, parts: ByUniverse) -> pd.DataFrame:
    """Rows for every cell, so that the table can be filtered by any swept key."""
    study = grid.study
    frames = (
        pd.DataFrame(
            {"arm": cell.arm, "replicate": replicate, **columns}
            | ({"universe": cell.universe, **key_columns(study, cell.at)} if study.sweep else {})
        )
        for cell in grid.cells
        for replicate, columns in enumerate(parts[cell.universe])
        if columns
    )
    return pd.concat(frames, ignore_index=True)


def join_universes(grid: Grid, parts: ByUniverse) -> pd.DataFrame:
    """Rows for each universe once, with names as categories: for a table too large to repeat."""
    arms, universes = pd.CategoricalDtype(list(grid.study.arms)), pd.CategoricalDtype(list(parts))
    frames = []
    for name, replicates in parts.items():
        for replicate, columns in enumerate(replicates):
            frame = pd.DataFrame({"replicate": np.int16(replicate), **columns})
            frame.insert(0, "arm", pd.Series(grid.universes[name].arm, frame.index, arms))
            if grid.study.sweep:
                frame["universe"] = pd.Series(name, frame.index, universes)
            frames.append(frame)
    return pd.concat(frames, ignore_index=True)


def _append(columns: Columns, row: dict[str, object]) -> Columns:
    return {
        name: np.append(column, np.array(row.get(name, np.nan), column.dtype if name == "day" else None))
        for name, column in columns.items()
    }
