"""The one way from a request to a finished run, for the command line and for Python."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from simulator.execution.executor import open_pool
from simulator.execution.pool import Pool
from simulator.results.reserve import is_finished, locked
from simulator.runs.plan import Plan
from simulator.runs.request import Request
from simulator.scenario.load import Scenario

if TYPE_CHECKING:
    from simulator.results.run import Run

OnProgress = Callable[[int, int], None]
"""Gets the simulated days that are done, and their total."""


class Observer:
    """Is told of each step, in this order. This one does nothing."""

    def planned(self, scenario: Scenario, plan: Plan) -> None:
        pass

    def importing(self) -> AbstractContextManager[object]:
        """Around the slow imports."""
        return nullcontext()

    def opened(self, folder: Path, saved_jobs: int | None, plan: Plan) -> None:
        """`saved_jobs` is None for a new folder."""

    def simulating(self, pool: Pool | None) -> AbstractContextManager[OnProgress]:
        return nullcontext(lambda done, total: None)

    def stored(self, run: "Run", folder: Path) -> None:
        """The folder holds all of the run's tables."""

    def drawing(self) -> AbstractContextManager[object]:
        return nullcontext()

    def reported(self, page: Path, drawn_now: bool) -> None:
        pass


def carry_out(request: Request, observer: Observer, always_store: bool = False) -> tuple["Run", Path | None]:
    """The run, and its folder. Without `always_store`, there is a folder only if the request names one."""
    if request.simulated_folder:
        return _finish(request, request.simulated_folder, observer), request.simulated_folder
    scenario = request.scenario()
    plan = request.plan(scenario)
    observer.planned(scenario, plan)
    with open_pool(plan.workers, request.cluster, plan.threads) as pool:
        with observer.importing():  # Late, so that the workers start while this process loads pandas.
            from simulator.results.unfinished import Unfinished
            from simulator.runs.simulate import run_plan
            from simulator.runs.store import folder_for, record_tables

        stores = always_store or request.out or request.resume
        with folder_for(request, scenario, plan) if stores else nullcontext() as folder:
            if folder:
                observer.opened(folder, Unfinished(folder).count() if request.resume else None, plan)
            with observer.simulating(pool) as on_progress:
                run = run_plan(scenario, plan, pool, on_progress, folder)
            if folder:
                record_tables(run, folder)  # First, so that a fault in the report loses nothing.
                _report(run, folder, observer, pool)
    return run, folder


def report_again(folder: Path, observer: Observer, pool: Pool | None) -> None:
    with observer.importing():
        from simulator.results.folder import read_run

    run = read_run(folder)
    with locked(folder):
        _report(run, folder, observer, pool)


def _finish(request: Request, folder: Path, observer: Observer) -> "Run":
    """Resumes a run that has all of its tables."""
    from simulator.runs.store import simulated_run

    run = simulated_run(folder, request.scenario() if request.gives_settings else None)
    if is_finished(folder):
        observer.stored(run, folder)
        observer.reported(folder / "report.html", drawn_now=False)
    else:
        with locked(folder):
            _report(run, folder, observer, None)
    return run


def _report(run: "Run", folder: Path, observer: Observer, pool: Pool | None) -> None:
    from simulator.runs.store import record_findings

    observer.stored(run, folder)
    with observer.drawing():
        page = record_findings(run, folder, pool)
    observer.reported(page, drawn_now=True)
