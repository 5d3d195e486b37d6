import pandas as pd
from worlds import metrics

from simulator.metrics import meter


def test_those_who_left_stay_in_their_segment():
    segments = {"long": {"users": {"taste": "long"}}, "new": {"users": {"tenure_days": [0, 2]}}}
    changes = {"segments": segments, "world.newcomers.daily_share": 0.1}
    leaving, staying = (
        metrics(changes | {"world.churn.base": chance}, users=100, days=5).query("metric == 'retention'")
        for chance in (0.5, 0)
    )
    assert list(leaving.denominator) == list(staying.denominator)
    assert leaving.numerator.sum() < 0.7 * staying.numerator.sum()
    assert list(leaving.query("segment == 'new'").denominator) == [100, 110, 20, 20, 20]


def test_counting_a_day_in_parts_changes_nothing(monkeypatch):
    whole = metrics()
    monkeypatch.setattr(meter, "_PART", 7)
    pd.testing.assert_frame_equal(metrics(), whole)
