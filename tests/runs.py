"""What the tests of whole runs share."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from simulator.cli.main import main
from simulator.reporting import page

ROOT = Path(__file__).parents[1]
SMALL_WORLD = {"users.count": 40, "items.count": 80, "ticks_per_day": 1, "visits.max_per_day": 1}
STALLING = '''
import os, pathlib, time
from simulator.plugins import Reranker, component

@component("stalling")
class Stalling(Reranker):
    """Where STALL names a folder, it leaves its process id there and waits until the folder is gone."""

    def rerank(self, ranked, pinned, batch):
        folder = pathlib.Path(os.environ.get("STALL", "absent"))
        if batch.view.day == 1 and folder.is_dir():
            (folder / str(os.getpid())).touch()
            while folder.is_dir():
                time.sleep(0.02)
        return ranked.items[:, : batch.slate_size]
'''
STALLED_STUDY = {
    "title": "t",
    "days": 3,
    "replicates": 3,
    "warmup": {"days": 2},
    "measure": ["item_days", "impressions"],
    "world": SMALL_WORLD,
    "arms": {"a": {}, "twin": {}, "b": {"system.slate_size": 4}, "c": {"system.rerank": {"use": "stalling"}}},
}


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """The command line, in this process and in an empty folder. Gives the exit status and the output."""
    monkeypatch.chdir(tmp_path)

    def call_main(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return stop.value.code, "".join(capsys.readouterr())

    return call_main


@pytest.fixture
def no_charts(monkeypatch):
    monkeypatch.setattr(page, "charts_of", lambda run: [])


def assert_same_numbers(one, other):
    """Of two results that have logs and item days."""
    for table in ("metrics", "items", "item_days"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)
    for table in ("impressions", "truth_impressions", "truth_items"):
        assert len(one.logs(table))
        pd.testing.assert_frame_equal(one.logs(table), other.logs(table), check_exact=True)


def stalled(folder):
    return sorted(int(path.name) for path in folder.iterdir())


def is_alive(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


def follow_tutorial(name, folder):
    """Saves the page's files there, and runs its commands as written."""
    page = (ROOT / "docs" / "tutorials" / name).read_text(encoding="utf-8")
    for file, text in re.findall(r"Save this as `(.+?)`.*?```\w+\n(.*?)```", page, re.S):
        (folder / file).write_text(text, encoding="utf-8")
    programs = f'python() {{ "{sys.executable}" "$@"; }}; funnelsim() {{ python "{ROOT}/run_sim.py" "$@"; }}'
    script = "\n".join([programs, *re.findall(r"```sh\n(.*?)```", page, re.S)])
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
