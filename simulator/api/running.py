"""Runs a study from Python, or opens one that has run."""

import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simulator.api.result import Result
from simulator.core.errors import InputError
from simulator.experiment.opening import open_pool
from simulator.experiment.recording import folder_for, record_findings, record_tables, simulated_run
from simulator.experiment.request import Request
from simulator.experiment.runner import OnProgress, run_plan
from simulator.results.folder import read_run
from simulator.results.reserve import is_finished, locked


def run(
    scenario: str | Path | dict[str, Any] | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    quick: bool = False,
    world: str | Path | None = None,
    plugins: str | Path | Sequence[str | Path] = (),
    export_logs: bool = False,
    resume: str | Path | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Result:
    """Runs a file, a shipped scenario's name, or a dict. `changes` are values by dotted key.

    The other arguments are the command line's options. There is a run folder only with `out` or `resume`.
    `on_progress` gets the simulated days that are done, and their total.
    """
    request = Request(
        _as_json(scenario) if isinstance(scenario, dict) else scenario,
        _as_overrides(changes or {}),
        *(
            world,
            quick,
            [plugins] if isinstance(plugins, str | Path) else plugins,
            export_logs,
            jobs,
            cluster,
        ),
        out=None if out is None else Path(out),
        resume=None if resume is None else Path(resume),
    )
    if folder := request.simulated_folder:
        finished = simulated_run(folder, request.scenario() if request.gives_settings else None)
        if not is_finished(folder):
            with locked(folder):
                record_findings(finished, folder)
        return Result(finished, folder)

    loaded = request.scenario()
    plan = request.plan(loaded)
    if plan.bound and jobs != 1:
        cure = "so the run uses one process; put it in a plug-in file"
        warnings.warn(f"{plan.bound[0]} cannot be sent to workers, {cure}", stacklevel=2)
    with open_pool(plan.workers, cluster) as pool:
        if not (request.out or request.resume):
            return Result(run_plan(loaded, plan, pool, on_progress))
        with folder_for(request, loaded, plan) as folder:
            finished = run_plan(loaded, plan, pool, on_progress, folder)
            record_tables(finished, folder)
            record_findings(finished, folder, pool)
            return Result(finished, folder)


def load(folder: str | Path) -> Result:
    """Opens a run folder. It needs none of the run's plug-ins, and runs no code from the folder."""
    return Result(read_run(folder), Path(folder))


def _as_overrides(changes: Mapping[str, Any]) -> list[str]:
    if not isinstance(changes, Mapping):
        raise InputError('give changes as a dict, such as {"world.users.count": 500}')
    return [
        f"{key}={value if key == 'title' else json.dumps(value, ensure_ascii=False)}"
        for key, value in _as_json(dict(changes)).items()
    ]


def _as_json(data: dict[str, Any]) -> dict[str, Any]:
    """Tuples, ranges and NumPy's values become those that a file could hold."""

    def plain(value: Any) -> Any:
        if isinstance(value, range):
            return list(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise TypeError(f"{value!r} is not a number, text, list or dict; name a component with `use`")

    try:
        return dict(json.loads(json.dumps(data, default=plain)))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the scenario is not plain data: {error}") from None
