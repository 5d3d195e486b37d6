"""Runs jobs here or in worker processes. Both give tables in the jobs' order, and report days done."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import count
from typing import Any

from simulator.engine.simulation import run_job
from simulator.engine.tables import Tables
from simulator.experiment import worker
from simulator.scenario.job import Job

POLL_SECONDS = 0.1


def run_here(jobs: Sequence[Job], on_days: Callable[[int], None]) -> list[Tables]:
    days = count(1)
    return [run_job(job, lambda: on_days(next(days))) for job in jobs]


def run_in_workers(jobs: Sequence[Job], workers: int, on_days: Callable[[int], None]) -> list[Tables]:
    context = multiprocessing.get_context("spawn")
    days_done: Any = context.RawArray("i", len(jobs))
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=worker.start, initargs=(lifeline, days_done))
    # The held end closes first, so the pool never waits for a job that is no longer wanted.
    with pool, lifeline, held_end:
        with _interrupts_blocked():
            futures = [pool.submit(worker.work, index, job) for index, job in enumerate(jobs)]
        pending = set(futures)
        while pending:
            done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            on_days(sum(days_done))
        pool.shutdown()
        return [future.result() for future in futures]


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Workers inherit the block, so Ctrl-C reaches only the parent, even while they are starting."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
