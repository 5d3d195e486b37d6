"""From a user's files to the table `log`, with a row for each impression or interaction."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from simulator.calibration.database import Database
from simulator.calibration.reading.account import Reading
from simulator.calibration.reading.casting import SURPLUS, load_rows
from simulator.calibration.reading.columns import AFTER_CLICK, NAMES
from simulator.calibration.reading.days import date_of, drop_strays, number_days
from simulator.calibration.reading.events import fold_events
from simulator.calibration.reading.guests import drop_padding, forget_guests
from simulator.calibration.reading.options import LogFile
from simulator.calibration.reading.positions import drop_shuffled_order, number_positions
from simulator.calibration.reading.repeats import has_seconds, merge_repeats
from simulator.calibration.reading.roles import INTERACTIONS, find_roles, hints
from simulator.calibration.reading.slates import select_rows, unnest_slates
from simulator.calibration.reading.source import open_source
from simulator.calibration.reading.times import find_spelling
from simulator.calibration.reading.wide import lengthened
from simulator.core.errors import InputError

_MALFORMED = {
    "unterminated quote": "has a cell that starts with a quote and does not end with one",
    "Expected Number of Columns": SURPLUS,
}
_COUNTED = {"user": "user_id", "item": "item_id", "position": "position", "day": "day"}


def read_log(database: Database, file: LogFile) -> Reading:
    with _explained(database, file):
        source = lengthened(database, open_source(database, file), file)
        roles = find_roles(database, source.columns, file)
        columns = {role: source.columns[roles.places[role]] for role in NAMES if role in roles.places}
        names = {role: column.name for role, column in columns.items()}
        if roles.has_slates:
            made = unnest_slates(database, roles.places, roles.values)
            if "click" not in [*made, *columns] or file.columns.get("position") == "":
                made = [role for role in made if role != "position"]
            columns |= dict.fromkeys(made, columns["item_id"])
        else:
            select_rows(database, roles.places)
        time = find_spelling(database, names["timestamp"], file.time_format) if "timestamp" in names else None
        load_rows(database, columns, time, file)
        is_dated = time is not None and time.is_dated
        notes = source.notes + ([time.note] if time and time.note else [])
        notes += _clean(database, names, is_dated, file)
        notes += hints(roles, list(columns), file)
        kept = _make_log(database)
        idle = [role for role in AFTER_CLICK if role in names and role not in kept]
        dates = database.row("SELECT min(timestamp), max(timestamp) FROM rows") if is_dated else None
        return Reading(
            names={role: name for role, name in names.items() if role not in idle},
            unused=[*roles.unused().values(), *(names[role] for role in idle)],
            roles=kept,
            counts=_count(database, kept),
            dates=(date_of(dates[0]), date_of(dates[1])) if dates else None,
            slate=_slate(database, kept),
            notes=notes,
        )


def _clean(database: Database, names: dict[str, str], is_dated: bool, file: LogFile) -> list[str]:
    """Each step changes the table `rows`, and says what it did."""
    notes = drop_padding(database)
    if not database.row("SELECT count(*) FROM rows")[0]:
        raise InputError("it has a header and no rows")
    if "event" in names:
        notes += fold_events(database, names["event"], file.events)
    if "user_id" in names:
        notes += forget_guests(database, names["user_id"], file.guests)
    roles = database.names("rows")
    has_clicks = "click" in roles
    counts = (f"count(*) FILTER ({role})" if role in AFTER_CLICK else f"count({role})" for role in roles)
    filled = database.row(f"SELECT {', '.join(counts)} FROM rows")
    for role, count in zip(roles, filled, strict=True):
        if role != "click" and not (count and (has_clicks or role in (*INTERACTIONS, "category", "rating"))):
            database.run(f"ALTER TABLE rows DROP COLUMN {role}")
            notes += (
                [f"Column '{names[role]}' has no values to use."]
                if role in names and not count and role not in AFTER_CLICK
                else []
            )
    roles = database.names("rows")
    if has_clicks:
        _check_clicks(database, names.get("click") or names.get("event") or names["item_id"])
    elif missing := [role for role in INTERACTIONS[: 2 if "rating" in roles else None] if role not in roles]:
        raise InputError(f"it has no {missing[0]}, and a log of interactions needs {', '.join(INTERACTIONS)}")
    else:
        notes.append("It does not say what was shown, so each row counts as something that a user chose.")
        notes += ["Its rating tells how much they liked it."] * ("rating" in roles)
    if "timestamp" in roles:
        notes += drop_strays(database, names["timestamp"], is_dated)
    notes += merge_repeats(database, names, file.repeats)
    if "position" in roles and "position" not in names:
        notes += drop_shuffled_order(database)
    if "position" in database.names("rows"):
        notes += number_positions(database, names.get("position", ""))
    return notes


def _check_clicks(database: Database, column: str) -> None:
    """A blank means no click only where nothing else does, as after a left join."""
    clicks, misses, blanks = database.row(
        "SELECT count(*) FILTER (click), count(*) FILTER (NOT click), count(*) - count(click) FROM rows"
    )
    if misses and blanks:
        [row] = database.row("SELECT row FROM checked WHERE click IS NULL LIMIT 1")
        raise InputError(
            f"row {row:,} of the data has no value in column '{column}', though others say that there was "
            "no click; fill it in or remove the row"
        )
    if not clicks:
        raise InputError(f"column '{column}' holds no click, so there is nothing to fit")
    if not misses and not blanks:
        raise InputError(
            f"every row of column '{column}' is a click. Export the impressions that got none too, or read "
            "it as a log of interactions with --column click="
        )


def _make_log(database: Database) -> frozenset[str]:
    columns, joins = {role: role for role in database.names("rows")}, ""
    if columns.pop("timestamp", None):
        columns["day"], joins = "day", f" JOIN days ON elapsed = {number_days(database)}"
    if "position" in columns:
        columns["position"], joins = "place", f"{joins} JOIN positions ON logged = position"
    if "click" in columns:
        columns["click"] = "coalesce(click, false)"
    # An id that hardly any two rows share is the impression's own, and not its slate's.
    if "request_id" in columns and _rows_for_each(database, "request_id") < 1.05:
        del columns["request_id"]
    selected = ", ".join(f"{value} AS {role}" for role, value in columns.items())
    database.run(f"CREATE TEMP VIEW log AS SELECT {selected} FROM rows{joins}")
    return frozenset(columns)


def _count(database: Database, roles: frozenset[str]) -> dict[str, int]:
    counts = {"row": "count(*)"} | ({"click": "count(*) FILTER (click)"} if "click" in roles else {})
    counts |= {noun: f"count(DISTINCT {role})" for noun, role in _COUNTED.items() if role in roles}
    return dict(zip(counts, database.row(f"SELECT {', '.join(counts.values())} FROM log"), strict=True))


def _slate(database: Database, roles: frozenset[str]) -> float | None:
    if "position" in roles or "click" not in roles:
        return None
    if "request_id" in roles:
        return _rows_for_each(database, "request_id", *({"user_id"} & roles))
    if "user_id" in roles and has_seconds(database):
        size = _rows_for_each(database, "user_id", "timestamp")
        return size if size >= 2 else None
    return None


def _rows_for_each(database: Database, *keys: str) -> float:
    query = f"SELECT count(*) / count(DISTINCT hash({', '.join(keys)})) FROM rows WHERE {keys[0]} NOT NULL"
    return float(database.row(query)[0] or 0)


@contextmanager
def _explained(database: Database, file: LogFile) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except duckdb.Error as error:
        for sign, fault in _MALFORMED.items():
            if found := re.search(rf"Line: (\d+).*{sign}", str(error), re.DOTALL):
                raise InputError(f"{file.path}: line {found[1]} {fault}") from None
        cause = " ".join(line[:300] for line in str(error).splitlines()[:3] if line)
        cause = re.sub(rf"{re.escape(str(database.folder))}\S*\.txt", lambda _: file.path.name, cause)
        raise InputError(f"cannot read {file.path}: {cause}") from None
