"""What runs in a worker process. It imports the engine, and nothing that tabulates or draws."""

import os
import pickle
from collections.abc import MutableSequence
from functools import partial
from multiprocessing.connection import Connection, wait
from threading import Thread

from simulator.engine.simulation import run_job, warm_up
from simulator.engine.tables import Tables
from simulator.scenario.job import Job

_days_done: MutableSequence[int]
"""Shared with the parent. Each job has its own cell, so no lock can die with a worker."""


def start(lifeline: Connection, days_done: MutableSequence[int]) -> None:
    global _days_done
    _days_done = days_done
    Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def warm(index: int, job: Job) -> bytes:
    """Pickled here, so that the parent passes the state on without ever building it."""
    return pickle.dumps(warm_up(job, partial(_count_day, index)))


def work(index: int, job: Job, start: bytes | None) -> Tables:
    return run_job(job, partial(_count_day, index), pickle.loads(start) if start else None)


def _count_day(index: int) -> None:
    _days_done[index] += 1


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent never writes. The pipe stirs only when the parent closes it or dies."""
    wait([lifeline])
    os._exit(1)
