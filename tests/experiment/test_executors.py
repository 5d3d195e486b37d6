import multiprocessing
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

import pytest

from simulator.engine.compiling import compile_kernels
from simulator.experiment.executors import run_in_workers
from simulator.scenario.load import load_scenario

LONG = {"title": "t", "days": 3650, "replicates": 50, "world": {"users.count": 40, "items.count": 80}}
PARENT = f"""
from simulator.experiment.runner import run_study
from simulator.scenario.load import load_scenario
run_study(load_scenario({LONG}), 2, lambda done, total: done and print("working", flush=True))
"""


@pytest.fixture(scope="module")
def jobs():
    jobs = list(load_scenario(LONG).jobs.values())
    compile_kernels(jobs[:1])
    return jobs


def test_an_interrupt_ends_the_workers(jobs):
    def interrupt(days):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_in_workers(jobs, 1, interrupt)
    assert not multiprocessing.active_children()


def test_a_dead_worker_is_a_fault_and_not_a_hang(jobs):
    others = set(multiprocessing.active_children())

    def kill_worker(days):
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()

    with pytest.raises(BrokenExecutor):
        run_in_workers(jobs, 1, kill_worker)


def test_workers_do_not_outlive_a_killed_parent(jobs):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
    ) as parent:
        line = parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=60)  # The pipe ends only once every worker that inherited it is gone.
    assert line == b"working\n"
