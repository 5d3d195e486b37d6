"""Learning tastes, from logs whose truth is known."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import simulator
from simulator.calibration.calibrate import calibrate
from simulator.calibration.co_clicks import co_clicks
from simulator.calibration.database import open_database
from simulator.calibration.reading.log import read_log
from simulator.calibration.reading.options import LogFile
from simulator.calibration.tastes.cells import pairs_in
from simulator.calibration.tastes.learning import learn_tastes
from simulator.calibration.tastes.peaks import log_odds
from simulator.calibration.world_file import write_world
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario
from simulator.sensitivity.ranges import choose_ranges

USERS, ITEMS, ATTENTION = 300, 120, np.array([1, 0.5, 0.25])


def truth(users=USERS):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(ITEMS, 2))
    return rng.normal(size=(users, 2)) @ vectors.T, rng.normal(size=ITEMS) * 0.7, vectors


def impressions(odds, shown=0.75):
    """The worse half of the items is always on top."""
    rng = np.random.default_rng(1)
    users, items = np.nonzero(rng.random(odds.shape) < shown)
    positions = np.where(odds.mean(axis=0)[items] < np.median(odds.mean(axis=0)), 0, 1 + users % 2)
    clicks = rng.random(len(users)) < ATTENTION[positions] * expit(odds[users, items] - 0.5)
    return pd.DataFrame({"user": users, "item": items, "position": positions, "click": clicks})


def learned(log, tmp_path, attention=ATTENTION):
    """The tastes, and the log's ids of their users and items. Nothing is held out."""
    log.to_csv(tmp_path / "log.csv", index=False)
    with open_database() as database:
        reading = read_log(database, LogFile(tmp_path / "log.csv"))
        tastes = learn_tastes(pairs_in(database, reading.roles, reading.counts, "false", attention))
    # Ids are hashed, so a row is known by how often it occurs with each other one.
    seen, ids = tastes.pairs.seen, []
    for noun, rows, other, others in (
        ("user", seen.users, "item", seen.items),
        ("item", seen.items, "user", seen.users),
    ):
        ours = np.bincount(rows, np.sqrt(np.bincount(others))[others])
        theirs = np.bincount(log[noun], np.sqrt(np.bincount(log[other]))[log[other]])
        ids.append(np.argsort(theirs)[np.argsort(np.argsort(ours))])
    return tastes, *ids


def predicted(tastes):
    shape = tastes.pairs.shape
    return log_odds(tastes.factors, tastes.peaks, *np.indices(shape, np.int32).reshape(2, -1)).reshape(shape)


def test_tastes_and_quality_are_learned_in_spite_of_position(tmp_path):
    taste, quality, _ = truth()
    tastes, users, items = learned(impressions(taste + quality), tmp_path)
    assert np.corrcoef(predicted(tastes).ravel(), (taste + quality)[np.ix_(users, items)].ravel())[0, 1] > 0.8
    assert np.corrcoef(tastes.factors.items.means[:, -1], quality[items])[0, 1] > 0.8
    assert tastes.spreads["known"] < tastes.spreads["taste"] == pytest.approx(taste.std(), rel=0.2)
    blind, _, items = learned(impressions(taste + quality), tmp_path, np.ones(3))
    assert np.corrcoef(blind.factors.items.means[:, -1], quality[items])[0, 1] < 0.5


def test_shuffled_clicks_show_no_tastes(tmp_path):
    taste, quality, _ = truth()
    log = impressions(taste + quality)
    shuffle = np.random.default_rng(0).permutation
    tastes, *_ = learned(
        log.assign(click=log.groupby(["item", "position"]).click.transform(shuffle)), tmp_path
    )
    assert tastes.factors.axes == 0 and tastes.settings()["attraction.match"] == 0


def test_interactions_alone_show_tastes(tmp_path):
    taste, quality, _ = truth()
    users, items = np.nonzero(np.random.default_rng(1).random(taste.shape) < expit(taste + quality - 2))
    tastes, users, items = learned(pd.DataFrame({"user": users, "item": items, "day": 0}), tmp_path)
    assert np.corrcoef(predicted(tastes).ravel(), (taste + quality)[np.ix_(users, items)].ravel())[0, 1] > 0.7


def test_a_second_peak_is_found_in_those_who_have_one(tmp_path):
    taste, quality, vectors = truth()
    rng = np.random.default_rng(2)
    taste[:15] = np.abs(1.5 * rng.choice([-1, 1], (15, 2)) @ vectors.T)
    users, items = np.nonzero(rng.random(taste.shape) < 0.8)
    ratings = (taste + quality)[users, items] + rng.normal(size=len(users))
    tastes, users, _ = learned(pd.DataFrame({"user": users, "item": items, "rating": ratings}), tmp_path)
    found = users[tastes.peaks.users]
    assert (found < 15).sum() >= 12 and (found >= 15).sum() <= 3
    assert len(pd.read_parquet(io.BytesIO(tastes.files(1.0)["users"]))) == USERS + len(found)


def test_co_clicks_are_the_variance_of_the_lift():
    rng = np.random.default_rng(0)
    # Each of two camps clicks its own half three times as often: the lift is 1.25 within and 0.75 across.
    for own, expected in ((0.3, {"co_clicks": pytest.approx(0.25**2, rel=0.15)}), (0.1, {})):
        chances = np.where((np.arange(4000)[:, None] + np.arange(100)) % 2, own, 0.1)
        users, items = np.nonzero(rng.random(chances.shape) < chances)
        with open_database() as database:
            database.connection.register("chosen_rows", pd.DataFrame({"user_id": users, "item_id": items}))
            assert co_clicks(database, "chosen_rows", frozenset(), 1) == expected


def world_from_ratings(ratings, folder):
    folder.mkdir()
    ratings.to_csv(folder / "ratings.csv")
    write_world(calibrate(LogFile(folder / "ratings.csv")), folder / "world.yaml")
    return folder / "world.yaml"


def wide_ratings():
    taste, quality, _ = truth()
    ratings = taste + quality + np.random.default_rng(1).normal(size=taste.shape)
    names = pd.Index([f"person-{n}" for n in range(USERS)], name="user_id")
    return pd.DataFrame(ratings, names, [f"film-{n}" for n in range(ITEMS)]).round(2)


def test_with_tastes_shuffled_the_gain_from_personal_taste_is_gone(tmp_path):
    def gain(world):
        ctrs = []
        for features in (["item"], ["item", "user", "history"]):
            channel = {"use": "two_tower" if len(features) > 1 else "hot", "quota": 10}
            system = {"recall.channels": {"one": channel}, "prerank": None, "rank": None, "rerank": None}
            study = {"title": "t", "days": 8, "system": system | {"slate_size": 3}}
            items = run_job(load_scenario(study, world_file=world).job("base", 0)).items
            ctrs.append(items["clicks"].sum() / items["exposures"].sum())
        return ctrs[1] / ctrs[0] - 1

    ratings = wide_ratings()
    assert gain(world_from_ratings(ratings, tmp_path / "real")) > 0.2
    assert (
        gain(world_from_ratings(ratings.apply(np.random.default_rng(0).permutation), tmp_path / "mixed"))
        < 0.03
    )


def test_wide_and_long_ratings_agree_and_no_id_is_written(tmp_path):
    wide = wide_ratings()
    long = wide.reset_index().melt("user_id", var_name="item_id", value_name="rating").set_index("user_id")
    worlds = [world_from_ratings(each, tmp_path / name) for name, each in (("wide", wide), ("long", long))]
    first, second = (load_scenario({"title": "t"}, world_file=each).base.world for each in worlds)
    assert first.users.count == second.users.count == USERS
    assert first.attraction.quality == pytest.approx(second.attraction.quality, rel=0.05)
    for part, word in (("users", "person"), ("items", "film")):
        assert word not in pd.read_parquet(worlds[1].with_name(f"world_{part}.parquet")).to_csv()
    assert "real person" in worlds[1].read_text(encoding="utf-8")


def test_the_fit_follows_the_world_into_the_report_and_sensitivity(tmp_path, no_charts):
    world = world_from_ratings(wide_ratings(), tmp_path / "fit")
    study = {"title": "t", "days": 2, "replicates": 2}
    scenario = load_scenario(study, world_file=world)
    [quality] = [each for each in scenario.study.fit.settings if each.key == "attraction.quality"]
    varied = {each.key: (each.low, each.high) for each in choose_ranges(scenario)[0]}
    assert varied["world.attraction.quality"] == quality.interval

    simulator.run(study, {"world.attraction.match": 1.5}, world=world, out=tmp_path / "run", jobs=1)
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert "fitted to ratings.csv" in page
    names = "quality", "match", "freshness"
    marks = {key: page.split(f"attraction.{key}<")[1].split("</dd>")[0] for key in names}
    assert "fitted" in marks["quality"] and "set by you" in marks["match"] and "default" in marks["freshness"]
