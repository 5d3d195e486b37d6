"""Honest mistakes in a scenario get no confident verdict, and their cause is named."""

import re

import pytest

import simulator
from simulator.core.errors import InputError
from simulator.scenario.load import load_scenario
from simulator.scenario.notices import told_ahead

SMALL = {"title": "t", "days": 3, "replicates": 2, "world.users.count": 40, "world.items.count": 100}
CLAIM = {"say": "s", "metric": "clicks_per_user", "arm": "b", "expect": "not_lower", "within": "1%"}
PIN = {"use": "pinned"}


def study(change, claim=(), **others):
    return SMALL | {"arms": {"a": {}, "b": change}, "claims": [CLAIM | dict(claim)]} | others


def judged(data):
    return simulator.run(data, jobs=1).claims.iloc[0]


def told(data):
    scenario = load_scenario(data)
    return " ".join(told_ahead(scenario.notices, len(scenario.timelines)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"system.placement.promo": PIN}, "`ads` and `promo` both ask for position 1"),
        ({"system.duplicates.similarity": 0.5}, "`system.duplicates.enabled` is false"),
        ({"world.reupload.authors": "90%"}, "`world.reupload.enabled` is false"),
        ({"world.creator_turnover.unpaid": 0.5}, "`world.creators.enabled` is false"),
        ({"world.topic_chasing.enabled": False}, "`world.creators.enabled` is false"),
        ({"timeline.1.world.commerce.base": -1}, "`world.commerce.enabled` is false"),
        ({"system.explore": {"use": "ucb", "enabled": False}}, "`system.explore.enabled` is false"),
        ({"system.recall.channels.x": {"use": "hot", "enabled": False}}, "channels.x.enabled` is false"),
        (
            {"system.recall.channels.x": {"use": "hot", "where": {"topics": [1], "not_topics": [1]}}},
            "leave no topic",
        ),
        ({"system.recall.channels.x": {"use": "hot", "where.tenure_days": [7, 99]}}, "for 7 days"),
        (
            {"system.placement.x": {"use": "pinned", "positions": [2], "where.age_days": [900, 999]}},
            "900 days old",
        ),
    ],
)
def test_a_change_that_does_nothing_is_pointed_out_ahead_and_gets_no_verdict(change, cause):
    data = study(change, **{"system.placement.ads": PIN | {"items": 90}})
    assert cause in told(data)
    claim = judged(data)
    assert claim.verdict == "inconclusive" and "ran identically" in claim.finding and cause in claim.finding


def test_settings_that_act_somewhere_are_not_pointed_out():
    floor = {"system.placement.floor": {"use": "exposure_floor", "exposures": 7, "enabled": False}}
    assert not told(study({"timeline.2.system.placement.floor.enabled": True}, **floor))
    assert not told(study({"system.rank": None, "world.churn.enabled": False}))
    assert "system.placement.floor.exposures" in told(study({"system.slate_size": 5}, **floor))


def test_validate_prints_it(call, tmp_path):
    (tmp_path / "s.yaml").write_text("title: t\nworld.reupload.authors: 90%")
    assert "`world.reupload.authors` can have no effect" in call("validate", "s.yaml")[1]


def test_arms_that_part_only_after_the_window_get_no_verdict_in_it():
    late = {"timeline.2.system.slate_size": 2}
    early = judged(study(late, {"days": [0, 2]}))
    assert early.verdict == "inconclusive" and "part on day 2" in early.finding
    assert judged(study(late, {"days": [0, 2], "expect": "identical", "within": None})).verdict == "holds"
    assert judged(study(late, {"expect": "identical", "within": None})).verdict == "fails"


def test_a_metric_that_a_real_change_leaves_alone_gets_its_verdict():
    assert judged(study({"system.slate_size": 2}, {"metric": "live_items"})).verdict == "holds"


@pytest.mark.parametrize(("change", "idle"), [({"system.duplicates.similarity": 0.5}, True), ({}, False)])
def test_a_test_of_a_change_that_does_nothing_gets_no_verdict_unless_it_is_meant_as_a_a(change, idle):
    claim = judged(
        study({"rollout": {"share": "50%", "change": change}}, {"versus": "holdout", "within": "90%"})
    )
    assert ("served alike: most likely, `system.duplicates.similarity`" in claim.finding) == idle
    assert ("No verdict" in claim.finding) == idle


@pytest.mark.parametrize(
    ("segment", "cause"),
    [
        ({"items.quality": [8, 10]}, "no item on days 0 to 2, because true quality is standard normal"),
        ({"items.reuploaded": True}, "`world.reupload.enabled` is false"),
        ({"users.tenure_days": [30, 60]}, "no user on days 0 to 2, because nobody has been there"),
    ],
)
@pytest.mark.parametrize("metric", ["clicks", "clicks_per_user", "ctr"])
def test_an_empty_segment_gets_no_verdict(segment, cause, metric):
    data = study({"system.slate_size": 2}, {"segment": "s", "metric": metric}, segments={"s": segment})
    assert "nothing can meet the segment `s`" in told(data)
    claim = judged(data)
    assert (
        claim.verdict == "inconclusive"
        and "the segment s is empty" in claim.finding
        and cause in claim.finding
    )


def test_a_segment_that_neither_arm_shows_gets_no_verdict():
    short = {
        "system.recall.channels.only": {"use": "hot", "where.format": "short"},
        "segments.s.items.format": "long",
    }
    claim = judged(study({"system.slate_size": 2}, {"segment": "s"}, **short))
    assert claim.verdict == "inconclusive" and "was shown in either arm" in claim.finding


def test_the_one_arm_that_has_no_data_is_named():
    nothing = {"system.recall.channels": dict.fromkeys(("two_tower", "i2i", "hot"))}
    assert "no data in b, where nothing was shown" in judged(study(nothing, {"metric": "ctr"})).finding


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"metric": "ctr", "within": 2}, "write 2%"),
        ({"metric": "exposure_gini", "expect": "same", "within": 1}, "cannot fail"),
        ({"metric": "quality_correlation", "expect": "not_higher", "within": 5}, "cannot fail"),
        ({"within": "100%"}, "cannot fall by more than 100%"),
    ],
)
def test_a_margin_that_cannot_fail_is_refused(claim, message):
    with pytest.raises(InputError, match=message):
        load_scenario(study({"system.slate_size": 2}, claim))


@pytest.mark.parametrize(
    "rank",
    [
        {"position.serve_at": 11},
        {"position": {"serve_at": 11, "treatment": "ipw"}},
        {"use": "trees", "serve_at": 11},
        {"use": "personalised", "base": {"use": "logistic", "position.serve_at": 11}},
    ],
)
def test_a_serving_position_that_is_never_shown_is_refused(rank):
    with pytest.raises(InputError, match="no weight is learned for it; use 10 or less"):
        load_scenario(SMALL | {"system.rank": rank})
    assert load_scenario(SMALL | {"system.rank": rank, "system.slate_size": 11})


def test_a_curve_may_be_served_past_the_slate():
    assert load_scenario(SMALL | {"system.rank.position": {"serve_at": 11, "curve": "exponential"}})


def test_a_stored_run_with_such_settings_still_opens(tmp_path, no_charts):
    simulator.run(study({"system.slate_size": 2}, {"metric": "ctr"}), out=tmp_path, jobs=1)
    stored = tmp_path / "scenario.yaml"
    stored.write_text(
        stored.read_text().replace("within: 1%", "within: 2").replace("serve_at: 1", "serve_at: 40")
    )
    assert "cannot fail" in simulator.load(tmp_path).claims.finding[0]


@pytest.mark.parametrize(
    ("floor", "more", "sentence"),
    [
        (
            {"exposures": 10_000, "within_days": 7},
            {},
            r"not delivered in b: by day 2, .* had 0\.\d+% of their",
        ),
        (
            {"exposures": 10_000, "within_days": 7},
            {"timeline.2.system.placement.f": None},
            "not delivered in b: by day 1",
        ),
        ({"exposures": 10_000, "within_days": 2}, {}, "fell short in b"),
        ({"exposures": 3, "within_days": 7}, {}, None),
    ],
)
def test_a_floor_that_was_not_delivered_is_told_of(floor, more, sentence):
    text = repr(
        simulator.run(study({"system.placement.f": {"use": "exposure_floor", **floor}, **more}), jobs=1)
    )
    assert re.search(sentence, text) if sentence else "floor" not in text


def test_a_bestseller_model_outlives_the_last_item():
    dying = {"creator_turnover": {"base": 1, "daily_joiners": 0}, "turnover.life_days": 1}
    world = {"commerce.enabled": True, "creators.enabled": True, **dying}
    table = simulator.run(SMALL | {"world": world, "system.rank.use": "bestseller"}, jobs=1).metrics
    assert table.query("metric == 'live_items' and day == 2").value.tolist() == [0, 0]
