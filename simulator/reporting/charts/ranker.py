"""The ranker judged on its own traffic, beside the same ranker judged on random traffic."""

from collections.abc import Iterator

import numpy as np

from simulator.analysis.numbers import day_span
from simulator.analysis.paired import mean_interval, window_values
from simulator.metrics.definitions import describe
from simulator.reporting import marks, wording
from simulator.reporting.arms import headline_days
from simulator.reporting.chart import Chart
from simulator.reporting.contents import sampling
from simulator.reporting.sheet import Sheet, same_range, scale
from simulator.reporting.style import looks_of
from simulator.results.run import Run

METRICS = ("ranker_auc", "ranker_auc_random", "ranker_calibration", "ranker_calibration_random")
REFERENCES = {"ranker_auc": (0.5, "0.5 is chance"), "ranker_calibration": (1.0, "1 is right")}


def own_and_random(run: Run) -> Iterator[Chart]:
    looks, days = looks_of(run), headline_days(run.study)
    if not any(np.isfinite(run.daily(name, "ranker_auc_random").value).any() for name in looks):
        return

    def draw(sheet: Sheet) -> None:
        panels = marks.row_panels(sheet, [describe(metric).title for metric in METRICS], list(looks))
        for axes, metric in zip(panels, METRICS, strict=True):
            reference, meaning = REFERENCES[metric.removesuffix("_random")]
            for row, (name, look) in enumerate(looks.items()):
                marks.bar(
                    axes,
                    row,
                    mean_interval(window_values(run, name, metric, days=days)),
                    look,
                    start=reference,
                )
            axes.axvline(reference, **marks.GUIDE)
            scale(axes.xaxis, meaning, ticks=3)
        for pair in (panels[:2], panels[2:]):
            same_range([axes.xaxis for axes in pair])

    subtitle = f"{day_span(days).capitalize()}. {sampling(run, 'whiskers')}"
    caption = (
        "A ranker's own traffic holds only what it chose to show; random traffic tests it on the whole "
        f"catalogue. An arm with no random traffic has no bar there. {wording.definitions(*METRICS)}"
    )
    yield Chart("ranker", "The ranker on its own traffic and on random traffic", subtitle, caption, draw)
