"""Finds ids that stand for nobody or nothing. Users with such an id become unknown."""

from collections.abc import Sequence

from simulator.analysis.numbers import counted
from simulator.calibration.database import Database
from simulator.calibration.reading.casting import as_id
from simulator.core.errors import InputError

_WORDS = (
    "guest anonymous anon unknown undefined nil missing default unset logged_out not_logged_in nobody "
    "(none) (null) - -- ? -1 -1.0 -99 -999 -9999 00000000-0000-0000-0000-000000000000"
)
NOBODY = sorted({spell(word) for word in _WORDS.split() for spell in (str.lower, str.upper, str.title)})
ZEROS = ("0", "0.0")
"""They often stand for guests, but as often for the first user."""
LEAD, ZERO_LEAD = 5, 1.5
"""An id is shared if it has this many times the rows of the busiest true user."""
MIN_SHARE, MIN_USERS, MAX_SHARED = 0.02, 10, 5
MIN_ROWS, MAX_ROWS_OF_ONLY_USER = 50, 500


def forget_guests(database: Database, column: str, named: Sequence[str] | None) -> list[str]:
    notes = _forget(database, [each for each in named if each] if named is not None else NOBODY)
    if named is None and (shared := _shared_ids(database, column)):
        notes += _forget(database, shared)
        notes.append("No one user is likely to have so many rows. If one does, give --guest ''.")
    return notes


def drop_padding(database: Database) -> list[str]:
    """Slates of a fixed length have the item -1 where nothing was shown."""
    padding = ", ".join(as_id(f"'{text}'") for text in ("-1", "-1.0"))
    [count] = database.row(f"DELETE FROM rows WHERE item_id IN ({padding})")
    return [f"Left out {counted(count, 'row')} with the item -1, as empty positions."] if count else []


def _forget(database: Database, ids: Sequence[str]) -> list[str]:
    hashed = f"SELECT text, {as_id('text')} AS user_id FROM (SELECT unnest(?::VARCHAR[]) AS text)"
    found = database.run(
        f"SELECT text, count(*) FROM rows JOIN ({hashed}) USING (user_id) GROUP BY text ORDER BY text",
        list(ids),
    ).fetchall()
    if found:
        database.run(
            f"UPDATE rows SET user_id = NULL WHERE user_id IN (SELECT user_id FROM ({hashed}))", list(ids)
        )
    return [
        f"The user '{text[:40]}' is taken for guests: {counted(size, 'row')} with no known user."
        for text, size in found
    ]


def _shared_ids(database: Database, column: str) -> list[str]:
    """The few ids, if any, that have far more rows than every other."""
    busiest = database.run(
        f"""SELECT user_id, count(*) AS size, sum(size) OVER () FROM rows WHERE user_id NOT NULL
        GROUP BY user_id ORDER BY size DESC, user_id LIMIT {MIN_USERS}"""
    ).fetchall()
    sizes = [size for _, size, _ in busiest]
    if len(sizes) == 1 and sizes[0] >= MAX_ROWS_OF_ONLY_USER:
        raise InputError(
            f"column '{column}' holds one user only, so its ids were lost or rounded; export them again, or "
            "leave the column out with --column user_id="
        )
    if len(sizes) < MIN_USERS:
        return []
    least = max(MIN_SHARE * busiest[0][2], MIN_ROWS)
    leads = [n + 1 for n in range(MAX_SHARED) if sizes[n] >= max(LEAD * sizes[n + 1], least)]
    count = max(leads, default=0)
    shared = [_text_of(database, user) for user, _, _ in busiest[:count]]
    if sizes[count] >= ZERO_LEAD * sizes[count + 1]:
        hashes = database.row(f"SELECT {', '.join(as_id(repr(zero)) for zero in ZEROS)}")
        shared += [zero for zero, user in zip(ZEROS, hashes, strict=True) if user == busiest[count][0]]
    return shared


def _text_of(database: Database, user: int) -> str:
    return str(database.row(f"SELECT user_id FROM source WHERE {as_id('user_id')} = {user} LIMIT 1")[0])
