"""What a log shows. The same queries read the real log and every simulated one."""

import math
from dataclasses import dataclass, field

import numpy as np

from simulator.calibration.attention import Curve, against_top, within_groups
from simulator.calibration.behaviour import behaviour_in
from simulator.calibration.co_clicks import co_clicks
from simulator.calibration.database import Database
from simulator.calibration.spread import item_spread
from simulator.core.arrays import Doubles
from simulator.world.settings import SatiationSettings

ITEM_SAMPLE = 100_000
ROW_SAMPLE = 2_000_000
MAX_CATEGORIES = 200
TELLING_CLICKS = 5
"""An item says something of its quality once it is expected to have this many."""
MIN_REPEATS = 20
TASTE_PRIOR = 2
"""In clicks: how strongly a user's taste for a category is taken to be ordinary."""
SATIATION = SatiationSettings().keep
SHARES = np.linspace(0, 1, 101)


@dataclass
class Moments:
    """A figure is missing where the log lacks the columns for it."""

    figures: dict[str, float] = field(default_factory=dict)
    curves: dict[str, Doubles] = field(default_factory=dict)
    by_item: Curve | None = None
    by_taste: Curve | None = None
    by_propensity: Curve | None = None
    """CTR by position: within items, within a user's rows of one category, and weighted by propensity."""

    def __getitem__(self, name: str) -> float:
        return self.figures[name]

    def __contains__(self, name: str) -> bool:
        return name in self.figures


def measure(database: Database, table: str, roles: frozenset[str]) -> Moments:
    moments = Moments()
    if "click" in roles and "position" not in roles:
        table = f"(SELECT *, 1 AS position FROM {table})"
    _exposure(database, table, moments)
    if "category" in roles:
        _categories(database, table, moments)
    if "day" in roles:
        _turnover(database, table, moments)
        _trend(database, table, moments)
    if "user_id" in roles:
        _users(database, table, moments)
        moments.figures |= co_clicks(database, table, roles, _one_in(moments))
    if {"user_id", "click"} <= roles:
        _repeats(database, table, moments)
    if {"user_id", "day"} <= roles:
        _visits(database, table, moments)
    if "click" in roles:
        _positions(database, table, moments)
        _spread(database, table, moments)
    if "position" in roles:
        moments.figures["positions"] = len(moments.curves["shown"])
        _by_item(database, table, moments)
    if {"position", "user_id", "request_id"} <= roles and "categories" in moments:
        _by_taste(database, table, moments)
    if {"click", "day"} <= roles:
        _first_day(database, table, moments)
    if {"click", "request_id"} <= roles:
        _requests(database, table, moments)
    if "propensity" in roles:
        _propensities(database, table, moments)
    moments.figures |= behaviour_in(database, table, roles, moments.figures, _one_in(moments))
    return moments


def _histogram(database: Database, table: str, key: str) -> tuple[Doubles, Doubles]:
    """Each number of rows that a key has, rising, and how many keys have it."""
    sizes, counts = database.columns(
        f"""SELECT size, count(*)
        FROM (SELECT count(*) AS size FROM {table} WHERE {key} NOT NULL GROUP BY {key})
        GROUP BY size ORDER BY size"""
    )
    return sizes, counts


def _lorenz(sizes: Doubles, counts: Doubles) -> tuple[Doubles, float]:
    """The curve at `SHARES`, and its Gini coefficient."""
    keys, rows = (np.cumsum([0, *amounts]) / amounts.sum() for amounts in (counts, sizes * counts))
    return np.interp(SHARES, keys, rows), max(1 - 2 * float(np.trapezoid(rows, keys)), 0)


def _exposure(database: Database, table: str, moments: Moments) -> None:
    sizes, counts = _histogram(database, table, "item_id")
    rows, items = float(sizes @ counts), float(counts.sum())
    moments.curves["exposure"], gini = _lorenz(sizes, counts)
    moments.figures |= {
        "rows": rows,
        "items": items,
        "rows_per_item": rows / items,
        "exposure_gini": gini,
        "same_item": float(sizes**2 @ counts) / rows**2,
    }


def _categories(database: Database, table: str, moments: Moments) -> None:
    [sizes] = database.columns(
        f"""SELECT count(DISTINCT item_id) AS size FROM {table} WHERE category NOT NULL
        GROUP BY category ORDER BY size DESC LIMIT {MAX_CATEGORIES + 1}"""
    )
    if 1 < len(sizes) <= MAX_CATEGORIES:
        slope = np.polyfit(np.log1p(np.arange(len(sizes))), np.log(sizes), 1, w=np.sqrt(sizes))[0]
        moments.figures |= {"categories": len(sizes), "category_skew": max(-float(slope), 0)}


def _turnover(database: Database, table: str, moments: Moments) -> None:
    """Of the items that led the first third of the days, how many are gone from the last third."""
    [days] = database.row(f"SELECT max(day) + 1 FROM {table}")
    third = days // 3
    leaders, gone = database.row(
        f"""SELECT count(*), count(*) FILTER (late = 0) FROM (
            SELECT count(*) FILTER (day < ?) AS early, count(*) FILTER (day >= ?) AS late FROM {table}
            GROUP BY item_id HAVING early > 0 QUALIFY early >= avg(early) OVER ())""",
        *(third, days - third),
    )
    moments.figures |= {"days": days, "leaders": leaders, "leaders_gone": (gone + 0.5) / (leaders + 1)}


def _trend(database: Database, table: str, moments: Moments) -> None:
    """From the first whole week to the last, as weekdays differ. The last day may be cut short."""
    last = moments["days"] - 8
    if last >= 7:
        early, late = database.row(
            f"SELECT count(*) FILTER (day < 7), count(*) FILTER (day BETWEEN ? AND ?) FROM {table}",
            last,
            last + 6,
        )
        moments.figures["traffic_loss"] = math.log((early + 1) / (late + 1)) / last


def _users(database: Database, table: str, moments: Moments) -> None:
    sizes, counts = _histogram(database, table, "user_id")
    if not len(sizes):
        return
    rows_per_user = float(sizes @ counts / counts.sum())
    moments.curves["activity"], gini = _lorenz(sizes, counts)
    moments.figures |= {
        "users": moments["rows"] / rows_per_user,  # Rows with no user stand for more of the same.
        "known_users": float(counts.sum()),
        "rows_per_user": rows_per_user,
        "activity_gini": gini,
    }


def _repeats(database: Database, table: str, moments: Moments) -> None:
    """How often two of a user's rows hold one item, against any two rows. It is 1 without personalising."""
    same, pairs = database.row(
        f"""SELECT sum(same), sum(size * (size - 1)) FROM (
            SELECT sum(times * (times - 1)) AS same, sum(times) AS size FROM (
                SELECT user_id, count(*) AS times FROM {table}
                WHERE user_id NOT NULL AND hash(user_id) % ? = 0
                GROUP BY user_id, item_id)
            GROUP BY user_id)""",
        _one_in(moments),
    )
    if (pairs or 0) * moments["same_item"] >= MIN_REPEATS:
        moments.figures["repeats"] = (same + 0.5) / pairs / moments["same_item"]


def _visits(database: Database, table: str, moments: Moments) -> None:
    if "users" not in moments:
        return
    [user_days] = database.row(
        f"SELECT count(*) FROM (SELECT DISTINCT user_id, day FROM {table} WHERE user_id NOT NULL)"
    )
    users = moments["known_users"]
    moments.figures |= {
        "rows_per_user_day": moments["rows_per_user"] * users / user_days,
        "return_rate": (user_days - users + 0.5) / (users * (moments["days"] - 1) + 1),
    }


def _positions(database: Database, table: str, moments: Moments) -> None:
    shown, clicks = database.columns(
        f"SELECT count(*), count(*) FILTER (click) FROM {table} GROUP BY position ORDER BY position"
    )
    moments.curves |= {"shown": shown, "ctr": clicks / shown}
    total = float(clicks.sum())
    moments.figures |= {"clicks": total, "ctr": total / moments["rows"]}


def _by_item(database: Database, table: str, moments: Moments) -> None:
    items, positions, sizes, hits = database.columns(
        f"""SELECT dense_rank() OVER (ORDER BY item_id) - 1 AS item, position - 1 AS place,
            count(*) AS size, count(*) FILTER (click) AS hits
        FROM {table} WHERE {_some_items(moments)} GROUP BY item_id, position"""
    )
    moments.by_item = within_groups(*(_grid(items, positions, each, moments) for each in (sizes, hits)))


def _spread(database: Database, table: str, moments: Moments) -> None:
    """Each item's clicks against those expected of its positions and its viewers' taste for its category."""
    kind = "coalesce(category, 0)" if "categories" in moments else "0"
    user = "user_id" if "users" in moments else "NULL"
    groups, clicks, expected = database.columns(
        f"""WITH rated AS NOT MATERIALIZED (
            SELECT item_id, click, {user} AS viewer, {kind} AS kind, rate FROM {table}
            JOIN (SELECT unnest($1) AS rate, generate_subscripts($1, 1) AS position) USING (position)),
        tastes AS (
            SELECT viewer, kind,
                (count(*) FILTER (click) + {TASTE_PRIOR}) / (sum(rate) + {TASTE_PRIOR}) AS taste
            FROM rated WHERE viewer NOT NULL GROUP BY viewer, kind)
        SELECT dense_rank() OVER (ORDER BY min(kind)) - 1 AS kinds, count(*) FILTER (click) AS hits,
            sum(rate * coalesce(taste, 1)) + 1e-9 AS expected
        FROM rated LEFT JOIN tastes USING (viewer, kind) WHERE {_some_items(moments)}
        GROUP BY item_id ORDER BY item_id""",
        moments.curves["ctr"].tolist(),
    )
    moments.figures["telling_items"] = float((expected >= TELLING_CLICKS).sum())
    if clicks.any():
        moments.figures["item_spread"] = item_spread(clicks, expected, groups.astype(np.int64))


def _some_items(moments: Moments) -> str:
    return f"hash(item_id) % {math.ceil(moments['items'] / ITEM_SAMPLE)} = 0"


def _by_taste(database: Database, table: str, moments: Moments) -> None:
    """The top is clicked more also because it suits the user, holds better items, and has none like it above.

    Allowing for all three leaves a curve that depends little on the policy.
    """
    database.run(
        f"""CREATE OR REPLACE TABLE sated AS SELECT user_id, category, item_id, position, click,
            {SATIATION} ** (row_number() OVER (PARTITION BY user_id, request_id, category ORDER BY position)
                - 1) AS kept,
            count(*) OVER (PARTITION BY user_id, request_id, position) > 1 AS repeated
        FROM {table}
        WHERE user_id NOT NULL AND request_id NOT NULL AND hash(user_id) % {_one_in(moments)} = 0"""
    )
    repeated, filled = database.row("SELECT avg(repeated::INTEGER), count(DISTINCT position) FROM sated")
    if filled < moments["positions"] or repeated > 0.01:  # Then the id is not that of one slate.
        return
    groups, positions, sizes, hits = database.columns(
        f"""WITH rates AS (
            SELECT position, sum(click::INTEGER) / sum(kept) AS rate FROM sated GROUP BY position),
        lifts AS (
            SELECT item_id,
                (sum(click::INTEGER) + {TELLING_CLICKS}) / (sum(kept * rate) + {TELLING_CLICKS}) AS lift
            FROM sated JOIN rates USING (position) GROUP BY item_id),
        cells AS (
            SELECT user_id, category, position, sum(kept * lift) AS size, count(*) FILTER (click) AS hits
            FROM sated JOIN lifts USING (item_id) GROUP BY user_id, category, position
            QUALIFY sum(hits) OVER (PARTITION BY user_id, category) > 0)
        SELECT dense_rank() OVER (ORDER BY user_id, category) - 1 AS taste,
            position - 1 AS position, size, hits
        FROM cells"""
    )
    if len(groups):
        moments.by_taste = within_groups(*(_grid(groups, positions, each, moments) for each in (sizes, hits)))


def _grid(groups: Doubles, positions: Doubles, amounts: Doubles, moments: Moments) -> Doubles:
    grid = np.zeros((int(groups.max()) + 1, int(moments["positions"])))
    grid[groups.astype(np.int64), positions.astype(np.int64)] = amounts
    return grid


def _one_in(moments: Moments) -> int:
    """Queries that look within users read only so many of them."""
    return math.ceil(moments["rows"] / ROW_SAMPLE)


def _first_day(database: Database, table: str, moments: Moments) -> None:
    rows, clicks = database.row(f"SELECT count(*), count(*) FILTER (click) FROM {table} WHERE day = 0")
    moments.figures |= {"first_day_rows": rows, "first_day_clicks": clicks}


def _requests(database: Database, table: str, moments: Moments) -> None:
    [share] = database.row(
        f"""SELECT avg((hits > 1)::INTEGER) FROM (
            SELECT count(*) AS hits FROM {table} WHERE click AND request_id NOT NULL GROUP BY request_id)"""
    )
    if share is not None:
        moments.figures["several_clicks"] = share


def _propensities(database: Database, table: str, moments: Moments) -> None:
    """A propensity of 1 is a fixed choice, and says nothing of the items that were not chosen."""
    known = f"FROM {table} WHERE propensity < 1"
    rows, spread = database.row(f"SELECT count(*), stddev_pop(ln(propensity)) {known}")
    if rows and spread < 0.1:
        moments.figures["random_share"] = rows / moments["rows"]
    pools, weights, hits, squares = database.columns(
        f"""SELECT avg(1 / propensity), sum(1 / propensity), sum(click::INTEGER / propensity),
        sum(click::INTEGER / propensity ** 2) {known} GROUP BY position ORDER BY position"""
    )
    # The mean weight is the number of items that a position can show. They compare only if that is alike.
    if (
        len(pools) == moments.figures.get("positions", 1) > 1
        and hits.all()
        and pools.max() < 1.25 * pools.min()
    ):
        moments.by_propensity = against_top(hits / weights, squares / hits**2)
