"""The dashboard against what pandas makes of the exported log."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from worlds import LIFELIKE, job, metrics, rate, scenarios

from simulator.core.signals import SIGNALS
from simulator.engine.simulation import run_job
from simulator.metrics import meter


def check(the_job):
    tables = run_job(replace(the_job, measure=("impressions", "repeats")))
    if "impressions" not in tables.logs:
        return None
    log, table = (
        pd.DataFrame(tables.logs["impressions"]),
        pd.DataFrame(tables.metrics).query("segment == 'all'"),
    )
    days, by_day = range(the_job.days), log.groupby("day")

    def reported(metric, column="numerator"):
        return table[table.metric == metric].set_index("day")[column].reindex(days, fill_value=0).tolist()

    def daily(series):
        return series.reindex(days, fill_value=0).tolist()

    for name, signal in SIGNALS.items():
        if signal.kind == "flag" and name != "click":
            assert reported(f"{name}_rate") == daily(by_day[name].sum())
    assert reported("time_spent") == pytest.approx(daily(by_day.watch_seconds.sum()), rel=1e-5)
    again = log.groupby(["user_id", "item_id"]).day.diff() < 7
    assert reported("repeat_share") == daily(again.groupby(log.day).sum())
    top = {day: -(-int(live) // 100) for day, live in zip(days, reported("live_items", "value"), strict=True)}
    assert reported("top_share") == daily(
        pd.Series({day: own.value_counts().head(top[day]).sum() for day, own in by_day.item_id})
    )

    if log.request_id.nunique() == sum(reported("requests", "value")):  # An empty page leaves no row.
        assert reported("dau", "value") == daily(by_day.user_id.nunique())
        visits = log[log.user_id >= the_job.timeline[0].world.users.count][
            ["user_id", "day"]
        ].drop_duplicates()
        first = visits.groupby("user_id").day.transform("min")
        for later in (1, 7, 30):
            assert reported(f"retention_d{later}") == daily(
                visits.day[visits.day == first + later].value_counts()
            )
            assert reported(f"retention_d{later}", "denominator") == daily(
                (first[visits.day == first] + later).value_counts()
            )
    return table


@given(scenarios)
def test_in_any_world(scenario):
    check(job(scenario, days=4))


def test_over_more_than_a_month_with_days_counted_in_parts(monkeypatch):
    monkeypatch.setattr(meter, "_PART", 50)
    table = check(
        job(
            LIFELIKE | {"world.newcomers.daily_share": 0.1, "world.churn.base": 0.02},
            users=100,
            items=600,
            days=40,
        )
    )
    assert min(rate(table, name) for name in ("retention_d30", "repeat_share", "like_rate")) > 0


def test_the_first_days_repeat_what_the_warm_up_showed():
    warm, whole = (
        metrics({"measure": ["repeats"], "warmup.days": days}, items=900, days=10 - days) for days in (9, 0)
    )
    assert rate(warm, "repeat_share") == pytest.approx(rate(whole, "repeat_share", (9, 10)), abs=0.12)
    assert rate(warm, "repeat_share") > rate(whole, "repeat_share", (0, 1)) + 0.2


def test_creators_are_retained_by_cohort():
    turnover = {"base": 0.05, "unpaid": 0, "daily_joiners": 0.2}
    changes = {"world.creators": {"enabled": True, "items_each": 1}, "world.creator_turnover": turnover}
    table = metrics(
        changes | {"world.ticks_per_day": 1, "world.visits.max_per_day": 1}, users=3, items=400, days=45
    )
    for days in (7, 30):
        assert rate(table, f"creator_retention_d{days}") == pytest.approx(0.95**days, abs=0.03)
    assert np.isnan(table.query("metric == 'creator_retention_d7' and day <= 7").value).all()
