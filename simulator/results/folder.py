"""Writes and reads the files of a run folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from pyarrow import ArrowException

from simulator.core.errors import InputError
from simulator.results.run import Launch, Run
from simulator.scenario.grid import Cell
from simulator.scenario.stored import read_study, write_study

FORMAT_VERSION = 1
METRIC_COLUMNS = ["arm", "replicate", "day", "segment", "metric", "value", "numerator", "denominator"]
ITEM_COLUMNS = [
    *("arm", "replicate", "item_id", "topic", "format", "quality"),
    *("birth_day", "days_live", "exposures", "clicks"),
]
ITEM_DAY_COLUMNS = ["arm", "replicate", "day", "item_id", "exposures", "clicks"]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_run(run: Run, folder: Path) -> None:
    """The manifest goes last, so a folder that has one is whole."""
    write_study(run.study, folder / "scenario.yaml")
    run.metrics.to_parquet(folder / "metrics.parquet", index=False)
    run.items.to_parquet(folder / "items.parquet", index=False)
    if run.item_days is not None:
        run.item_days.to_parquet(folder / "item_days.parquet", index=False)
    launches = [asdict(launch) for launch in run.launches]
    manifest = {**run.manifest, "format_version": FORMAT_VERSION, "launches": launches}
    if run.cells:
        manifest["cells"] = [asdict(cell) for cell in run.cells]
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.astype(object).map(
        lambda cell: f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
    )
    text.to_csv(path, index=False, encoding="utf-8")


def read_run(path: str | Path) -> Run:
    folder = Path(path)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the folder of a finished run")
    with _reading(folder / "manifest.json") as file:
        manifest = json.loads(file.read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format {manifest['format_version']}, which is newer than this funnelsim "
                f"reads ({FORMAT_VERSION}); upgrade funnelsim"
            )
        launches = [Launch(**launch) for launch in manifest.pop("launches")]
        cells = [Cell(**cell) for cell in manifest.pop("cells", [])]
        manifest.update(versions=dict(manifest["versions"]), timings=dict(manifest["timings"]))
    with _reading(folder / "scenario.yaml") as file:
        study = read_study(file)
    swept = ["universe", *study.sweep] if study.sweep else []
    item_days = None
    if "item_days" in study.measure:
        with _reading(folder / "item_days.parquet") as file:
            item_days = pd.read_parquet(file)[ITEM_DAY_COLUMNS + swept[:1]]
    with _reading(folder / "items.parquet") as file:
        items = pd.read_parquet(file)[ITEM_COLUMNS + swept]
    with _reading(folder / "metrics.parquet") as file:
        metrics = pd.read_parquet(file)[METRIC_COLUMNS + swept]
    for column, expected in (
        ("arm", study.arms),
        ("replicate", range(study.replicates)),
        ("day", range(study.days)),
    ):
        if set(metrics[column].unique()) != set(expected):
            raise InputError(
                f"{folder} is damaged: metrics.parquet and scenario.yaml differ in their {column}s"
            )
    if study.sweep and {cell.universe for cell in cells} != set(metrics["universe"].unique()):
        raise InputError(f"{folder} is damaged: metrics.parquet and manifest.json differ in their universes")
    return Run(study, launches, metrics, items, manifest, cells, item_days)


@contextmanager
def _reading(file: Path) -> Iterator[Path]:
    if not file.is_file():
        raise InputError(f"{file.parent} is not the folder of a finished run: it has no {file.name}")
    try:
        yield file
    except KeyError as error:
        raise InputError(f"{file} is damaged: it lacks {error}") from error
    except (OSError, ValueError, TypeError, ArrowException) as error:
        raise InputError(f"{file} is damaged: {error}") from error
