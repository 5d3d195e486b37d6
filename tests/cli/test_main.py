import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from simulator.cli.main import main
from simulator.reporting import page

TINY = """
title: "[bold]Tiny[/red] :smile:"
days: 3
replicates: 2
world: {users.count: 40, items.count: 80}
arms: {a: {}, "=b": {}}
claims:
  - {say: "[/x] nothing moves", metric: clicks, arm: "=b", expect: same, within: 1%}
"""
FAILING = "claims=[{say: more, metric: clicks, arm: '=b', expect: higher}]"


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("tiny.yaml").write_text(TINY)

    def call_main(*words):
        with pytest.raises(SystemExit) as stop:
            main(words)
        return stop.value.code, "".join(capsys.readouterr())

    return call_main


@pytest.fixture
def no_charts(monkeypatch):
    monkeypatch.setattr(page, "write_report", lambda run, folder: folder / "report.html")


def test_a_run_fills_its_folder(call, tmp_path):
    status, output = call("tiny.yaml", "--jobs", "1", "--check")
    (folder,) = Path("reports/tiny").iterdir()
    assert status == 0
    assert {path.name for path in folder.iterdir()} == {
        *("report.html", "figures", "metrics.parquet", "items.parquet"),
        *("summary.csv", "claims.csv", "scenario.yaml", "manifest.json"),
    }
    for text in ("[bold]Tiny[/red] :smile:", "[/x] nothing moves", "holds", str(folder / "report.html")):
        assert text in output
    assert pd.read_csv(folder / "claims.csv")[["verdict", "arm"]].to_numpy().tolist() == [["holds", "'=b"]]
    manifest = (folder / "manifest.json").read_text()
    assert json.loads(manifest)["format_version"] == 1
    assert str(tmp_path) not in manifest


def test_a_failed_claim_changes_the_status_only_under_check(call, no_charts):
    assert call("tiny.yaml", FAILING, "--jobs", "1")[0] == 0
    assert call("--check", "tiny.yaml", "--jobs", "1", FAILING)[0] == 3


def test_a_fault_in_the_report_loses_nothing(call, monkeypatch):
    def full_disk(run, folder):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(page, "write_report", full_disk)
    status, output = call("tiny.yaml", "--jobs", "1", "--out", "out")
    assert (status, "No space left" in output) == (1, True)
    assert Path("out/claims.csv").exists()

    monkeypatch.setattr(page, "write_report", lambda run, folder: folder / f"{len(run.study.arms)}.html")
    status, output = call("report", "out")
    assert (status, "out/2.html" in output) == (0, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["deploy_ordr"], "did you mean 'deploy_order'"),
        (["tiny.yaml", "dayz=3"], "did you mean 'days'"),
        (["tiny.yaml", "days"], "key.path=value"),
        (["tiny.yaml", "--jobs", "0"], "--jobs"),
        (["tiny.yaml", "--out", "."], "never overwrites"),
        (["tiny.yaml", "--out", "tiny.yaml/out"], "cannot use"),
        (["tiny.yaml", "--world", "absent.yaml"], "cannot read absent.yaml"),
        (["report", "."], "no manifest.json"),
        (["new", "tiny"], "already exists"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing(call, words, message):
    status, output = call(*words)
    assert status == 2
    assert message in output
    assert [path.name for path in Path().iterdir()] == ["tiny.yaml"]
    assert Path("tiny.yaml").read_text() == TINY


def test_the_starter_validates_and_runs(call, no_charts):
    assert call("new", "mine")[0] == 0
    assert "valid" in call("validate", "mine.yaml")[1]
    status, output = call("mine.yaml", "scale=0.05", "--quick", "--jobs", "1")
    assert (status, "Quick run: 2 replicates" in output) == (0, True)


def test_list_and_version(call):
    status, output = call("list")
    assert status == 0
    assert all(name in output for name in ("deploy_order", "two_tower", "dpp"))
    assert call("--version")[1].startswith("funnelsim 0.")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], "numpy"), (["validate", "deploy_order"], "pandas matplotlib scipy.special scipy.stats")],
)
def test_light_commands_stay_light(words, unwanted):
    command = [sys.executable, "-X", "importtime", "run_sim.py", *words]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=True)
    assert not set(unwanted.split()) & set(done.stderr.split())
