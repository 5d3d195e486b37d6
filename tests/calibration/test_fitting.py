"""Whole fits, on logs from small worlds whose truth is known."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.recovery import Case, recover
from simulator.calibration.policies import RANDOM
from simulator.cli.main import main
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario


def calibrate(*words):
    with pytest.raises(SystemExit) as stopped:
        main(["calibrate", *map(str, words)])
    return stopped.value.code


def test_a_known_world_is_recovered_though_its_logged_curve_is_far_too_steep(tmp_path):
    world = {"users.count": 1100, "items.count": 500, "clicks.decay": 0.88, "attraction.quality": 0.9}
    known = {"title": "Known", "days": 5, "seed": 21, "world": world}
    calibration, errors = recover(Case(known, named=True), tmp_path, with_tastes=False)
    logged = calibration.real.curves["ctr"]
    assert logged[-1] / logged[0] < 0.7 * 0.88**9
    # With 120,000 rows, these two are twice as noisy as on the logs of `benchmarks/recovery.py`.
    assert abs(errors["ctr"]) < 0.10
    assert abs(errors["attention"]) < 0.20
    assert abs(errors["quality"]) < 0.20


def test_a_thin_random_log_gets_no_curve_and_a_world_that_lasts(tmp_path, capsys):
    rng, name = np.random.default_rng(0), "<b>\nworld: $x$.csv"
    log = {"item": rng.integers(80, size=9000), "rank": np.arange(9000) % 3, "day": np.arange(9000) // 3000}
    pd.DataFrame(log | {"clicked": rng.random(9000) < 0.005}).to_csv(tmp_path / name)
    assert calibrate(tmp_path / name, "--out", tmp_path / "new" / "world.yaml") == 0
    printed, page = capsys.readouterr().out, (tmp_path / "new" / "world.html").read_text(encoding="utf-8")
    assert "too few clicks for a position curve" in printed and RANDOM in printed
    assert "too few clicks for a position curve" in page and "<b>" not in page

    study = {"title": "Later", "days": 20, "system.slate_size": 3}
    fitted, default = load_scenario(study, world_file=tmp_path / "new" / "world.yaml"), load_scenario(study)
    assert fitted.base.world.clicks == default.base.world.clicks
    assert fitted.base.world.attraction.quality == default.base.world.attraction.quality
    assert fitted.base.world.attraction.base < -6.5
    metrics = run_job(fitted.job("base", 0)).metrics
    active = metrics["value"][metrics["metric"] == "active_users"]
    assert active[-1] > 0.9 * active[0]


def test_interactions_fix_activity_and_leave_clicks_alone(tmp_path):
    world = {"users": {"count": 500, "activity_spread": 1.5}, "visits.per_day": 0.8, "items.count": 300}
    known = load_scenario({"title": "Known", "days": 5, "world": world, "warmup.days": 2}, export_logs=True)
    log = pd.DataFrame(run_job(known.job("base", 0)).logs["impressions"])
    log.query("click == 1")[["user_id", "item_id", "timestamp"]].to_csv(tmp_path / "log.csv")
    (tmp_path / "ours.yaml").write_text("title: Ours\nwarmup: {days: 2}\n")
    words = tmp_path / "log.csv", "--policy", tmp_path / "ours.yaml", "--out", tmp_path / "world.yaml"
    assert calibrate(*words, "--no-tastes") == 0
    fitted = load_scenario({"title": "Later"}, world_file=tmp_path / "world.yaml").base.world
    assert fitted.attraction == known.base.world.attraction and fitted.clicks == known.base.world.clicks
    assert fitted.users.activity_spread > 1.1
    assert "popularity is not quality" in (tmp_path / "world.yaml").read_text(encoding="utf-8")


def test_users_who_binge_and_seldom_return_do_not_visit_daily(tmp_path):
    rng = np.random.default_rng(0)
    user, day = (np.repeat(each, 3) for each in np.nonzero(rng.random((600, 10)) < 0.07))
    log = {"user": user, "item": rng.integers(200, size=len(user)), "day": day}
    pd.DataFrame(log).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "ours.yaml").write_text("title: Ours\nwarmup: {days: 1}\n")
    words = tmp_path / "log.csv", "--policy", tmp_path / "ours.yaml", "--out", tmp_path / "world.yaml"
    assert calibrate(*words) == 0
    fitted = load_scenario({"title": "Later"}, world_file=tmp_path / "world.yaml").base.world
    assert 0.05 < fitted.visits.per_day < 0.13
    assert fitted.users.count == pytest.approx(600, rel=0.35)


def test_a_feed_without_positions_fits_all_but_the_curve(tmp_path, capsys):
    rng, request = np.random.default_rng(0), np.arange(4000) // 4
    log = {"request": request, "user": request % 70, "item": rng.integers(10**6, size=1000)[request] % 20}
    log["item"] = log["item"] + 20 * (np.arange(4000) % 4)
    pd.DataFrame(log | {"click": rng.random(4000) < 0.2}).to_csv(tmp_path / "log.csv", index=False)
    assert calibrate(tmp_path / "log.csv", "--out", tmp_path / "world.yaml") == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Read 4,000 impressions") and "system.slate_size=4" in printed
    assert "clicks: the log has no positions" in printed
    real, simulated = re.search(r"CTR: (.+)% against (.+)%", printed).groups()
    assert float(simulated) == pytest.approx(float(real), rel=0.15)


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("log.csv", "already exists"),
        ("kept.yaml", "would overwrite"),
        ("page.html", "names the world file"),
        ("log.csv/world.yaml", "not a folder"),
        ("world.yaml", "only 2 rows"),
    ],
)
def test_a_refusal_changes_no_file(tmp_path, capsys, out, message):
    files = {"log.csv": "item,position,click\na,1,1\nb,1,0\n", "kept.html": "mine"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert calibrate(tmp_path / "log.csv", "--out", tmp_path / out) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_without_duckdb_the_install_command_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("simulator.cli.calibrating.find_spec", lambda name: None)
    assert calibrate("log.csv", "--out", tmp_path / "world.yaml") == 2
    assert "pip install duckdb" in capsys.readouterr().err
