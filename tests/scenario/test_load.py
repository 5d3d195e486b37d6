import pytest

from simulator.core.errors import InputError
from simulator.scenario.load import load_scenario
from simulator.scenario.shipped import shipped_scenarios
from simulator.scenario.stored import write_study


@pytest.fixture
def load(tmp_path):
    def load_text(text, *overrides, **options):
        (tmp_path / "s.yaml").write_text(f"title: t\n{text}", encoding="utf-8")
        return load_scenario(tmp_path / "s.yaml", overrides, **options)

    return load_text


def first(scenario, arm="base"):
    return scenario.job(arm, 0).timeline[0]


def as_text(scenario):
    return {
        arm: [(day, setup.model_dump_json()) for day, setup in timeline.items()]
        for arm, timeline in scenario.timelines.items()
    }


def test_a_title_is_a_whole_study():
    scenario = load_scenario({"title": "t"})
    assert list(scenario.jobs) == [("base", replicate) for replicate in range(6)]
    assert scenario.study.system["rerank"]["use"] == "dpp"
    assert scenario.study.world["churn"]["enabled"] is True


def test_only_the_files_own_channels_replace_the_defaults(load):
    scenario = load(
        "system.recall.channels: {z: {use: hot}, y: {use: i2i}}\n"
        "arms: {a: {}, b: {system.recall.channels: {x: {use: hot}, z: null}}}",
        "system.recall.channels.w.use=hot",
    )
    assert list(first(scenario, "a").system.recall.channels) == ["z", "y", "w"]
    assert list(first(scenario, "b").system.recall.channels) == ["y", "w", "x"]


def test_null_removes(load):
    scenario = load(
        "system: {slate_size: 5, prerank: null}\nsegments: {s: {}}\n"
        "arms: {a: , b: {system.slate_size: null}, c: {}}",
        *("arms.c=null", "arms.b.system.rerank=null", "segments.s=null"),
    )
    a, b = first(scenario, "a").system, first(scenario, "b").system
    assert (list(scenario.study.arms), scenario.study.segments) == (["a", "b"], {})
    assert (a.slate_size, a.prerank, a.rerank.use) == (5, None, "dpp")
    assert (b.slate_size, b.prerank, b.rerank) == (10, None, None)


@pytest.mark.parametrize("prefix", ["", "world."])
def test_overrides_follow_the_world_file_which_follows_the_scenario(load, tmp_path, prefix):
    (tmp_path / "w.yaml").write_text(f"{prefix}users.count: 2\n{prefix}items.count: 2")
    text = "world: {users.count: 1, items.count: 1, topics.count: 1}"
    world = first(load(text, "world.items.count=3", world_file=tmp_path / "w.yaml")).world
    assert (world.topics.count, world.users.count, world.items.count) == (1, 2, 3)


def test_like_chains_and_timelines_merge_by_day(load):
    scenario = load("""arms:
  c: {like: b, timeline: {9: null, 5: {system.hide_clicked_days: 1}}}
  a: {timeline: {9: {system.slate_size: 9}, 5: {system.slate_size: 5}}}
  b: {like: a, world.churn.enabled: false}
""")
    timeline = scenario.timelines["c"]
    assert list(timeline) == [0, 5]
    assert (timeline[5].system.slate_size, timeline[5].system.hide_clicked_days) == (5, 1)
    assert not timeline[5].world.churn.enabled
    assert list(scenario.timelines["b"]) == [0, 5, 9]


def test_scale_and_quick(load):
    text = "world: {users.count: 1000, items.count: 1}\narms: {a: {}, b: {world.users.count: 3000}}"
    assert first(load(text, "scale=0.5"), "b").world.users.count == 1500
    quick = load(text, quick=True)
    assert [first(quick, arm).world.users.count for arm in "ab"] == [100, 300]
    assert (quick.study.replicates, quick.study.days, first(quick, "a").world.items.count) == (2, 30, 1)
    assert first(load("world.users.count: 50", quick=True)).world.users.count == 50


@pytest.mark.parametrize("name", shipped_scenarios())
def test_shipped_scenarios_load_and_store(name, tmp_path):
    scenario = load_scenario(name, ["system.hide_clicked_days=7"], quick=True)
    write_study(scenario.study, tmp_path / "stored.yaml")
    again = load_scenario(tmp_path / "stored.yaml")
    assert again.study == scenario.study
    assert as_text(again) == as_text(scenario)


CLAIM = "arms: {a: {}, b: {system.recall.channels.hot: null}}\nsegments: {new: {items: {age_days: [0, 3]}}}\n"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"arm": "c"}, r"claims\[0\].arm: unknown arm 'c'"),
        ({"arm": "a"}, "with itself"),
        ({"metric": "clcks"}, "did you mean 'clicks'"),
        ({"metric": "channel_share.hot"}, "arm 'b' never has the channel 'hot'"),
        ({"metric": "regret", "segment": "new"}, "cannot be split by items"),
        ({"segment": "news"}, "did you mean 'new'"),
        ({"days": [0, 31]}, "after the run's 30 days"),
        ({"expect": "hihger"}, "did you mean 'higher'"),
        ({"expect": "same"}, "needs a margin"),
        ({"expect": "same", "within": "-2%"}, "margin of 0 or more"),
        ({"within": "2%"}, "not with 'higher'"),
    ],
)
def test_bad_claims(load, claim, message):
    claim = {"say": "s", "metric": "clicks", "arm": "b", "expect": "higher", **claim}
    with pytest.raises(InputError, match=f"line 4: .*{message}"):
        load(f"{CLAIM}claims: [{claim}]")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("world:\n  users:\n    cuont: 5", r"line 4: world.users.cuont: .*did you mean 'count'"),
        (
            "world:\n  users.count: 0",
            r"line 3: world.users.count: should be greater than or equal to 1, not 0",
        ),
        ("world.users: {count: 1,500}", r"line 2: world.users.500"),
        ("days: true", "line 2: days: needs a number"),
        ("system.rerank:\n  use: ddp", r"line 3: system.rerank.use: .*did you mean 'dpp'"),
        ("system.rernak: null", r"line 2: system.rernak: .*did you mean 'rerank'"),
        ("system: 5", "line 2: system: needs settings"),
        ("arms:\n  a:\n    system.rerank.thetta: 1", r"line 4: arms.a.system.rerank.thetta: .*'theta'"),
        ("arms:\n  a: {days: 5}", "line 3: arms.a.days: holds for the whole study"),
        ("arms:\n  a: {like: b}\n  b: {like: a}", "circle: a -> b -> a"),
        ("arms: {}", "line 2: arms: needs at least 1"),
        ("arms.a.timeline:\n  30: {system.slate_size: 1}", "line 3: .*outside the run"),
        ("arms.a.timeline:\n  1.5: {system.slate_size: 1}", "line 3: "),
        ("arms.a.timeline:\n  3: {system.slate_size: 0}", "line 3: arms.a.timeline.3.system.slate_size"),
        (
            "arms.a.timeline:\n  3:\n    world.users.count: 5",
            "line 4: .*users.count: cannot change after day 0",
        ),
        ("segments: {all: {}}", "line 2: segments.all"),
        ("scale: 1000", "line 2: scale: once scaled, world.items.count"),
        ("replicates: 1000\narms: {" + ", ".join(f"a{n}: {{}}" for n in range(11)) + "}", "limit of 10,000"),
    ],
)
def test_errors_point_at_the_cause(load, text, message):
    with pytest.raises(InputError, match=rf"s\.yaml, .*{message}"):
        load(text)


@pytest.mark.parametrize("override", ["days=0", "arms.bse=null", "world.users.count=many"])
def test_an_error_in_an_override_names_the_argument(load, override):
    with pytest.raises(InputError, match=f"argument '{override}'"):
        load("days: 5\nworld.users.count: 5", override)
