"""What every check is made of: an ordinary scenario in, and rows with verdicts out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from simulator.analysis.paired import Interval, Values
from simulator.reporting.chart import Chart
from simulator.results.run import Run
from simulator.runs.simulate import run_study
from simulator.scenario.load import Scenario, load_scenario

ROOT = Path(__file__).parents[2]
PICTURES = "reports/gallery/validation"
FEW_JOBS = 100
"""They are small here, so these do not repay starting workers."""
FALSE_ALARMS = 0.01
"""The chance that noise alone fails a row whose expected value is exact."""


@dataclass(frozen=True)
class Row:
    what: str
    expected: str
    found: str
    agrees: bool | None
    """None if the run cannot tell."""
    binding: bool = True
    """Whether to disagree is a fault. A study of people, or of another system, may simply differ."""

    @property
    def verdict(self) -> str:
        return "inconclusive" if self.agrees is None else "agrees" if self.agrees else "disagrees"


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]
    method: str
    """Markdown."""
    chart: Chart | None = None


def scenario(name: str, *overrides: str) -> Scenario:
    return load_scenario(ROOT / "scenarios" / "validation" / f"{name}.yaml", overrides)


def simulate(loaded: Scenario, every_core: bool = False) -> Run:
    return run_study(loaded, workers=None if every_core or len(loaded.jobs) > FEW_JOBS else 1)


def attractions(loaded: Scenario, run: Run, arm: str) -> Values:
    """By replicate and item, in a world in which only quality sets them apart."""
    weights = loaded.timelines[arm][0].world.attraction
    quality = run.rows_of(run.items, arm).pivot(index="replicate", columns="item_id", values="quality")
    return np.asarray(expit(weights.base + weights.quality * quality.to_numpy(dtype=float)))


def spelled(interval: Interval, form: str) -> str:
    return f"{interval.mean:{form}} ({interval.low:{form}} to {interval.high:{form}})".replace("-", "−")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def save_picture(chart: Chart, name: str) -> None:
    """The gallery keeps only PNG."""
    folder = ROOT / PICTURES
    folder.mkdir(parents=True, exist_ok=True)
    replace(chart, name=name).save(folder)
    (folder / f"{name}.svg").unlink()
