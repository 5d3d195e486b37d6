"""What runs in a worker process. It imports the engine, and nothing that tabulates or draws."""

import os
from collections.abc import MutableSequence
from multiprocessing.connection import Connection, wait
from threading import Thread

from simulator.engine.simulation import run_job
from simulator.engine.tables import Tables
from simulator.scenario.job import Job

_days_done: MutableSequence[int]
"""Shared with the parent. Each job has its own cell, so no lock can die with a worker."""


def start(lifeline: Connection, days_done: MutableSequence[int]) -> None:
    global _days_done
    _days_done = days_done
    Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def work(index: int, job: Job) -> Tables:
    def count_day() -> None:
        _days_done[index] += 1

    return run_job(job, count_day)


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent never writes. The pipe stirs only when the parent closes it or dies."""
    wait([lifeline])
    os._exit(1)
