import pytest

from simulator.core.errors import InputError
from simulator.scenario.load import load_scenario

SMALL = {"system.slate_size": 5}


def load(arm, **more):
    return load_scenario({"title": "t", "days": 30, "arms": {"a": arm, **more.pop("arms", {})}, **more})


def entered(test, day=1):
    return {"timeline": {day: {"tests": {"t": test}}}}


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        (entered({"ship_if": [{"metric": "enjoyment_per_user"}]}), "cannot read enjoyment_per_user"),
        (entered({"ship_if": [{"metric": "ctrr"}]}), "did you mean 'ctr'"),
        (entered({"guardrails": [{"metric": "like_rate"}]}), "world.enjoyment.enabled"),
        (entered({"guardrails": [{"expect": "not_lower"}]}), "needs a margin"),
        (entered({"share": 1}), "nobody on one side"),
        (entered({"share": 0.95, "holdback": {"days": 2}}), "from the holdout"),
        (entered({}, day=23), "decided on day 30"),
        (entered({"change": {"world.churn.base": 1}}), "only `system` can change"),
        (entered({"change": {"system.slate_sise": 1}}), r"tests.t.change.system.slate_sise.*did you mean"),
        (entered({}) | {"rollout": {"share": 0.5}}, "but not both"),
        ({"timeline": {1: {"tests": [{}]}}}, "needs tests by name"),
        ({"timeline": {1: {"tests": {"t": {}}}, 2: {"tests": {"t": {}}}}}, "day 1 has a test of this name"),
        ({"timeline": {1: {"tests": {"t": {"change": SMALL}}}, 20: SMALL}}, "may have shipped"),
        ({"timeline": {1: {"tests": {str(name): {"days": 1} for name in range(7)}}}}, "can have 6 tests"),
        (
            {
                "timeline.1.tests": {
                    "x": {"change.system.rank": None},
                    "y": {"change.system.objective.use": "weighted_sum"},
                }
            },
            "together with the change of 'x'",
        ),
        ({"incidents.x": {"start": 30, "days": 1}}, "outside the run"),
        ({"incidents.x": {"start": 3}}, "needs its length"),
        ({"incidents.x": {"start": 3, "hours": 2, "change": SMALL}}, "raise `world.ticks_per_day`"),
        (
            {"incidents.x": {"start": 3, "days": 1, "change.system.bad_models": ["hot"]}},
            "unknown trained stage 'hot'",
        ),
        ({"tests": {"t": {}}}, "belongs in an arm's timeline"),
        ({"incidents": {"start": 1, "days": 1}}, "each needs a name"),
        ({"incidents.x": {"start": 1, "days": 1}}, "needs `change`"),
        (entered({"guardrails": [{"expect": "not_lower", "within": 5}]}), "write 5%"),
        ({"system.training": {"every_hours": 6, "every_days": 9}}, "does not go with `every_hours`"),
        ({"system.training.every_days": 0.5}, "every_hours: 12"),
        ({"system.logs.lost.signal": "sale"}, "world.commerce.enabled"),
        ({"system.training.every_hours": 1}, "a tick lasts 6"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(arm, cause):
    with pytest.raises(InputError, match=cause):
        load(arm)


def test_an_arm_with_incidents_gets_one_without_unless_there_is_one():
    struck = {"incidents.x": {"start": 1, "days": 1, "change": SMALL}}
    assert load(struck).unharmed == {"a": "a_unharmed"}
    assert [*load(struck, arms={"b": {}}).timelines] == ["a", "b"]


def test_tests_merge_by_name_under_like():
    arms = {
        "b": {"like": "a", "timeline.1.tests": {"t.days": 3, "u": {}}},
        "c": {"like": "b", "timeline.1.tests.t": None},
    }
    scenario = load(entered({"change": SMALL}), arms=arms)
    found = {arm: [(test.name, test.settings.days) for test in scenario.job(arm, 0).tests] for arm in "abc"}
    assert found == {"a": [("t", 7)], "b": [("t", 3), ("u", 7)], "c": [("u", 7)]}
