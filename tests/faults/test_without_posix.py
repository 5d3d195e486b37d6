"""This is not Windows: it shows only that funnelsim's own code does without what is hidden from it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from runs import ROOT, SMALL_WORLD

import simulator

STUDY = {"title": "新 − é", "days": 2, "replicates": 2, "world": SMALL_WORLD}
DYING = '''
import os
from simulator.plugins import Reranker, component

@component("dying")
class Dying(Reranker):
    """Where DIE is set, it ends its process."""

    def rerank(self, ranked, pinned, batch):
        if "DIE" in os.environ:
            os._exit(3)
        return ranked.items[:, : batch.slate_size]
'''
IMPORT_ALL = """
import importlib, pkgutil, simulator
for module in pkgutil.walk_packages(simulator.__path__, "simulator."):
    importlib.import_module(module.name)
print(hasattr(simulator.execution.local.os, "sysconf"))
"""


def python(*words, **variables):
    """Text is ASCII unless a file's encoding is named."""
    environment = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("without_posix")), str(ROOT)]),
        **{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONWARNDEFAULTENCODING": "1"},
    }
    done = subprocess.run(
        [sys.executable, *words], env=os.environ | environment | variables, capture_output=True
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_every_module_imports():
    status, output, errors = python("-c", IMPORT_ALL)
    assert (status, output) == (0, "False\n"), errors


def test_a_run_loses_a_worker_and_is_resumed_to_its_report(call):
    Path("study.yaml").write_text(json.dumps(STUDY | {"system.rerank.use": "dying"}))
    Path("dying.py").write_text(DYING)
    command = ROOT / "run_sim.py", "--plugin", "dying.py", "--jobs", "2"
    status, _, errors = python(*command, "study.yaml", "--export-logs", "--out", "run", DIE="1")
    assert (status, "a worker process died (exit status 3)" in errors) == (1, True), errors
    status, _, errors = python(*command, "--resume", "run")
    assert status == 0, errors
    assert STUDY["title"] in Path("run/report.html").read_text(encoding="utf-8")
    assert simulator.load("run").metrics.equals(
        simulator.run("study.yaml", plugins="dying.py", jobs=1).metrics
    )
