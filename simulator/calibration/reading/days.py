"""Numbers the days, and leaves out rows whose dates are far from all the others."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from statistics import median

from simulator.analysis.numbers import counted
from simulator.calibration.database import Database
from simulator.calibration.reading.times import YEAR_1971, YEAR_2100
from simulator.core.errors import InputError

HOUR, DAY = 3600, 86400
MAX_PLACEHOLDERS = 0.05
"""The share of rows that may have a date like 1970-01-01 or 9999-12-31."""
EDGE = 0.1
"""Strays are looked for among this share of the rows, at each end."""
THIN, FEW = 0.1, 0.02
"""Stray days have under this share of a usual day's rows; or, if very far off, of all rows."""


def date_of(seconds: float) -> str:
    return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)).date().isoformat()


def drop_strays(database: Database, column: str, is_dated: bool) -> list[str]:
    sizes = dict(
        database.run(
            f"SELECT floor(timestamp / {HOUR}) AS hour, count(*) FROM rows GROUP BY hour ORDER BY hour"
        ).fetchall()
    )
    total = sum(sizes.values())
    if is_dated:
        sizes = {hour: size for hour, size in sizes.items() if YEAR_1971 < hour * HOUR < YEAR_2100}
        if (odd := total - sum(sizes.values())) > MAX_PLACEHOLDERS * total:
            raise InputError(
                f"column '{column}' has {counted(odd, 'row')} from before 1971 or after 2099, so it mixes "
                "units or holds placeholders; mend them, give --time-format, or leave it out with "
                "--column timestamp="
            )
    first, last = _usual_hours(sizes)
    strays = f"FROM rows WHERE floor(timestamp / {HOUR}) NOT BETWEEN {first} AND {last}"
    count, earliest, latest = database.row(f"SELECT count(*), min(timestamp), max(timestamp) {strays}")
    if not count:
        return []
    database.run(f"DELETE {strays}")
    dates = f" ({' to '.join(sorted({date_of(earliest), date_of(latest)}))})" if is_dated else ""
    return [f"Left out {counted(count, 'row')} with stray dates{dates}, far from the rest of the log."]


def _usual_hours(sizes: dict[float, int]) -> tuple[float, float]:
    """From the bulk of the rows outward, up to a long silence after which there is next to nothing."""
    hours, running = list(sizes), list(accumulate(sizes.values()))
    low, high = (bisect_left(running, share * running[-1]) for share in (EDGE, 1 - EDGE))
    bulk = hours[low : high + 1]
    silence = max([8.0, *(later - earlier for earlier, later in pairwise(bulk))])
    daily = median(_daily(bulk, sizes))

    def reach(outward: list[float]) -> float:
        rows = list(accumulate(sizes[hour] for hour in reversed(outward)))[::-1]
        days = list(accumulate((a // 24 != b // 24 for a, b in pairwise(reversed(outward))), initial=1))[::-1]
        for place, (inner, outer) in enumerate(pairwise(outward), 1):
            gap = abs(outer - inner)
            is_thin = gap > 1.5 * silence and rows[place] < THIN * daily * days[place]
            if is_thin or (gap > max(bulk[-1] - bulk[0], 30 * 24) and rows[place] < FEW * running[-1]):
                return inner
        return outward[-1]

    return reach(hours[low::-1]), reach(hours[high:])


def _daily(hours: list[float], sizes: dict[float, int]) -> list[int]:
    days: dict[float, int] = {}
    for hour in hours:
        days[hour // 24] = days.get(hour // 24, 0) + sizes[hour]
    return list(days.values())


def number_days(database: Database) -> str:
    """Makes the table `days`, and returns SQL for its `elapsed`.

    Days run from the first row, so that time zones do not matter. Days with no rows do not count.
    """
    [start] = database.row("SELECT min(timestamp) FROM rows")
    elapsed = f"floor((timestamp - {start!r}::DOUBLE) / {DAY})"
    database.run(
        f"""CREATE TEMP TABLE days AS SELECT elapsed, row_number() OVER (ORDER BY elapsed) - 1 AS day
        FROM (SELECT DISTINCT {elapsed} AS elapsed FROM rows)"""
    )
    return elapsed
