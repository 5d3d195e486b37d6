"""A log as pairs of user and item: those to learn from, and those that are held out."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simulator.calibration.database import Database
from simulator.calibration.tastes.factors import AXES, Cells, main_directions
from simulator.core.arrays import Doubles, Floats, Ints, Longs

MAX_CELLS, MAX_USERS, MAX_ITEMS = 3_000_000, 100_000, 100_000
UNCHOSEN = 12
"""For each interaction, so many of the items that the user did not choose are drawn."""
_ROWS_A_TRAIT = 60
"""More traits than that would explain a side's tastes by chance."""

Kind = Literal["impressions", "interactions", "ratings"]


class Pairs(NamedTuple):
    kind: Kind
    seen: Cells
    held_out: Cells
    """Of the same users and items."""
    user_ids: Longs
    item_ids: Longs
    """Hashes, salted by the log's own content."""
    categories: Longs | None
    """Of each item, from 0."""
    activity: Doubles
    """Each user's rows."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.user_ids), len(self.item_ids)


def pairs_in(
    database: Database, roles: frozenset[str], counts: dict[str, int], is_held: str, attention: Doubles
) -> Pairs:
    """Whole users are sampled if there are too many. `is_held` is SQL, and `attention` goes by position."""
    kind: Kind = "impressions" if "click" in roles else "ratings" if "rating" in roles else "interactions"
    cells = counts["row"] * (3 if kind == "interactions" else 1)
    one_item_in = math.ceil(counts["item"] / MAX_ITEMS)
    one_user_in = math.ceil(max(cells / one_item_in / MAX_CELLS, counts["user"] / MAX_USERS))
    value = {"impressions": "count(*) FILTER (click)", "ratings": "avg(rating)", "interactions": "1"}[kind]
    looked = "avg($1[position])" if "position" in roles else "$1[1]"
    database.run(
        f"""CREATE OR REPLACE TEMP TABLE pairs AS
        SELECT user_id, item_id, {is_held} AS held, count(*) AS trials, {value} AS value,
            {looked} AS attention, {"min(category)" if "category" in roles else "0"} AS category
        FROM log WHERE user_id NOT NULL AND hash(user_id, 1) % {one_user_in} = 0
            AND hash(item_id, 1) % {one_item_in} = 0 {"AND rating NOT NULL" * (kind == "ratings")}
        GROUP BY user_id, item_id, held""",
        attention.tolist(),
    )
    [salt] = database.row("SELECT coalesce(bit_xor(hash(user_id, item_id, held, trials)), 0) FROM pairs")
    for noun in ("user", "item"):
        database.run(
            f"""CREATE OR REPLACE TEMP TABLE {noun}s AS
            SELECT {noun}_id, md5_number_lower(concat({noun}_id, '-{salt}')) >> 1 AS name,
                row_number() OVER (ORDER BY name) - 1 AS {noun}_row, sum(trials) AS size,
                dense_rank() OVER (ORDER BY min(category)) - 1 AS kind
            FROM pairs WHERE NOT held GROUP BY {noun}_id"""
        )
    users, items = (database.run(f"FROM {noun}s ORDER BY name").fetchnumpy() for noun in ("user", "item"))
    seen, held_out = (_cells(database, kind, held) for held in (False, True))
    database.run("DROP TABLE pairs")
    categories = np.asarray(items["kind"], np.int64) if "category" in roles else None
    ids = (np.asarray(table["name"]).astype(np.int64) for table in (users, items))
    return Pairs(
        kind, seen, held_out, next(ids), next(ids), categories, np.asarray(users["size"], np.float64)
    )


def _cells(database: Database, kind: Kind, held: bool) -> Cells:
    columns = database.run(
        f"""SELECT user_row::INTEGER, item_row::INTEGER,
            {"trials" if kind == "impressions" else 1}::FLOAT AS trials,
            value::FLOAT, attention::FLOAT, 0::FLOAT
        FROM pairs JOIN users USING (user_id) JOIN items USING (item_id) WHERE held = {held}
        ORDER BY user_row, item_row"""
    ).fetchnumpy()
    return Cells(*map(np.asarray, columns.values()))


def with_unchosen(chosen: Cells, shape: tuple[int, int]) -> Cells:
    """Adds a sample of the other pairs. Each cell's offset undoes the sampling."""
    rng = np.random.default_rng(0)
    each = min(UNCHOSEN, MAX_CELLS / len(chosen.users) - 1)
    draws = np.ceil(each * np.bincount(chosen.users, minlength=shape[0])).astype(np.int64)
    chances = np.sqrt(np.bincount(chosen.items, minlength=shape[1]) + 1.0)
    chances /= chances.sum()
    own = chosen.users.astype(np.int64) * shape[1] + chosen.items
    drawn = np.repeat(np.arange(shape[0]), draws) * shape[1] + rng.choice(shape[1], draws.sum(), p=chances)
    keys = np.sort(np.concatenate([own, drawn]))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    users, items = (part.astype(np.int32) for part in np.divmod(keys, shape[1]))
    values, ones = np.zeros(len(keys), np.float32), np.ones(len(keys), np.float32)
    values[np.searchsorted(keys, own)] = 1
    offsets = -np.log(-np.expm1(-draws[users] * chances[items]))
    return Cells(users, items, ones, values, ones, offsets.astype(np.float32))


def traits_of(pairs: Pairs) -> tuple[Floats, Floats]:
    """What was shown or rated tells of tastes too, and so do an item's category and reach."""
    seen, shape = pairs.seen, pairs.shape
    patterns = [np.zeros((count, 0)) for count in shape]
    reach = [np.log1p(np.bincount(rows, seen.trials)) for rows in (seen.users, seen.items)]
    if pairs.kind != "interactions":  # There they are what is to be explained.
        shown = csr_array((np.log1p(seen.trials), (seen.users, seen.items)), shape)
        patterns = [
            np.column_stack([(size - size.mean()) / max(size.std(), 1e-9), own])[
                :, : len(own) // _ROWS_A_TRAIT
            ]
            for size, own in zip(reach, main_directions(shown, AXES), strict=True)
        ]
    if pairs.categories is not None:
        patterns[1] = np.column_stack([patterns[1], 2 * _one_hot(pairs.categories)])
    users, items = (np.asarray(each - each.mean(axis=0), np.float32) for each in patterns)
    return users, items


def _one_hot(groups: Longs | Ints) -> Doubles:
    """Of those that have several members."""
    return np.asarray(groups[:, None] == np.flatnonzero(np.bincount(groups) >= 10), np.float64)
