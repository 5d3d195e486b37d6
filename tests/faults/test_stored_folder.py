"""`format_1` is a run folder that an earlier funnelsim wrote. Never write it again: it pins the format."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario

STORED = Path(__file__).with_name("format_1")


@pytest.fixture
def copy(call):
    return shutil.copytree(STORED, Path("run"))


def test_it_opens_with_the_findings_that_it_had():
    result = simulator.load(STORED)
    columns = ["verdict", "value", "baseline", "difference_low", "difference_high"]
    pd.testing.assert_frame_equal(result.claims[columns], pd.read_csv(STORED / "claims.csv")[columns])
    assert {"treated", "holdout"} <= set(result.metrics.segment)
    assert set(result.metrics["system.slate_size"]) == {2, 4}


def test_it_gives_a_report(call, copy):
    assert call("report", copy, "--jobs", "1")[0] == 0
    assert "The treated click as much" in (copy / "report.html").read_text(encoding="utf-8")


def test_its_scenario_still_loads_with_the_same_cells():
    cells = json.loads((STORED / "manifest.json").read_text())["cells"]
    assert [vars(cell) for cell in load_scenario(STORED / "scenario.yaml").cells] == cells


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", b'"format_version": 1', b'"format_version": 2', "upgrade funnelsim"),
        ("manifest.json", b'"format_version": 1', b'"format_version": "1"', "manifest.json is damaged"),
        ("manifest.json", b'"arm": "test"', b'"arm": "gone"', "manifest.json is damaged"),
        ("manifest.json", b'"system.slate_size": 2', b'"other": 2', "manifest.json is damaged"),
        ("scenario.yaml", b"replicates: 2", b"replicates: 3", "differ in their replicates"),
        ("scenario.yaml", b"arm: test", b"arm: gone", "no cell of 'gone'"),
        ("metrics.parquet", b"PAR1", b"", "metrics.parquet is damaged"),
    ],
)
@pytest.mark.parametrize("command", ["report", "--resume"])
def test_damage_is_named(call, copy, command, name, old, new, message):
    (copy / name).write_bytes((copy / name).read_bytes().replace(old, new))
    status, output = call(command, copy, "--jobs", "1")
    assert (status, message in output) == (2, True), output


def test_links_in_a_folder_are_not_written_through(call, copy, no_charts):
    Path("mine").mkdir()
    Path("mine/photo.png").write_text("mine")
    (copy / "figures").symlink_to("../mine")
    for name in ("report.html", ".report.html.draft"):
        (copy / name).symlink_to("../mine/photo.png")
    assert call("report", copy, "--jobs", "1")[0] == 0
    assert Path("mine/photo.png").read_text() == "mine"


def test_a_world_file_of_the_first_release_keeps_its_ctr():
    """That release's `calibrate` wrote the file, and its engine gave these two replicates a CTR of 9.57%."""
    scenario = load_scenario({"title": "t", "days": 5}, world_file=STORED.with_name("format_1_world.yaml"))
    runs = pd.concat(pd.DataFrame(run_job(scenario.job("base", replicate)).items) for replicate in range(2))
    assert runs["clicks"].sum() / runs["exposures"].sum() == pytest.approx(0.0957, rel=0.03)
