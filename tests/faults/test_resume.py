import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from runs import ROOT, STALLED_STUDY, STALLING, assert_same_numbers, is_alive, stalled

import simulator
from simulator.execution.processor import Processor, own_processor
from simulator.plugins import loading
from simulator.runs import resume as resuming
from simulator.runs import simulate as runner

RUN = ("study.yaml", "--plugin", "stalling.py", "--out", "my run")
RESUME = ("--resume", "my run", "--plugin", "stalling.py", "--jobs", "1")
FOLDER = Path("my run")


@pytest.fixture(autouse=True)
def study(call, no_charts):
    Path("study.yaml").write_text(json.dumps(STALLED_STUDY))
    Path("stalling.py").write_text(STALLING)
    Path("stall").mkdir()


@pytest.fixture
def unbroken(cache=[]):  # noqa: B006
    if not cache:
        cache.append(simulator.run("study.yaml", plugins="stalling.py", jobs=1))
    return cache[0]


@pytest.fixture
def half_done():
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulator.run("study.yaml", plugins="stalling.py", out=FOLDER, jobs=1, on_progress=interrupt)


@contextmanager
def stalled_command(jobs):
    """Once every process that simulates stands still in the middle of a job."""
    with subprocess.Popen(
        [sys.executable, ROOT / "run_sim.py", *RUN, "--jobs", str(jobs)],
        env=os.environ | {"STALL": "stall"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    ) as command:
        try:
            while len(stalled(Path("stall"))) < jobs or len(list(FOLDER.glob("unfinished/job*"))) < 2 * jobs:
                assert command.poll() is None, command.stdout.read()
                time.sleep(0.05)
            yield command
        finally:
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGKILL)


def assert_resumes(call, unbroken, saved, words=RESUME):
    status, output = call(*words)
    assert status == 0, output
    assert json.loads((FOLDER / "manifest.json").read_text()).get("jobs_resumed", 0) == saved
    assert_same_numbers(simulator.load(FOLDER), unbroken)
    assert not [*FOLDER.rglob(".*"), *FOLDER.glob("unfinished")]


@pytest.mark.parametrize(
    ("stop", "jobs"), [(signal.SIGINT, 2), (signal.SIGTERM, 1)], ids=["Ctrl-C", "SIGTERM"]
)
def test_a_stopped_run_says_how_to_resume(call, unbroken, stop, jobs):
    with stalled_command(jobs) as command:
        os.killpg(command.pid, stop)  # A terminal signals the whole group.
        output, _ = command.communicate(timeout=60)
        assert not any(map(is_alive, stalled(Path("stall"))))
    assert (command.returncode, "Traceback" in output) == (128 + stop, False)
    advised = shlex.split(output.partition("To finish the run: funnelsim")[2])
    assert_resumes(call, unbroken, 2 * jobs, [*advised, "--jobs", "1"])


def test_a_run_holds_its_folder_until_it_is_killed_and_takes_its_workers_along(call, unbroken):
    with stalled_command(2) as command:
        for words in RESUME, (*RUN, "--jobs", "1"):
            status, output = call(*words)
            assert (status, "in use by another run" in output) == (2, True)
        command.kill()
        command.communicate(timeout=60)  # The pipe ends only once every worker that inherited it is gone.
    assert_resumes(call, unbroken, 4)


def test_a_dead_worker(call, unbroken, monkeypatch):
    def kill_one(done, total):
        if len(stalled(Path("stall"))) == 2:
            os.kill(stalled(Path("stall"))[0], signal.SIGKILL)

    with monkeypatch.context() as patch, pytest.raises(simulator.Fault, match=r"(?s)worker.*died.*--resume"):
        patch.setenv("STALL", "stall")
        simulator.run("study.yaml", plugins="stalling.py", out=FOLDER, jobs=2, on_progress=kill_one)
    assert not any(map(is_alive, stalled(Path("stall"))))
    assert_resumes(call, unbroken, 4)


def test_a_full_disk(call, unbroken, half_done):
    saved, before = len(list(FOLDER.glob("unfinished/job*"))), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))  # The system now cuts each write short.
    try:
        status, output = call(*RESUME)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert status == 1
    assert all(text in output for text in ("File too large", ".parquet", "--resume 'my run'"))
    assert_resumes(call, unbroken, saved)


def test_damaged_and_pickled_jobs_run_again(call, unbroken, half_done):
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    cut, pickled, *rest = sorted(FOLDER.glob("unfinished/job*"))
    cut.write_bytes(cut.read_bytes()[:-100])
    np.savez(pickled, **{"metrics.day": np.array([Trap()])})
    (FOLDER / "logs/impressions/arm_003_replicate_000.parquet").unlink()
    assert_resumes(call, unbroken, len(rest) - 1)
    assert not Path("sprung").exists()


def test_what_has_changed_is_named_and_nothing_is_lost(call, unbroken, half_done, monkeypatch):
    def refusal(*words):
        status, output = call(*words)
        assert status == 2
        return output

    assert "days was 3, and is now 4" in refusal("study.yaml", "days=4", *RESUME)
    assert "arms.b is gone" in refusal("study.yaml", "arms.b=null", *RESUME)
    Path("turned.yaml").write_text(
        json.dumps(STALLED_STUDY | {"arms": dict(reversed(STALLED_STUDY["arms"].items()))})
    )
    assert "the order of arms" in refusal("turned.yaml", *RESUME)
    assert "finish it with --resume" in refusal(*RUN, "--jobs", "1")
    assert "finish it with --resume" in refusal("report", FOLDER, "--jobs", "1")

    stored = (FOLDER / "scenario.yaml").read_text()
    (FOLDER / "scenario.yaml").write_text(stored.replace("seed: 1", "seed: 2"))
    assert "seed was 1" in refusal(*RESUME)
    (FOLDER / "scenario.yaml").write_text(stored)

    Path("stalling.py").write_text(STALLING.replace("0.02", "0.03"))
    assert "the source of re-ranker 'stalling' has changed" in refusal(*RESUME)
    Path("stalling.py").write_text(STALLING)

    with monkeypatch.context() as patch:
        later = resuming.software() | {"funnelsim": "9.0"}
        patch.setattr(resuming, "software", lambda: later)
        assert "and is now 9.0" in refusal(*RESUME)
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_LOADED", {})
        patch.delitem(simulator.core.registry.COMPONENTS["re-ranker"], "stalling")
        assert "file with --plugin" in refusal("--resume", FOLDER)
    assert_resumes(call, unbroken, len(list(FOLDER.glob("unfinished/job*"))), ("study.yaml", *RESUME))

    assert "already finished" in call("--resume", FOLDER)[1]
    assert "days was 3" in refusal("study.yaml", "days=4", *RESUME)


def test_another_instruction_set_is_refused_and_another_name_is_not(call, unbroken, half_done, monkeypatch):
    ours, saved = own_processor(), len(list(FOLDER.glob("unfinished/job*")))
    monkeypatch.setattr(runner, "own_processor", lambda: Processor("exotic", "other"))
    status, output = call(*RESUME)
    assert (status, f"ran on {ours}, and the rest would run on exotic (other)" in output) == (2, True)
    monkeypatch.setattr(runner, "own_processor", lambda: Processor("a later model", ours.instruction_set))
    assert_resumes(call, unbroken, saved)
    recorded = json.loads((FOLDER / "manifest.json").read_text())["processor"]
    assert recorded["instruction_set"] == ours.instruction_set


def test_resuming_an_absent_folder_does_not_make_it(call):
    status, output = call("study.yaml", *RESUME)
    assert (status, "is not a folder" in output, FOLDER.exists()) == (2, True, False)


def test_a_failing_plugin_crosses_from_a_worker_and_leaves_no_empty_run(call):
    Path("stalling.py").write_text(STALLING.replace("return ranked", "return 1 / 0 * ranked"))
    status, output = call(*RUN, "arms.a=null", "arms.twin=null", "arms.b=null", "--jobs", "2")
    assert (status, "Traceback" in output) == (1, False)
    assert "re-ranker 'stalling', on day 0: `rerank` raised ZeroDivisionError" in output
    assert not FOLDER.exists()
