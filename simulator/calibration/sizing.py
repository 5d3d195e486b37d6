"""How large the simulated world is, and for how long it runs."""

import math
from typing import NamedTuple

import numpy as np

from simulator.calibration.moments import Moments
from simulator.calibration.reading.positions import MAX_POSITIONS
from simulator.world.behaviour.traffic import expected_traffic
from simulator.world.schema import WorldSettings
from simulator.world.settings import MAX_PAGES

MEASURED_ROWS, ALL_ROWS = 1_000_000, 2_000_000
"""The most impressions of one run, without and with its warm-up."""
MAX_USERS = MAX_ITEMS = 20_000
MIN_USERS, MIN_ITEMS = 50, 300
WARMUP_DAYS, ASSUMED_DAYS, MAX_ASSUMED_DAYS = 30, 14, 60
MAX_WARMUP_DAYS = 90
REQUESTS_A_DAY = expected_traffic(WorldSettings()).requests / WorldSettings().users.count
SLATE, CTR = 10, 0.09
"""Of the default world under the default system, roughly. They size the first run and no more."""
RAREST = 0.6
"""The fewest visits of a mean user over a whole log. A rarer audience needs too many users who never come."""
HEADROOM = 1.5
"""A fit settles only if the world can give somewhat more than the log asks for."""
USUAL_PAGES = WorldSettings().visits.max_pages
SELDOM = 0.3
"""Users who come on fewer of the days than this hardly ever come twice in one."""
REPLACED = 3
"""A log has replaced its audience if it has this many times the users of one span."""
COLD = 0.75
"""A first day with clearly less than this share of the log's CTR shows a system that began untrained."""


class Size(NamedTuple):
    traffic: float
    catalogue: float
    """The shares of the log's users and of its items. They differ only where one would get too small."""
    users: float
    """Those who are seen in the simulated log."""
    slate: int
    days: int
    warmup: int


def size_for(real: Moments, warmup: int = 0) -> Size:
    """`warmup` is the age of the logging policy in days, if that is known."""
    slate = _slate(real)
    rows = slate * requests_in(real, slate)
    if "days" in real:
        days = int(real["days"])
    elif "users" in real:
        days = min(math.ceil(rows / real["users"] / slate / REQUESTS_A_DAY), MAX_ASSUMED_DAYS)
    else:
        days = ASSUMED_DAYS
    users = real.figures.get("users", rows / slate / days / REQUESTS_A_DAY)
    warmup = min(warmup, MAX_WARMUP_DAYS) or (0 if _began_cold(real) else WARMUP_DAYS)
    budget = min(MEASURED_ROWS, ALL_ROWS * days / (days + warmup))
    most_users, most_items = _whole(real)
    share = min(most_users, budget / rows, MAX_USERS / users / _unseen(real), MAX_ITEMS / real["items"])
    traffic = max(share, min(most_users, MIN_USERS / users))
    catalogue = min(max(share, MIN_ITEMS / real["items"]), most_items)
    return Size(traffic, catalogue, users * traffic, slate, days, warmup)


def _whole(real: Moments) -> tuple[float, float]:
    """The shares of the users and items of all spans that make a world of full size.

    That is one span's. But where the audience is replaced again and again, as that of MovieLens is, one span
    holds a handful of users, and the world gets those of the whole log.
    """
    one_span = 1 / real.figures.get("spans", 1)
    everyone = real.figures.get("all_users", 0) / real.figures.get("known_users", 1)
    if everyone < REPLACED * one_span:
        return one_span, one_span
    return everyone, real["all_items"] / real["items"]


def requests_in(real: Moments, slate: int) -> float:
    """The requests that a simulated log needs, to be like this one."""
    if "positions" in real:
        return float(real.curves["shown"].max())  # Positions that the log lacks are simulated too.
    if "clicks" in real:
        return real["rows"] / slate
    requests = real["rows"] / CTR / slate
    if "rows_per_user_day" not in real:
        return requests
    # However much a user did in a day, the world gives them no more than about two full visits.
    return min(requests, MAX_PAGES * 2 * real["rows"] / real["rows_per_user_day"])


def longest_visit(real: Moments, slate: int) -> int:
    """In pages. It is the default, unless users who seldom come do more in a day than such a visit holds."""
    if real.figures.get("days", 0) < 3 or real.figures.get("return_rate", 1) > SELDOM:
        return USUAL_PAGES
    pages = real["rows_per_user_day"] * requests_in(real, slate) / real["rows"]
    return min(max(round(HEADROOM * pages), USUAL_PAGES), MAX_PAGES)


def _slate(real: Moments) -> int:
    if "positions" in real:
        return int(real["positions"])
    size = min(round(real.figures.get("slate", SLATE)), MAX_POSITIONS)
    if "clicks" not in real:
        return size
    # Attention keeps its default, so a slate that is too long could not reach the log's CTR.
    attention = WorldSettings().clicks.click_chances(np.ones(size))
    return max(int((np.cumsum(attention) / np.arange(1, size + 1) > HEADROOM * real["ctr"]).sum()), 1)


def _unseen(real: Moments) -> float:
    """Roughly how many users a world needs for each that is seen."""
    if "return_rate" not in real:
        return 1
    return 1 / -math.expm1(-max(2 * real["return_rate"] * real["days"], RAREST))


def _began_cold(real: Moments) -> bool:
    if "first_day_rows" not in real:
        return False
    limit = COLD * real["ctr"] * real["first_day_rows"]
    return real["first_day_clicks"] < limit - 2 * math.sqrt(limit)
