"""Runs jobs here or on a pool. Both hand each job's tables over as it ends, and report days done."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from simulator.engine.simulation import run_job, warm_up
from simulator.engine.tables import Tables
from simulator.experiment import tasks
from simulator.experiment.forks import fork_groups
from simulator.experiment.orders import order_for
from simulator.experiment.outside import unimportable
from simulator.experiment.pool import Pool
from simulator.scenario.job import Job

OnDays = Callable[[int], None]
OnDone = Callable[[int, Tables], None]
"""Gets the job's index."""


def run_jobs(jobs: Sequence[Job], pool: Pool | None, on_days: OnDays, on_done: OnDone) -> None:
    if pool is None:
        _run_here(jobs, on_days, on_done)
        return
    dispatcher, before = _Dispatcher(jobs, pool), pool.days_done
    while dispatcher.left:
        dispatcher.step(on_done)
        on_days(pool.days_done - before)


def _run_here(jobs: Sequence[Job], on_days: OnDays, on_done: OnDone) -> None:
    days = count(1)

    def on_day() -> None:
        on_days(next(days))

    def run_group(group: list[int]) -> None:
        start = warm_up(jobs[group[0]], on_day) if jobs[group[0]].warmup else None
        for index in group:
            on_done(index, run_job(jobs[index], on_day, start))

    for group in fork_groups(jobs):
        run_group(group)


class _Dispatcher:
    """Keeps the workers busy, with at most one warmed state a worker waiting to be forked."""

    def __init__(self, jobs: Sequence[Job], pool: Pool) -> None:
        self.left = len(jobs)
        self._jobs, self._pool = jobs, pool
        groups = fork_groups(jobs)
        self._cold = deque(group for group in groups if jobs[group[0]].warmup)
        self._ready: deque[tuple[list[int], Any]] = deque(
            (group, None) for group in groups if not jobs[group[0]].warmup
        )
        self._warming: dict[int, list[int]] = {}
        self._busy = 0

    def step(self, on_done: OnDone) -> None:
        self._fill()
        for index, result in self._pool.finished():
            self._busy -= 1
            if index in self._warming:
                self._ready.append((self._warming.pop(index), result))
                continue
            try:
                self._fill()  # First, so that no worker waits for the disk.
            finally:
                on_done(index, result)
            self.left -= 1

    def _fill(self) -> None:
        while self._busy < self._pool.size and (self._cold or self._ready):
            self._busy += 1
            if self._cold and len(self._warming) + len(self._ready) < self._pool.size:
                group = self._cold.popleft()
                self._warming[group[0]] = group
                self._pool.submit(group[0], self._order(tasks.warm, group[0]), stays=True)
                continue
            group, start = self._ready[0]
            index = group.pop(0)
            if not group:
                self._ready.popleft()
            self._pool.submit(index, self._order(tasks.work, index), start)

    def _order(self, task: Callable[..., Any], index: int) -> bytes:
        return order_for(task, self._jobs[index], unimportable(self._jobs[index]))
