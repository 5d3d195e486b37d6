"""Runs jobs here or in worker processes. Both give tables in the jobs' order, and report days done."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import count
from typing import Any

from simulator.engine.simulation import run_job, warm_up
from simulator.engine.tables import Tables
from simulator.experiment import worker
from simulator.experiment.forks import fork_groups
from simulator.scenario.job import Job

POLL_SECONDS = 0.1


def run_here(jobs: Sequence[Job], on_days: Callable[[int], None]) -> list[Tables]:
    days = count(1)
    tables: dict[int, Tables] = {}

    def on_day() -> None:
        on_days(next(days))

    def run_group(group: list[int]) -> None:
        start = warm_up(jobs[group[0]], on_day) if jobs[group[0]].warmup else None
        tables.update({index: run_job(jobs[index], on_day, start) for index in group})

    for group in fork_groups(jobs):
        run_group(group)
    return [tables[index] for index in range(len(jobs))]


def run_in_workers(jobs: Sequence[Job], workers: int, on_days: Callable[[int], None]) -> list[Tables]:
    context = multiprocessing.get_context("spawn")
    days_done: Any = context.RawArray("i", len(jobs))
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=worker.start, initargs=(lifeline, days_done))
    # The held end closes first, so the pool never waits for a job that is no longer wanted.
    with pool, lifeline, held_end:
        dispatcher = _Dispatcher(jobs, pool, workers)
        while len(dispatcher.tables) < len(jobs):
            dispatcher.step()
            on_days(sum(days_done))
        pool.shutdown()
        return [dispatcher.tables[index] for index in range(len(jobs))]


class _Dispatcher:
    """Keeps the workers busy, with at most one warmed state a worker waiting to be forked."""

    def __init__(self, jobs: Sequence[Job], pool: Executor, workers: int) -> None:
        self.tables: dict[int, Tables] = {}
        self._jobs, self._pool, self._workers = jobs, pool, workers
        groups = fork_groups(jobs)
        self._cold = deque(group for group in groups if jobs[group[0]].warmup)
        self._ready: deque[tuple[list[int], bytes | None]] = deque(
            (group, None) for group in groups if not jobs[group[0]].warmup
        )
        self._warming: dict[Future[bytes], list[int]] = {}
        self._running: dict[Future[Tables], int] = {}

    def step(self) -> None:
        with _interrupts_blocked():
            while len(self._warming) + len(self._running) < self._workers and (self._cold or self._ready):
                self._submit()
        pending: list[Future[Any]] = [*self._warming, *self._running]
        for future in wait(pending, POLL_SECONDS, FIRST_COMPLETED).done:
            if future in self._warming:
                self._ready.append((self._warming.pop(future), future.result()))
            else:
                self.tables[self._running.pop(future)] = future.result()

    def _submit(self) -> None:
        if self._cold and len(self._warming) + len(self._ready) < self._workers:
            group = self._cold.popleft()
            self._warming[self._pool.submit(worker.warm, group[0], self._jobs[group[0]])] = group
            return
        group, start = self._ready[0]
        index = group.pop(0)
        if not group:
            self._ready.popleft()
        self._running[self._pool.submit(worker.work, index, self._jobs[index], start)] = index


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Workers inherit the block, so Ctrl-C reaches only the parent, even while they are starting."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
