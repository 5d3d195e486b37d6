"""Merges rows that log one impression several times, as a retry or a join does."""

from collections.abc import Collection

from simulator.analysis.numbers import counted
from simulator.calibration.database import Database
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.core.errors import InputError

SKEW = 1.3
"""Clicks are rare, so by chance they repeat less than other rows do. This much more is a join's doing."""


def merge_repeats(database: Database, logged: Collection[str], choice: str | None) -> list[str]:
    """`logged` are the roles that the file itself has. A request that was numbered here proves nothing."""
    if choice == "keep":
        return []
    roles = database.names("rows")
    keys: list[str] = [role for role in ("user_id", "item_id", "position") if role in roles]
    has_request = "request_id" in roles and "request_id" in logged
    keys += ["request_id"] if has_request else ["timestamp"] * ("timestamp" in roles)
    if (choice is None and not {"user_id", "request_id", "timestamp"} & set(keys)) or not _spare(
        database, keys
    ):
        return []
    if has_request and "timestamp" in roles and not _is_one_slate(database, keys):
        keys.append("timestamp")
    # Two rows are surely one impression only if they say who saw it, and in which request or second.
    signs = ["request_id NOT NULL"] * has_request
    signs += ["user_id NOT NULL"] * ("user_id" in roles and has_seconds(database))
    sure = "true" if choice else " OR ".join(signs) or "false"
    if sure == "false":
        return _unsure(database, keys)
    if not (spare := _spare(database, keys, sure)):
        return []
    merged = ", ".join(
        role if role in keys else f"{'max' if role in ('click', *AFTER_CLICK) else 'min'}({role})"
        for role in roles
    )
    database.run(
        f"""CREATE OR REPLACE TEMP TABLE rows AS FROM rows WHERE NOT ({sure})
        UNION ALL SELECT {merged} FROM rows WHERE {sure} GROUP BY {", ".join(keys)}"""
    )
    return [
        f"Left out {counted(spare, 'repeated row')}, alike in {', '.join(keys)}; --repeats keep counts them."
    ]


def has_seconds(database: Database) -> bool:
    """Whether times are fine enough to tell one request from the next."""
    if "timestamp" not in database.names("rows"):
        return False
    return bool(database.row("SELECT avg((timestamp % 60 <> 0)::INTEGER) > 0.5 FROM rows")[0])


def _spare(database: Database, keys: list[str], where: str = "true") -> int:
    return int(
        database.row(f"SELECT count(*) - count(DISTINCT hash({', '.join(keys)})) FROM rows WHERE {where}")[0]
    )


def _is_one_slate(database: Database, keys: list[str]) -> bool:
    """A session's id, or one that is used again, has several items in a position."""
    place = [key for key in keys if key != "item_id"]
    return "position" in keys and _spare(database, place) <= 1.01 * _spare(database, keys)


def _unsure(database: Database, keys: list[str]) -> list[str]:
    click = "bool_or(click)" if "click" in database.names("rows") else "false"
    spare, least, of_clicks, of_others = database.row(
        f"""SELECT sum(copies - 1), min(copies),
            avg(copies) FILTER (clicked), avg(copies) FILTER (NOT clicked)
        FROM (SELECT count(*) AS copies, {click} AS clicked FROM rows GROUP BY {", ".join(keys)})"""
    )
    alike = f"{counted(spare, 'repeated row')}, alike in {', '.join(keys)}"
    is_sparse = (of_others or 1) < SKEW
    if is_sparse and (of_clicks or 0) > SKEW * (of_others or of_clicks or 1) and spare >= 20:
        sign = "most of them clicked, as after a join"
    elif least > 1 and "user_id" in keys and spare >= 500:
        sign = "and no row stands alone"
    else:
        return [f"Kept {alike}, as they may be real; --repeats merge drops them."]
    raise InputError(
        f"it has {alike}, {sign}. With no request or exact time, they could be real; "
        "give --repeats merge or --repeats keep"
    )
