"""Draws a run's report, with the help of the workers that have just simulated it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simulator.execution.local import LocalPool
from simulator.execution.orders import order_for
from simulator.execution.pool import Pool
from simulator.execution.tasks import OnDay
from simulator.results.folder import clear_figures, read_run
from simulator.results.run import Run

MAX_HELPERS = 5
MAX_ROWS_TO_SHARE = 5_000_000
"""Each helper reads the tables for itself."""


@contextmanager
def drawing_report(run: Run, folder: Path, pool: Pool | None) -> Iterator[None]:
    """Helpers start on entry, and this process joins them on exit. The folder already holds the tables."""
    clear_figures(folder)
    rows = sum(len(table) for table in (run.metrics, run.items, run.item_days) if table is not None)
    helpers = min(pool.size - 1, MAX_HELPERS, MAX_ROWS_TO_SHARE // rows) if isinstance(pool, LocalPool) else 0
    for key in range(helpers):
        assert pool
        pool.submit(key, order_for(_help, folder.absolute()))
    yield
    from simulator.reporting import page  # Late, as matplotlib is slow to load.

    if not (pool and helpers):
        page.write_report(run, folder)
        return
    charts = page.draw_missing(run, folder)
    while helpers:
        helpers -= len(pool.finished())
    page.write_page(run, charts, folder)


def _help(on_day: OnDay, folder: Path) -> None:
    from simulator.reporting.page import draw_missing

    draw_missing(read_run(folder), folder)
