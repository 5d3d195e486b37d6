"""Which of a cluster's workers can take a job. Dask also lists those that are paused, or have frozen."""

import logging
from collections.abc import Callable
from time import monotonic
from typing import Any

from simulator.core.errors import InputError
from simulator.execution.processor import Processor
from simulator.execution.software import differences, software

SILENT_SECONDS = 30
PAUSED = "is paused, which Dask does when one nears its --memory-limit"
SILENT = "does not answer"

_log = logging.getLogger("funnelsim")


class Workers:
    """They may come and go. Each is checked before its first job."""

    def __init__(self, client: Any) -> None:
        self.software = software()
        self.processor: Processor | None = None
        """That of the first. The caller's own does not matter, as it simulates nothing."""
        self.able: list[str] = []
        self.unable: dict[str, str] = {}
        """With the reason."""
        self._client = client
        self._checked: set[str] = set()
        self._heartbeats: dict[str, tuple[float, float]] = {}
        """When each was last heard, by the scheduler's clock and by ours."""

    def refresh(self) -> None:
        # `scheduler_info` may give only the first few workers, or what it knew earlier.
        listed = self._client.sync(self._client.scheduler.identity)["workers"]
        unable = {worker: why for worker in listed if (why := self._hindrance(worker, listed[worker]))}
        self._check(sorted(set(listed) - self._checked - set(unable)))
        for worker, why in unable.items():
            if self.unable.get(worker) != why:
                _log.warning("The worker %s %s. It gets no job until that passes.", worker, why)
        self.unable = unable
        running = {worker for worker, state in listed.items() if state["status"] == "running"}
        self.able = sorted((running & self._checked) - set(unable))

    def _hindrance(self, worker: str, state: dict[str, Any]) -> str | None:
        if worker not in self._heartbeats or self._heartbeats[worker][0] != state["last_seen"]:
            self._heartbeats[worker] = state["last_seen"], monotonic()
        if monotonic() - self._heartbeats[worker][1] > SILENT_SECONDS:
            return SILENT
        return PAUSED if state["status"] == "paused" else None

    def _check(self, new: list[str]) -> None:
        alike = self._ask(new, "software")
        for worker, theirs in alike.items():
            refuse_other_software(worker, theirs, self.software)
        for worker, fields in self._ask(list(alike), "processor").items():
            self.processor = self.processor or Processor(*fields)
            refuse_other_processor(worker, Processor(*fields), self.processor)
            self._checked.add(worker)

    def _ask(self, workers: list[str], question: str) -> dict[str, Any]:
        """Leaves out those that cannot be reached."""
        answers = self._client.run(by_name(), question, workers=workers, on_error="return") if workers else {}
        for worker, answer in answers.items():
            if isinstance(answer, BaseException) and not isinstance(answer, OSError):
                raise InputError(f"the worker {worker} cannot load funnelsim; install it there: {answer}")
        return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}


def refuse_other_software(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    if found := differences(theirs, ours):
        listed = "; ".join(f"{name} is {there} there and {here} here" for name, there, here in found)
        raise InputError(f"the worker {worker} could give other numbers: {listed}. Install the same on both")


def refuse_other_processor(worker: str, theirs: Processor, others: Processor) -> None:
    if theirs != others:
        raise InputError(
            f"the worker {worker} could give other numbers: its processor is {theirs}, "
            f"and that of the first worker is {others}. Use workers of one kind"
        )


def by_name() -> Callable[..., Any]:
    """Calls a function of `remote`. Being nested, it travels as code, so the scheduler needs no funnelsim."""

    def call(name: str, *arguments: Any) -> Any:
        from importlib import import_module

        return getattr(import_module("simulator.execution.remote"), name)(*arguments)

    return call
