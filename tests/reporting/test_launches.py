import pytest
from reporting.synthetic import make_run, paired_run

from simulator.reporting.launches import launch_views
from simulator.results.run import Launch


def test_the_same_channel_is_set_side_by_side_and_windows_stop_at_other_launches():
    groups = launch_views(paired_run())
    assert list(groups) == ["tower", "hot"]
    assert [(view.arm, view.before, view.after) for group in groups.values() for view in group] == [
        ("old", (2, 4), (4, 11)),
        ("new", (1, 8), (8, 12)),
        ("old", (0, 2), (2, 4)),
    ]


def test_its_numbers_are_the_tables():
    run = paired_run()

    def rate(metric, first, last, segment="all"):
        wanted = "arm == 'new' and metric == @metric and segment == @segment and @first <= day <= @last"
        sums = run.metrics.query(wanted).groupby("replicate")[["numerator", "denominator"]].sum()
        return pytest.approx((sums["numerator"] / sums["denominator"]).mean())

    view = launch_views(run)["tower"][1]
    assert view.share.mean == rate("channel_share.tower", 8, 11)
    assert view.ctr.mean == rate("channel_ctr.tower", 8, 11)
    assert view.clicks.baseline == rate("clicks_per_user", 1, 7)
    assert view.clicks.value == rate("clicks_per_user", 8, 11)
    assert view.retention["fans"].mean == rate("retention", 7, 7, "fans")


def test_a_launch_of_no_channel_is_named_by_its_changes():
    [view] = launch_views(make_run([Launch("base", 3, {"system.slate_size": 5}, [])]))["system.slate_size: 5"]
    assert (view.share, view.ctr) == (None, None)
