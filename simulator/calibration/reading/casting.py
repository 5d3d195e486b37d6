"""From the text of `source` to the table `rows`. Every value is checked as it is cast."""

from typing import NamedTuple

import duckdb

from simulator.calibration.database import Database
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.reading.options import LogFile
from simulator.calibration.reading.slates import NO, YES
from simulator.calibration.reading.source import Column
from simulator.calibration.reading.times import NUMBER, Spelling
from simulator.core.errors import InputError

SURPLUS = "has more cells than the header; quote any cell that holds the delimiter"
_IDS = ("item_id", "user_id", "request_id", "category")


class Cast(NamedTuple):
    value: str
    bad: str
    need: str


def as_id(text: str) -> str:
    """SQL for the number that stands for an id."""
    return f"CASE WHEN {text} NOT NULL THEN hash(replace({text}, '\xa0', ' ')) END"


def load_rows(database: Database, columns: dict[str, Column], time: Spelling | None, file: LogFile) -> None:
    casts = _casts(database, columns, time, file)
    values = ", ".join(f"{cast.value} AS new_{role}" for role, cast in casts.items())
    faults = " ".join(f"WHEN {cast.bad} THEN '{role}'" for role, cast in casts.items())
    # Events such as a log-in have no item, and are left out later.
    applies = "item_id NOT NULL" if "event" in casts else "true"
    database.run(
        f"""CREATE VIEW checked AS
        SELECT *, coalesce(flaw, CASE WHEN {applies} THEN CASE {faults} END END) AS fault
        FROM (SELECT *, {values} FROM source) WHERE coalesce({", ".join(casts)}) NOT NULL"""
    )
    kept = ", ".join(f"new_{role} AS {role}" for role in casts)
    try:
        database.run(
            f"""CREATE TEMP TABLE rows AS
            SELECT {kept} FROM checked WHERE if(fault IS NULL, true, error('fault'))"""
        )
    except duckdb.InvalidInputException:
        found = database.row(
            f"SELECT row, fault, {', '.join(casts)} FROM checked WHERE fault NOT NULL LIMIT 1"
        )
        if not found:
            raise
        row, fault, *cells = found
        message = _explain(fault, dict(zip(casts, cells, strict=True)), columns, casts)
        raise InputError(f"row {row:,} of the data {message}") from None


def _explain(
    fault: str, cells: dict[str, str | None], columns: dict[str, Column], casts: dict[str, Cast]
) -> str:
    if fault == "surplus":
        return SURPLUS
    kind, _, role = fault.rpartition(" ")
    name, items = columns[role].name, columns["item_id"].name
    if kind == "length":
        return f"has lists of different lengths in columns '{items}' and '{name}'; mend or remove the row"
    if kind == "unshown":
        return (
            f"has something in column '{name}' that is not in its list '{items}'. The click of a slate is a "
            "list of 0 and 1 as long as the slate, or the ids that were clicked; "
            "name it with --column click=NAME"
        )
    if (cell := cells[role]) is None:
        return f"has no value in column '{name}'; fill it in, or remove a row that is not data"
    return f"has {cell[:60]!r} in column '{name}', which needs {casts[role].need}"


def _casts(
    database: Database, columns: dict[str, Column], time: Spelling | None, file: LogFile
) -> dict[str, Cast]:
    position, click = NUMBER.format("position"), NUMBER.format("click")
    clicked = f"""CASE WHEN click = '0' THEN false WHEN click = '1' OR lower(click) IN {YES} THEN true
        WHEN lower(click) IN {NO} THEN false WHEN {click} IN (0, 1) THEN {click} = 1 END"""
    if file.events.get("click"):
        database.run("SET VARIABLE clicks = ?", file.events["click"])
        clicked = "list_contains(getvariable('clicks'), coalesce(lower(click), ''))"
    share = NUMBER.format("rtrim(propensity, '%')") + " / if(suffix(propensity, '%'), 100, 1)"
    # The row of a click need not repeat where the item was shown.
    present = "position NOT NULL" if "event" in columns else "true"
    casts = {
        "position": Cast(
            position,
            f"""{present} AND (new_position BETWEEN 0 AND 2e9 AND new_position = floor(new_position))
                IS NOT true""",
            "a whole number from 0 or 1; --column position= leaves the column out",
        ),
        "click": Cast(
            clicked,
            "click NOT NULL AND new_click IS NULL",
            "0 or 1, true or false, yes or no; or give --event click=VALUE for each value that is a click",
        ),
        "propensity": Cast(
            share,
            "propensity NOT NULL AND (new_propensity > 0 AND new_propensity <= 1) IS NOT true",
            "a chance above 0 and up to 1, or nothing; --column propensity= leaves the column out",
        ),
        "event": Cast("lower(event)", "event IS NULL", "the kind of event"),
    }
    casts["rating"] = Cast(
        NUMBER.format("rating"),
        "rating NOT NULL AND (abs(new_rating) < 1e9) IS NOT true",
        "a number; --column rating= leaves the column out",
    )
    for role in AFTER_CLICK:
        casts[role] = Cast(
            f"CASE WHEN lower({role}) IN {YES} THEN true WHEN lower({role}) IN {NO} THEN false "
            f"ELSE {NUMBER.format(role)} > 0 END",
            f"{role} NOT NULL AND new_{role} IS NULL",
            f"a flag or a number; --column {role}= leaves the column out",
        )
    for role in columns.keys() & _IDS:
        rounded = _rounded(role, columns[role].exact_below)
        casts[role] = Cast(
            as_id(role),
            f"item_id IS NULL OR {rounded}" if role == "item_id" else rounded,
            "an id that is whole. This one was rounded by a spreadsheet or stored as a float, so different "
            "ids may have become one; export the column again as text or as integers",
        )
    if time:
        casts["timestamp"] = Cast(
            time.seconds,
            "new_timestamp IS NULL",
            "a date or time, spelled as in the other rows; give --time-format (a unit like days or seconds, "
            "or a pattern like %d/%m/%Y), or leave the column out with --column timestamp=",
        )
    return {role: casts[role] for role in columns}


def _rounded(role: str, exact_below: int) -> str:
    """`41.0` and R's `1e+05` are exact. `1.23E+15`, and any float too large for its type, are not."""
    return rf"""CASE WHEN contains({role}, '.') OR contains({role}, '+') THEN
        regexp_full_match({role}, '-?\d([.,]\d+[eE]\+?|E\+)\d+')
        OR (regexp_full_match({role}, '-?\d+\.0+|-?\de\+\d+')
            AND abs(try_cast({role} AS DOUBLE)) >= {exact_below})
        END"""
