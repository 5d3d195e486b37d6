"""What a log shows of how users behave. The policy biases each contrast, in a simulated log too."""

import math

from simulator.calibration.database import Database
from simulator.calibration.reading.columns import AFTER_CLICK

REPEAT_DAYS, WEEK = 14, 7
SETTLING_DAYS = 3
"""An item that is first seen after so many days is taken to be new."""
MIN_DAYS_FOR_AGEING, MIN_DAYS_FOR_COHORTS = 10, 14
Figures = dict[str, float]


def behaviour_in(
    database: Database, table: str, roles: frozenset[str], known: Figures, one_in: int
) -> Figures:
    """`known` are the log's plain figures. Beside each figure stands the count that it rests on."""
    found: Figures = {}
    days = known.get("days", 0)
    users = f"(FROM {table} WHERE user_id NOT NULL AND hash(user_id) % {one_in} = 0)"
    if {"click", "user_id", "day"} <= roles:
        found |= _contrast(database, "repeat_ctr", _repeats(users))
    if {"position", "user_id", "request_id"} <= roles and "categories" in known:
        found |= _contrast(database, "run_ctr", _runs(users))
    if "click" in roles and days >= MIN_DAYS_FOR_AGEING:
        found |= _ageing(database, table)
    if "user_id" in roles and days >= MIN_DAYS_FOR_COHORTS:
        found |= _returns(database, users, int(days))
    for role in roles & AFTER_CLICK.keys():
        [count] = database.row(f"SELECT count(*) FILTER ({role} AND click) FROM {table}")
        found |= {role: (count + 0.5) / (known["clicks"] + 1), f"{role}_count": count}
    return found


def _contrast(database: Database, name: str, rows: str) -> Figures:
    """Mantel and Haenszel's ratio of the `marked` rows' CTR to that of the others in their `stratum`."""
    top, bottom, count = database.row(
        f"""SELECT sum(hits * (size - marks) / size), sum(others * marks / size),
            least(sum(hits), sum(others))
        FROM (
            SELECT count(*) AS size, count(*) FILTER (marked) AS marks,
                count(*) FILTER (marked AND click) AS hits, count(*) FILTER (click) - hits AS others
            FROM ({rows}) GROUP BY stratum)
        WHERE marks BETWEEN 1 AND size - 1"""
    )
    return {name: (top + 0.5) / (bottom + 0.5), f"{name}_count": count} if bottom else {}


def _repeats(users: str) -> str:
    """An item that the user passed over on an earlier day. Its days after a click do not count."""
    return f"""SELECT hash(item_id, position) AS stratum, click, count(*) OVER earlier > 0 AS marked
        FROM {users}
        WINDOW earlier AS (PARTITION BY user_id, item_id ORDER BY day
            RANGE BETWEEN {REPEAT_DAYS - 1} PRECEDING AND 1 PRECEDING)
        QUALIFY NOT coalesce(bool_or(click) OVER earlier, false)"""


def _runs(users: str) -> str:
    """An item with another of its category above it."""
    return f"""SELECT hash(user_id, category, position) AS stratum, click,
            position > min(position) OVER (PARTITION BY user_id, request_id, category) AS marked
        FROM {users} WHERE request_id NOT NULL AND category NOT NULL"""


def _ageing(database: Database, table: str) -> Figures:
    """Clicks a day of items that arrived during the log, in their first week, against those of the rest.

    Their CTR would tell nothing, as a recommender shows an item to more users until its CTR is ordinary.
    """
    young, young_days, old, old_days = database.row(
        f"""WITH lives AS (
            SELECT item_id, min(day) AS born, max(day) AS gone,
                if(born >= {SETTLING_DAYS}, least({WEEK}, gone - born + 1), 0) AS youth
            FROM {table} GROUP BY item_id),
        clicks AS (
            SELECT count(*) FILTER (day < born + youth) AS young, count(*) - young AS old
            FROM {table} JOIN lives USING (item_id) WHERE click AND day >= {SETTLING_DAYS})
        SELECT young, young_days, old, all_days - young_days FROM clicks, (
            SELECT sum(youth) AS young_days, sum(gone + 1 - greatest(born, {SETTLING_DAYS})) AS all_days
            FROM lives WHERE gone >= {SETTLING_DAYS})"""
    )
    if not (young_days and old_days):
        return {}
    ratio = (young + 0.5) / young_days / ((old + 0.5) / old_days)
    return {"young_clicks": ratio, "young_clicks_count": min(young, old)}


def _returns(database: Database, users: str, days: int) -> Figures:
    """Of those who are first seen after the first week, and of those who were there in it."""
    new, due, back, early, late, everyone = database.row(
        f"""WITH visits AS (
            SELECT *, min(day) OVER (PARTITION BY user_id) AS born
            FROM (SELECT DISTINCT user_id, day FROM {users}))
        SELECT count(*) FILTER (day = born AND born >= {WEEK}),
            coalesce(sum(least({WEEK}, {days - 1} - born)) FILTER (day = born AND born >= {WEEK}), 0),
            count(*) FILTER (born >= {WEEK} AND day - born BETWEEN 1 AND {WEEK}),
            count(*) FILTER (day < {WEEK}), count(*) FILTER (born < {WEEK} AND day >= {days - WEEK}),
            count(*) FILTER (day = born AND born < {WEEK})
        FROM visits"""
    )
    return {
        "newcomers": (new + 0.5) / (everyone + 1) / (days - WEEK),
        "newcomers_count": new,
        "newcomer_return": (back + 0.5) / (due + 1),
        "newcomer_return_count": min(new, back),
        "weekly_hold": math.pow((late + 0.5) / (early + 0.5), WEEK / (days - WEEK)),
        "weekly_hold_count": everyone,
    }
