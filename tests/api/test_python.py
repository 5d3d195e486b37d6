import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from runs import ROOT, SMALL_WORLD, STALLING, assert_same_numbers
from script_components import SCRIPT_COMPONENTS, SCRIPT_STUDY

import simulator
from simulator.results.unfinished import Unfinished
from simulator.runs import plan

ARM = "../<b>新</b>"
STUDY = {
    "title": "<script>alert(1)</script>",
    "days": 3,
    "replicates": 2,
    "measure": ["item_days"],
    "world": SMALL_WORLD,
    "arms": {"a": {}, "twin": {}, ARM: {"system.slate_size": 4}},
    "claims": [{"say": "Fewer clicks", "metric": "clicks", "arm": ARM, "expect": "lower"}],
}


@pytest.fixture(scope="module")
def result():
    return simulator.run(STUDY, jobs=1, export_logs=True)


def test_a_saved_run_loads_as_it_was_whatever_was_done_to_its_tables(call, no_charts):
    edited, kept = (simulator.run(STUDY, jobs=1, export_logs=True) for _ in range(2))
    assert not list(Path().iterdir())
    edited.metrics["value"] = 0.0
    assert edited.save("saved") == Path("saved/report.html")
    loaded = simulator.load("saved")
    assert_same_numbers(loaded, kept)
    pd.testing.assert_frame_equal(loaded.claims, kept.claims)
    pd.testing.assert_frame_equal(loaded.summary, kept.summary)
    with pytest.raises(simulator.InputError, match="never overwrites"):
        kept.save("saved")


def test_a_notebook_gets_text_as_text_and_figures_as_pictures(result):
    html = result._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html and "<b>新" not in html
    assert "Fewer clicks" in html and "data:image/png;base64,iVBOR" in html
    figure = result.figures["lorenz"]
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(KeyError, match="did you mean 'lorenz'"):
        result.figures["lorentz"]


def test_logs_add_up_to_the_metrics_in_one_call_of_pandas_or_duckdb(result):
    folder = result.log_file().parent
    measured = (
        result.metrics.query("metric == 'clicks' and segment == 'all'").groupby(["arm", "replicate"]).value
    )
    by_pandas = pd.read_parquet(folder).groupby(["arm", "replicate"], observed=True).click.sum()
    query = f"select arm, replicate, sum(click) from '{folder}/*.parquet' group by all"
    by_duckdb = {(arm, replicate): clicks for arm, replicate, clicks in duckdb.sql(query).fetchall()}
    assert by_pandas.to_dict() == by_duckdb == measured.sum().to_dict()
    assert all(re.fullmatch(r"arm_\d+_replicate_\d+\.parquet", path.name) for path in folder.iterdir())

    one = pd.read_parquet(result.log_file(ARM, 1))
    assert (set(one.arm), set(one.replicate), one.position.max()) == ({ARM}, {1}, 4)
    assert len(one) == len(result.logs("truth_impressions", ARM, 1))
    assert not {"quality", "click_chance"} & set(one.columns)


def test_a_jobs_log_is_on_disk_before_the_next_job_runs(call, no_charts):
    seen = set()

    def look(done, total):
        seen.add((Unfinished(Path("run")).count(), len(list(Path("run/logs/impressions").glob("*")))))

    simulator.run(STUDY, {"arms.twin": None}, out="run", jobs=1, export_logs=True, on_progress=look)
    assert seen == {(0, 0), (1, 1), (2, 2), (3, 3)}
    assert pd.read_csv("run/logs/files.csv").iloc[-1].tolist() == [ARM, 1, "arm_001_replicate_001.parquet"]


def test_logs_count_in_the_limits(call, monkeypatch):
    with pytest.raises(simulator.InputError, match="log of impressions would have"):
        simulator.run(STUDY, {"world.users.count": 10**6, "days": 300}, export_logs=True)
    monkeypatch.setattr(plan, "DISK_BYTES_PER_IMPRESSION", 10**15)
    with pytest.raises(simulator.InputError, match="GB free"):
        simulator.run(STUDY, export_logs=True, out="run", jobs=1)
    assert not list(Path().iterdir())


def test_changes_take_pythons_own_values():
    changes = {"title": "a: b", "days": np.int64(1), "sweep.system.slate_size": range(2, 4), "claims": None}
    study = simulator.run(STUDY, changes | {"world.churn.base": 1e-5, "replicates": 1}, jobs=1).study
    assert (study.title, study.days, study.sweep) == ("a: b", 1, {"system.slate_size": [2, 3]})
    assert study.world["churn"]["base"] == 1e-5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give a scenario"),
        ({"scenario": STUDY, "changes": {"dayz": 1}}, "did you mean 'days'"),
        ({"scenario": STUDY, "changes": ["days=1"]}, "as a dict"),
        ({"scenario": STUDY, "changes": {"system.rank": object()}}, "not plain data"),
        ({"scenario": STUDY, "jobs": 0}, "1 or more"),
        ({"resume": "absent"}, "no run to resume"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(simulator.InputError, match=message):
        simulator.run(**arguments)


def run_script(folder, text):
    (folder / "script.py").write_text(text, encoding="utf-8")
    command, environment = [sys.executable, folder / "script.py"], os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_a_script_needs_no_guard_and_its_components_use_every_core(tmp_path):
    script = f"""from __future__ import annotations
{SCRIPT_COMPONENTS}
import simulator
one, two = (simulator.run({SCRIPT_STUDY!r}, jobs=jobs) for jobs in (1, 2))
print(two._run.manifest["workers"], one.metrics.equals(two.metrics), "even_share" in set(two.metrics.metric))
"""
    done = run_script(tmp_path, script)
    assert (done.stdout, done.stderr) == ("2 True True\n", "")


def test_a_component_that_cannot_be_sent_runs_in_its_own_process(tmp_path):
    locking = STALLING.replace("return ranked", "return LOCK and ranked")
    script = f"""{locking}
import simulator, threading
LOCK = threading.Lock()
study = {STUDY!r}
print(simulator.run(study, {{"system.rerank.use": "stalling"}}, jobs=2).study.days)
simulator.run(study, {{"system.rerank.use": "stalling"}}, cluster="unused")
"""
    done = run_script(tmp_path, script)
    culprit = "re-ranker 'stalling' (cannot pickle '_thread.lock' object) cannot be sent"
    assert done.stdout == "3\n"
    assert f"{culprit} to workers" in done.stderr
    assert f"{culprit} to a cluster" in done.stderr


def test_a_run_may_start_in_a_thread_or_a_daemon(monkeypatch):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(simulator.run, STUDY, jobs=2).result()._run.manifest["workers"] == 2
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert simulator.run(STUDY, jobs=2)._run.manifest["workers"] == 1
