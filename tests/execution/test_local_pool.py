import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from runs import ROOT

from simulator.execution.local import LocalPool
from simulator.execution.orders import order_for
from simulator.execution.pool import Outage


def outcome(pool, task):
    """The task is a nested function, so it goes by value."""
    pool.submit(0, order_for(task, None))
    while not (ended := pool.finished()):
        pass
    return ended[0][1]


def test_a_worker_that_dies_in_the_middle_of_a_large_result():
    def die_while_sending(on_day, _):
        from multiprocessing.connection import Connection

        def send_half(self, data, send=Connection._send):
            send(self, data[:500_000])
            if len(data) > 500_000:
                os.kill(os.getpid(), signal.SIGKILL)

        Connection._send = send_half
        return bytes(1_000_000)

    with LocalPool(1) as pool, pytest.raises(Outage, match=r"died \(SIGKILL\), perhaps for lack of memory"):
        outcome(pool, die_while_sending)


def test_a_worker_that_dies_while_its_child_keeps_the_pipe_open(tmp_path):
    done = tmp_path / "done"

    def leave_a_child(on_day, _):
        if not os.fork():
            while not done.exists():
                time.sleep(0.02)
        os._exit(7)

    try:
        with LocalPool(1) as pool, pytest.raises(Outage, match=r"died \(exit status 7\)$"):
            outcome(pool, leave_a_child)
    finally:
        done.touch()


def test_a_worker_has_one_thread_and_ignores_ctrl_c(monkeypatch):
    def look(on_day, _):
        from threadpoolctl import threadpool_info

        return {each["num_threads"] for each in threadpool_info()}

    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    with LocalPool(1) as pool:
        [process] = pool._processes.values()
        os.kill(process.pid, signal.SIGINT)  # It is still starting.
        assert outcome(pool, look) == {1}


def test_no_file_of_the_current_folder_is_run(call):
    Path("random.py").write_text("open('sprung', 'w')")
    code = """
from simulator.execution.local import LocalPool
from simulator.execution.orders import order_for
with LocalPool(1) as pool:
    pool.submit(0, order_for(lambda on_day, word: print(word), "done"))
    while not pool.finished():
        pass
"""
    output = subprocess.check_output(
        [sys.executable, "-P", "-c", code], env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert (output, Path("sprung").exists()) == (b"done\n", False)
