"""Works out how a column spells time, and refuses to guess where two spellings fit."""

import re
from typing import NamedTuple

import duckdb

from simulator.calibration.database import Database
from simulator.core.errors import InputError
from simulator.core.headers import fold

SAMPLE = 500
NUMBER = "try_cast(replace({}, ',', '.') AS DOUBLE)"
SECONDS_IN = {"days": 86400, "hours": 3600, "seconds": 1, "milliseconds": 1e-3}
_CLOCKS = ("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p")
_ZONES = ("", "%z", " %z", "Z", " UTC")
_DATES = {
    "day-first": [f"%d{mark}%m{mark}{year}" for year in ("%y", "%Y") for mark in "/-."],
    "month-first": [f"%m{mark}%d{mark}{year}" for year in ("%y", "%Y") for mark in "/-"],
}
_PLAIN_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d-%b-%y"] + [
    date.replace("%b", month)
    for month in ("%b", "%B")
    for date in ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y")
]
_CODES = {
    8: ("%Y%m%d", "%y%m%d%H", "%d%m%Y", "%m%d%Y"),
    10: ("%Y%m%d%H", "%y%m%d%H%M"),
    12: ("%Y%m%d%H%M", "%y%m%d%H%M%S"),
    14: ("%Y%m%d%H%M%S",),
    17: ("%Y%m%d%H%M%S%g",),
}
"""Dates that are written as one number, by its digits."""
YEAR_1971, YEAR_2100 = 31_536_000, 4_102_444_800
_YEAR_1899, _YEAR_10000 = -2_240_524_800, 253_402_300_800
_SPREADSHEET_1970 = 25_569


class Spelling(NamedTuple):
    name: str
    seconds: str
    """SQL over `timestamp`. It is NULL where the spelling does not fit."""
    is_dated: bool = True
    """Whether the seconds count from 1970, and not from some start of the log's own."""
    note: str | None = None


def find_spelling(database: Database, column: str, given: str | None) -> Spelling:
    database.run(
        f"CREATE TEMP TABLE sample AS SELECT timestamp FROM source WHERE timestamp NOT NULL LIMIT {SAMPLE}"
    )
    [example] = database.row("SELECT coalesce(min(timestamp), '') FROM sample")
    if given:
        return _given(database, given, example)
    usual = [_iso(), *_counts(), *_codes()]
    fitting = _fitting(database, usual, 0.5) or _fitting(database, _dates(example), 0.5)
    if fold(column) == "day" and not fitting:
        return _count("days")
    if len(fitting) <= 1:
        return fitting[0] if fitting else _iso()

    # Ten characters hold the date, which is all that the spellings differ in.
    database.run(
        """CREATE OR REPLACE TEMP TABLE sample AS
        SELECT min(timestamp) AS timestamp FROM source GROUP BY left(timestamp, 10)"""
    )
    # Any code is also a number, but the digits of Unix times seldom all make a date.
    codes = [each for each in _fitting(database, fitting, 0.9) if each.note]
    first, *others = _fitting(database, codes or fitting, 1)
    for second in others:
        if clash := database.row(
            f"SELECT min(timestamp) FROM sample WHERE {first.seconds} <> {second.seconds} HAVING count(*) > 0"
        ):
            raise InputError(
                f"'{clash[0]}' in column '{column}' could be {first.name} or {second.name}, and no row "
                f"settles it; give --time-format {first.name} or --time-format {second.name}"
            )
    return first


def _fitting(database: Database, spellings: list[Spelling], share: float) -> list[Spelling]:
    """Those that give a likely date for at least that share as many rows as the best does."""
    counts = ", ".join(f"count({_between(each.seconds, YEAR_1971, YEAR_2100)})" for each in spellings)
    fits = database.row(f"SELECT {counts} FROM sample")
    return [each for each, count in zip(spellings, fits, strict=True) if count >= share * max(fits) > 0]


def _given(database: Database, given: str, example: str) -> Spelling:
    if given in SECONDS_IN:
        is_unix = (
            SECONDS_IN[given] <= 1
            and database.row(
                f"SELECT median({_count(given).seconds}) BETWEEN {10 * YEAR_1971} AND {YEAR_2100} FROM sample"
            )[0]
        )
        return _count(given)._replace(is_dated=bool(is_unix))
    if given in _DATES:
        return _written(given, _DATES[given], example)
    refusal = InputError(
        f"--time-format {given}: needs {', '.join([*_DATES, *SECONDS_IN])}, or a pattern like %d/%m/%Y"
    )
    if "%" not in given:
        raise refusal
    try:
        database.row("SELECT try_strptime('', ?)", given)
    except duckdb.Error:
        raise refusal from None
    database.run("SET VARIABLE time_format = ?", given)
    return Spelling(given, _dated("epoch(try_strptime(timestamp, getvariable('time_format')))"))


def _iso() -> Spelling:
    # The cast alone would take 01/02/26 for the year 1.
    return Spelling("year-first", _dated("epoch(try_cast(timestamp AS TIMESTAMPTZ))"))


def _count(unit: str) -> Spelling:
    return Spelling(unit, _between(f"{NUMBER.format('timestamp')} * {SECONDS_IN[unit]}", -1e12, 1e12), False)


def _counts() -> list[Spelling]:
    """Numbers whose size tells their unit."""
    number = NUMBER.format("timestamp")
    units = {"seconds": 1, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
    return [
        *(Spelling(unit, _dated(f"{number} * {seconds}")) for unit, seconds in units.items()),
        Spelling("days", f"({_between(number, 30_000, 60_000)} - {_SPREADSHEET_1970}) * 86400"),
    ]


def _codes() -> list[Spelling]:
    digits = "if(suffix(timestamp, '.0'), timestamp[:-3], timestamp)"
    return [
        Spelling(
            pattern,
            _dated(f"if(strlen({digits}) = {length}, epoch(try_strptime({digits}, '{pattern}')), NULL)"),
            note=f"Its times are codes of the form {pattern}; --time-format gives another.",
        )
        for length, patterns in _CODES.items()
        for pattern in patterns
    ]


def _dates(example: str) -> list[Spelling]:
    return [_written(name, dates, example) for name, dates in {**_DATES, "dates": _PLAIN_DATES}.items()]


def _written(name: str, dates: list[str], example: str) -> Spelling:
    patterns = [date + clock + zone for zone in _ZONES for date in dates for clock in _CLOCKS]
    # They are tried in order on every row, so those that are punctuated like the example go first.
    shape = re.sub(r"[^\W_]+", "0", example)
    patterns.sort(key=lambda pattern: re.sub(r"%\w", "0", pattern) != shape)
    return Spelling(name, _dated(f"epoch(try_strptime(timestamp, {patterns}))"))


def _dated(seconds: str) -> str:
    return _between(seconds, _YEAR_1899, _YEAR_10000)


def _between(value: str, low: float, high: float) -> str:
    """It names the value once, as parsing is the slow part."""
    return f"nullif(nullif(least(greatest({value}, {low}), {high}), {low}), {high})"
