"""A reduced run is still the study that was asked for, and says what it is."""

import pandas as pd
import pytest
from worlds import rate

import simulator
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario

BIG = {"title": "t", "days": 2, "world.users.count": 3000, "world.items.count": 1000}
REAL = {"daily_users": 2e7, "impressions_per_day": 1e9, "live_items": 1.5e7, "new_items_per_day": 5e5}


@pytest.mark.parametrize(
    ("overrides", "replicates", "users", "items"),
    [
        ([], 2, 300, 400),
        (["replicates=5"], 5, 300, 400),
        (["scale=0.5"], 2, 1500, 500),
        (["world.users.count=900"], 2, 900, 1000),
        (["arms.base.world.users.count=900"], 2, 900, 1000),
        (["world.items.count=5000"], 2, 300, 5000),
    ],
)
def test_quick_keeps_what_the_command_line_sets(overrides, replicates, users, items):
    scenario = load_scenario(BIG, [*overrides, "world.ticks_per_day=6"], quick=True)
    world = scenario.timelines["base"][0].world
    assert (scenario.study.replicates, world.users.count, world.items.count) == (replicates, users, items)
    assert world.ticks_per_day == 6


def test_quick_does_not_change_a_users_traffic():
    def requests_a_user(quick):
        table = pd.DataFrame(run_job(load_scenario(BIG, quick=quick).job("base", 0)).metrics)
        return rate(table, "requests") / rate(table, "active_users")

    assert requests_a_user(True) == pytest.approx(requests_a_user(False), rel=0.1)


def test_the_page_describes_the_world_that_ran(tmp_path, no_charts):
    study = {"title": "t", "days": 2, "world": {"users.count": 2000, "scale_from": REAL}}
    metrics = simulator.run(study, quick=True, out=tmp_path, jobs=1).metrics
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    head, items = page[page.index("<header>") : page.index("</header>")], rate(metrics, "live_items")
    assert f"300 users, {items:.0f} items" in head and "Quick run" in head
    stated = page.partition("Impressions per new item: 2,000 real, ")[2].partition(" simulated")[0]
    assert float(stated.replace(",", "")) == pytest.approx(rate(metrics, "exposures") * 30 / items, rel=0.2)
    assert ">2000<" not in page and ">300<" in page
    again = load_scenario(tmp_path / "scenario.yaml")
    assert again.timelines == load_scenario(study, quick=True).timelines and again.study.quick
    full = load_scenario(tmp_path / "scenario.yaml", ["scale=1"])
    assert not full.study.quick and "2,000 users" in full.ratios[0]


def test_a_small_study_is_marked_as_quick_too():
    assert "Quick run" in repr(simulator.run(BIG | {"world.users.count": 20}, quick=True, jobs=1))
