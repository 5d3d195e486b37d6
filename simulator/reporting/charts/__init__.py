"""The charts of a run. To add one, write a function that yields it and list that below."""

from collections.abc import Callable, Iterator

from simulator.reporting.chart import Chart
from simulator.reporting.charts import (
    ab_tests,
    audience,
    channels,
    claims,
    creators,
    decisions,
    exposure,
    funnel,
    incidents,
    launches,
    positions,
    ranker,
    regret,
    study,
)
from simulator.results.run import Run

MAKERS: tuple[Callable[[Run], Iterator[Chart]], ...] = (
    claims.effects,
    ab_tests.readings,
    decisions.read_and_gave,
    incidents.recoveries,
    study.requested,
    study.dashboard,
    creators.funnel_and_fates,
    ranker.own_and_random,
    positions.curves,
    positions.shifts,
    funnel.stages,
    audience.clicks_per_user,
    audience.clicks_gap,
    audience.retention,
    launches.side_by_side,
    channels.shares,
    exposure.gini,
    exposure.lorenz,
    exposure.against_quality,
    regret.over_days,
    regret.by_stage,
)


def charts_of(run: Run) -> list[Chart]:
    """The charts that apply to this run, in the order of the page. None is drawn until it is asked for."""
    return [chart for make in MAKERS for chart in make(run)]
