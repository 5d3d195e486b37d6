"""Numbers the positions from 1, and leaves out those that one world cannot stand for."""

import math

from simulator.analysis.numbers import counted
from simulator.calibration.database import Database
from simulator.core.errors import InputError

MAX_POSITIONS = 50
RARE_POSITION = 0.1
"""A position with less than this share of the commonest one's rows is left out."""
LEAST_LEAD = 0.03
"""How far clicks must lean to the top, where 1 is all on top. Ten positions with a decay of 0.98 reach it."""
TELLING_CLICKS = 150
"""With fewer, even a steep curve may not show."""


def drop_shuffled_order(database: Database) -> list[str]:
    """A list's order gives its positions, unless it has no bearing on clicks. MIND shuffles its lists."""
    clicks, lead, most, variance = database.row(
        """SELECT count(*), sum((size + 1) / 2 - position), sum((size - 1) / 2), sum((size * size - 1) / 12)
        FROM (SELECT request_id, max(position) AS size FROM rows GROUP BY request_id)
        JOIN rows USING (request_id) WHERE click AND size > 1"""
    )
    if clicks < TELLING_CLICKS or lead > max(3 * math.sqrt(variance), LEAST_LEAD * most):
        return ["A row holds a slate, whose order gives the positions."]
    database.run("ALTER TABLE rows DROP COLUMN position")
    return ["A row holds a slate. Its top gets no more clicks than its end, so its order gives no positions."]


def number_positions(database: Database, column: str) -> list[str]:
    if database.row("SELECT count(*) FROM rows WHERE position IS NULL")[0]:
        raise InputError(
            f"some impressions have no value in column '{column}'; fill it in, or give --column position="
        )
    notes = _align_origins(database, column)
    database.run(
        f"""CREATE TEMP TABLE positions AS
        SELECT position::INTEGER AS logged, size, row_number() OVER (ORDER BY position) AS place
        FROM (SELECT position, count(*) AS size FROM rows GROUP BY position
              QUALIFY size >= {RARE_POSITION} * max(size) OVER () ORDER BY position LIMIT {MAX_POSITIONS})"""
    )
    [left_out] = database.row("DELETE FROM rows WHERE position NOT IN (SELECT logged FROM positions)")
    first, last, count, kept = database.row(
        "SELECT min(logged), max(logged), count(*), sum(size) FROM positions"
    )
    if left_out:
        notes.append(
            f"Left out {counted(left_out, 'row')} ({left_out / (kept + left_out):.1%}) in positions that are "
            f"rarely shown, or are past the first {MAX_POSITIONS}."
        )
    if first > 1 or last - first >= count:
        notes.append(f"The {count} positions from {first} to {last} are taken as 1 to {count}.")
    return notes


def _align_origins(database: Database, column: str) -> list[str]:
    """Every slate has a top. So if 0 is rarer than 1, some slates may count from 0 and some from 1."""
    sizes = dict(database.run("SELECT position, count(*) FROM rows GROUP BY position").fetchall())
    tops, seconds = sizes.get(0, 0), sizes.get(1, 0)
    if not 0 < tops < seconds:
        return []
    roles = database.names("rows")
    slate = [role for role in ("request_id", "user_id", "timestamp") if role in roles]
    if "request_id" in slate or len(slate) == 2:
        key = f"hash({', '.join(slate[:2])})"
        slates = f"""SELECT {key} AS slate, min(position) AS top, max(position) AS bottom, count(*) AS size
            FROM rows GROUP BY slate"""
        whole, from_zero, from_one, count = database.row(
            f"""SELECT avg((top <= 1 AND size = bottom - top + 1)::INTEGER), max(bottom) FILTER (top = 0),
                max(bottom) FILTER (top = 1), count(*) FILTER (top = 0) FROM ({slates})"""
        )
        if whole > 0.95 and from_one is not None and from_zero + 1 == from_one:
            database.run(
                f"""UPDATE rows SET position = position + 1
                WHERE {key} IN (SELECT slate FROM ({slates}) WHERE top = 0)"""
            )
            return [
                f"Positions count from 0 in {counted(count, 'slate')} and from 1 in the rest; aligned them."
            ]
        if (
            whole > 0.95 and from_zero == from_one
        ):  # Then 0 is a position that only some slates have, like a banner.
            return []
    if tops >= RARE_POSITION * seconds and seconds - tops > 4 * math.sqrt(seconds + tops):
        raise InputError(
            f"column '{column}' has {counted(tops, 'row')} in position 0 and {seconds:,} in position 1, "
            "so some slates seem to count from 0 and others from 1; renumber them, or give --column position="
        )
    return []
