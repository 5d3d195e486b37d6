"""One self-contained page of real against simulated."""

from pathlib import Path
from tempfile import TemporaryDirectory

from simulator.calibration.charts import charts_of
from simulator.calibration.findings import NEVER, PRIVACY, Calibration
from simulator.reporting.rendering import render


def page_text(calibration: Calibration) -> str:
    charts = list(charts_of(calibration))
    with TemporaryDirectory() as folder:
        for chart in charts:
            chart.save(Path(folder))
        return render(
            "simulator.calibration",
            "calibration.html",
            charts,
            Path(folder),
            calibration=calibration,
            never=NEVER,
            privacy=PRIVACY,
        )
