import pytest

from simulator.core.errors import InputError
from simulator.scenario.load import load_scenario

N = "system.placement.floor.exposures"
FLOORS = f"""title: t
system.placement.floor: {{use: exposure_floor, enabled: false}}
arms:
  none: {{}}
  floor: {{system.placement.floor.enabled: true}}
sweep:
  {N}: [10, 100, 1000]
"""
CLAIM = "claims:\n  - {say: s, expect: higher, arm: floor, "
AT = f"at: {{{N}: 10}}"


def load(**study):
    return load_scenario({"title": "t", **study})


@pytest.fixture
def load_floors(tmp_path):
    def load_text(more="", *overrides):
        (tmp_path / "s.yaml").write_text(FLOORS + more)
        return load_scenario(tmp_path / "s.yaml", overrides)

    return load_text


def test_settings_of_an_idle_component_make_no_universe(load_floors):
    scenario = load_floors()
    assert list(scenario.timelines) == ["none", *(f"floor, exposures {n}" for n in (10, 100, 1000))]
    assert len(scenario.cells) == 6
    assert scenario.timelines["floor, exposures 100"][0].system.placement["floor"].exposures == 100
    assert list(load_floors("", f"sweep.{N}=[1, 2]").timelines)[1:] == [
        "floor, exposures 1",
        "floor, exposures 2",
    ]


def test_a_disabled_component_that_learns_is_not_idle():
    channel = "system.recall.channels.two_tower"
    study = {channel: {"use": "two_tower", "enabled": False}, "sweep": {f"{channel}.quota": [5, 9]}}
    assert len(load(**study).timelines) == 2
    assert len(load(**study, **{f"{channel}.train_when_disabled": False}).timelines) == 1


def test_an_arm_keeps_what_it_sets_from_the_day_that_it_does():
    arms = {"a": {}, "own": {"system.slate_size": 7}, "late": {"timeline": {3: {"system.slate_size": 10}}}}
    timelines = load(arms=arms, sweep={"system.slate_size": [4, 5]}).timelines
    sizes = {
        name: {day: setup.system.slate_size for day, setup in own.items()} for name, own in timelines.items()
    }
    assert sizes == {
        "a, slate_size 4": {0: 4},
        "a, slate_size 5": {0: 5},
        "own": {0: 7},
        "late, slate_size 4": {0: 4, 3: 10},
        "late, slate_size 5": {0: 5, 3: 10},
    }


def test_a_key_skips_components_that_lack_it():
    channel = "system.recall.channels.x"
    sweep = {f"{channel}.use": ["random", "two_tower"], f"{channel}.train_when_disabled": [True, False]}
    study = {f"{channel}.use": "random", "sweep": sweep}
    arms = {"absent": {channel: None}, "x": {}}
    assert list(load(arms=arms, **study).timelines) == [
        "absent",
        "x, x.use random",
        "x, x.use two_tower, train_when_disabled true",
        "x, x.use two_tower, train_when_disabled false",
    ]


def test_a_claim_picks_doses_of_one_arm_in_either_spelling():
    share = "system.placement.random.share"
    claim = {"say": "s", "metric": "slate_diversity", "arm": "base", "expect": "higher"}
    scenario = load(
        system={"placement.random.use": "random_traffic"},
        sweep={share: [0, "5%"]},
        claims=[claim | {"at": {share: 0.05}, "versus_at": {share: "0%"}}],
        charts=[{"kind": "pair"}],
    )
    resolved = scenario.grid.resolve(scenario.study.claims[0])
    assert (resolved.arm, resolved.versus) == ("base, share 5%", "base, share 0")
    assert scenario.job(resolved.arm, 0).measure == ("diversity", "item_days")


def test_a_warm_up_is_the_base_with_only_the_arms_founding_keys():
    arm = {"world.users.count": 50, "world.churn.enabled": False, "system.slate_size": 3}
    scenario = load(warmup={"days": 4}, scale=0.5, arms={"a": {}, "b": arm})
    base, own = (scenario.job(name, 0).warmup for name in "ab")
    assert (own.days, own.setup.world.users.count, own.setup.world.churn.enabled) == (4, 25, True)
    assert own.setup.system == base.setup.system
    assert base.setup == scenario.timelines["a"][0]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("  system.slate_sise: [5]", r"line 8.*applies in no arm.*did you mean 'system.slate_size'"),
        ("  system.slate_size: [5, 0]", r"line 8.*slate_size: should be greater"),
        ("  system.slate_size: 5", r"line 8.*needs a list of values"),
        ("  system.slate_size: [[5]]", r"line 8.*needs a number"),
        ("  system.slate_size: [5, null]", r"line 8.*needs a number"),
        ("  system.slate_size: [5, 5]", r"line 8.*repeated"),
        ("  seed: [1, 2]", r"line 8.*only keys under"),
        (f"  world.users.count: {list(range(1, 101))}", "600 cells, over the limit of 500"),
        ("measure: [rankr]", r"line 8.*did you mean 'ranker'"),
        (CLAIM + "metric: ctr}", r"line 9.*'floor' is swept; pick its cell"),
        (CLAIM + f"metric: ctr, at: {{{N}: 11}}}}", r"line 9.*11 is not swept"),
        (CLAIM + f"metric: ctr, {AT}, versus_at: {{{N}: 100}}}}", "name an arm in `versus`"),
        (CLAIM + f"metric: ctr, {AT}, versus: floor}}", "with itself"),
        (CLAIM + f"metric: unpredictability, {AT}}}", "needs `same_world"),
        ("same_world: true\n" + CLAIM + f"metric: unpredictability, {AT}, days: [0, 2]}}", "takes no `days`"),
        ("charts: [{kind: dose, metrics: [ctrr]}]", r"line 8.*did you mean 'ctr'"),
        ("charts: [{kind: dose, metrics: [ctr], arms: [none]}]", "needs a swept key"),
        ("charts: [{kind: bars, metrics: [ctr], versus: flor}]", "did you mean 'floor'"),
        ("charts: [{kind: frontier}]", "needs `x`"),
        ("charts: [{kind: pair, metrics: [ctr]}]", "does not go with a pair chart"),
        ("charts: [{kind: pair, days: [0, 99]}]", "after the run's 30 days"),
    ],
)
def test_refusals(load_floors, more, message):
    with pytest.raises(InputError, match=message):
        load_floors(more)
