"""Writes a run's page and figures."""

from contextlib import suppress
from pathlib import Path

from simulator.analysis import decisions, incidents
from simulator.analysis.cautions import cautions, reduction
from simulator.analysis.claims import judge_all
from simulator.analysis.numbers import world_size
from simulator.reporting.arms import arm_changes, scoreboard
from simulator.reporting.chart import Chart
from simulator.reporting.charts import ab_tests, charts_of
from simulator.reporting.charts.incidents import damages
from simulator.reporting.contents import audiences
from simulator.reporting.launches import launch_views
from simulator.reporting.origins import origins
from simulator.reporting.rendering import render
from simulator.results.atomic import whole_file
from simulator.results.folder import clear_figures
from simulator.results.run import Run
from simulator.scenario.merging import merge


def write_report(run: Run, folder: Path) -> Path:
    """Writes `report.html` and `figures/` into the folder, and returns the page's path."""
    clear_figures(folder)
    return write_page(run, draw_missing(run, folder), folder)


def draw_missing(run: Run, folder: Path) -> list[Chart]:
    """Returns every chart. Processes can share the work: whoever creates a chart's file draws it."""
    figures, charts = folder / "figures", charts_of(run)
    for chart in charts:
        with suppress(FileExistsError):
            (figures / f"{chart.name}.png").touch(exist_ok=False)
            chart.save(figures)
    return charts


def write_page(run: Run, charts: list[Chart], folder: Path) -> Path:
    html = render(
        *("simulator.reporting", "report.html", charts, folder / "figures"),
        study=run.study,
        baseline=run.grid.baseline,
        size=world_size(run.sizes),
        reduction=reduction(run.study),
        ratios=run.manifest.get("ratios"),
        world=merge(run.study.world, {part: {"count": count} for part, count in run.counts.items()}),
        manifest={
            key: value
            for key, value in run.manifest.items()
            if key not in ("sizes", "ratios", "notices", "incidents")
        },
        origins=origins(run.study),
        judgements=judge_all(run),
        cautions=cautions(run),
        arms=arm_changes(run.study),
        scoreboard=scoreboard(run),
        tests=ab_tests.outcomes(run),
        test_method=ab_tests.METHOD,
        records=decisions.records(run),
        decision_method=decisions.METHOD,
        damages=damages(run),
        incident_method=incidents.METHOD,
        launches=launch_views(run),
        audiences=audiences(run),
        segments={
            name: segment.model_dump(exclude_none=True) for name, segment in run.study.segments.items()
        },
    )
    page = folder / "report.html"
    with whole_file(page) as file:
        file.write(html.encode())
    return page
