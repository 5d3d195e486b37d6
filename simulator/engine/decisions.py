"""A job's decisions as tables, each beside what the other choice gave."""

from collections.abc import Iterator, Mapping

import numpy as np

from simulator.engine.launches import IN_FORCE, Decision, Stage
from simulator.engine.tables import Columns
from simulator.scenario.events import Rule
from simulator.scenario.job import Job
from simulator.world.measuring import Reading


def shipped_by_day(job: Job, decisions: list[Decision]) -> Iterator[tuple[int, str, Reading]]:
    for test in job.tests:
        shipped = False
        outcomes = {each.day: each.outcome for each in decisions if each.name == test.name}
        for day in range(job.days):
            shipped = outcomes[day] in IN_FORCE if day in outcomes else shipped
            yield day, "all", Reading(f"shipped.{test.name}", shipped, 1)


def decision_columns(
    job: Job, decisions: list[Decision], metrics: Columns, otherwise: Mapping[tuple[str, Stage], Columns]
) -> Columns:
    """`otherwise` holds the metrics of each run in which one decision went the other way."""
    goals = {test.name: test.settings.goal for test in job.tests}
    rows = []
    for decision in sorted(decisions, key=lambda each: (each.day, each.name)):
        name, stage, since, day, outcome, reading = decision
        change, reach = (reading.change, reading.reach) if reading else (np.nan, np.nan)
        row = {"name": name or "rollout", "stage": stage, "from_day": since, "day": day, "outcome": outcome}
        row |= {"metric": reading.rule.metric if reading else "", "users": reading.users if reading else 0}
        row |= {"read": change, "read_low": change - reach, "read_high": change + reach}
        row["goal"] = goal = goals.get(name, Rule().metric)
        runs = metrics, otherwise.get((name, stage))
        for column, metric in (("goal", goal), ("enjoyment", "enjoyment_per_user")):
            levels = [_level(run, metric, day) for run in (runs if outcome in IN_FORCE else runs[::-1])]
            row |= {f"{column}_with": levels[0], f"{column}_without": levels[1]}
        rows.append(row)
    return {column: np.array([row[column] for row in rows]) for column in rows[0]} if rows else {}


def _level(metrics: Columns | None, metric: str, first_day: int) -> float:
    """Over the rest of the run, for all users."""
    if metrics is None:
        return np.nan
    rows = (metrics["metric"] == metric) & (metrics["segment"] == "all") & (metrics["day"] >= first_day)
    top, bottom = metrics["numerator"][rows], metrics["denominator"][rows]
    if np.isnan(bottom).all():
        top, bottom = metrics["value"][rows], np.ones(len(top))
    return float(top.sum() / bottom.sum()) if bottom.sum() else np.nan
