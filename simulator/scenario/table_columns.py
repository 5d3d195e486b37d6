"""What each of a world's tables may hold."""

from collections.abc import Callable
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from simulator.core.arrays import Doubles, Ints, Longs
from simulator.core.errors import InputError
from simulator.scenario.table_cells import Cells
from simulator.world.population.tables import Table, by_size
from simulator.world.settings import MAX_ITEMS, MAX_PEAKS

MAX_USER_ROWS, MAX_PAIRS, MAX_CATEGORIES, MAX_DIMENSIONS = 2_000_000, 10_000_000, 200, 128

Need = tuple[Callable[[Doubles], NDArray[np.bool_]], str]
_MODERATE: Need = (lambda values: np.abs(values) <= 100, "numbers from −100 to 100")
_SPREAD: Need = (lambda values: (values >= 0) & (values <= 100), "numbers from 0 to 100")
_POSITIVE: Need = (lambda values: (values > 0) & (values <= 1e12), "a number above 0")
_COUNT: Need = (lambda values: (values >= 0) & (values <= 1e15), "a count of 0 or more, with no separator")
_CHANCE: Need = (lambda values: (values >= 0) & (values <= 1), "a chance from 0 to 1")
_VECTORS = ("vector", "vector_noise", "content")
_OF_ITEMS = {
    **dict.fromkeys(("vector", "quality", "content"), _MODERATE),
    **dict.fromkeys(("vector_noise", "quality_noise"), _SPREAD),
    **dict.fromkeys(("past_exposures", "past_clicks"), _COUNT),
    "attraction": _CHANCE,
    "price": _POSITIVE,
}
_OF_USERS = {
    **dict.fromkeys(("vector", "bias"), _MODERATE),
    **dict.fromkeys(("vector_noise", "bias_noise"), _SPREAD),
    **dict.fromkeys(("weight", "activity"), _POSITIVE),
}
_NEEDS = {
    "vector_noise": "vector",
    "quality_noise": "quality",
    "bias_noise": "bias",
    "past_clicks": "past_exposures",
    "past_exposures": "past_clicks",
}


def read_items(content: bytes) -> Table:
    cells = _open(content, ["item_id"], [*_OF_ITEMS, "category", "format"], MAX_ITEMS)
    ids, places = _distinct(cells.texts("item_id"))
    cells.refuse("item_id", _repeats(places), "an id that no earlier row has")
    table = {"item_id": ids, **_values(cells, _OF_ITEMS)}
    if "past_clicks" in table:
        cells.refuse(
            "past_clicks", table["past_clicks"] > table["past_exposures"], "no more than `past_exposures`"
        )
    if "format" in cells:
        formats = np.char.lower(cells.texts("format"))
        cells.refuse("format", ~np.isin(formats, ["short", "long"]), "short or long")
        table["format"] = formats == "long"
    if "category" in cells:
        table["category"] = _categories(cells.texts("category"))
    return table


def read_users(content: bytes) -> Table:
    cells = _open(content, ["user_id"], [*_OF_USERS], MAX_USER_ROWS)
    (ids, users), values = _distinct(cells.texts("user_id")), _values(cells, _OF_USERS)
    order = np.argsort(users, kind="stable")
    firsts = order[np.searchsorted(users[order], np.arange(len(ids)))]
    peaks = np.argsort(order) - np.searchsorted(users[order], users)
    most = MAX_PEAKS if "vector" in values else 1
    cells.refuse("user_id", peaks >= most, f"at most {most} row{'s' * (most > 1)} of each user")
    table: Table = {"user_id": ids}
    for name in values.keys() & {"activity", "bias", "bias_noise"}:
        table[name] = values[name][firsts]
        cells.refuse(name, values[name] != table[name][users], "the same value in all rows of a user")
    if "vector" in values:
        values.setdefault("weight", np.ones(len(users), np.float32))
        for name in values.keys() & {"vector", "vector_noise", "weight"}:
            table[name] = np.zeros((len(ids), peaks.max() + 1, *values[name].shape[1:]), np.float32)
            table[name][users, peaks] = values[name]
    return table


def read_attraction(content: bytes) -> Table:
    cells = _open(content, ["user_id", "item_id", "attraction"], [], MAX_PAIRS)
    (user_ids, users), (item_ids, items) = (_distinct(cells.texts(name)) for name in ("user_id", "item_id"))
    pairs = users * len(item_ids) + items
    cells.refuse("item_id", _repeats(pairs), "an item that no earlier row has for that user")
    if len(pairs) < len(user_ids) * len(item_ids):
        user = int((np.bincount(users) < len(item_ids)).argmax())
        item = np.setdiff1d(np.arange(len(item_ids)), items[users == user])[0]
        raise InputError(
            f"it has no row for user '{user_ids[user]}' and item '{item_ids[item]}', and needs every pair"
        )
    matrix = np.empty((len(user_ids), len(item_ids)), np.float32)
    matrix[users, items] = cells.numbers("attraction", *_CHANCE)
    return {"user_id": user_ids, "item_id": item_ids, "attraction": matrix}


READERS = {"users": read_users, "items": read_items, "attraction": read_attraction}


def _open(content: bytes, required: list[str], optional: list[str], most_rows: int) -> Cells:
    cells = Cells(content, [*required, *optional], most_rows)
    for name in [*required, *(_NEEDS[name] for name in optional if name in _NEEDS and name in cells)]:
        if name not in cells:
            found = ", ".join(header[:40] for header in cells.header[:20])
            raise InputError(f"it needs a column `{name}`, and has: {found}")
    for header in cells.header:
        _check_spelling(header, [name for name in optional if name not in cells])
    if not len(cells.rows):
        raise InputError("it has a header and no rows")
    return cells


def _check_spelling(header: str, absent: list[str]) -> None:
    """Other columns are left alone, so a slip of the pen would go unnoticed."""
    for name in get_close_matches(header.strip().lower(), absent, 1, cutoff=0.85):
        raise InputError(f"is the column '{header}' meant to be `{name}`? If not, give it another name")


def _values(cells: Cells, needs: dict[str, Need]) -> Table:
    table: Table = {
        name: (cells.vectors if name in _VECTORS else cells.numbers)(name, *need).astype(np.float32)
        for name, need in needs.items()
        if name in cells
    }
    for name in table.keys() & set(_VECTORS):
        if table[name].shape[1] > MAX_DIMENSIONS:
            raise InputError(
                f"`{name}` has {table[name].shape[1]} numbers, over the limit of {MAX_DIMENSIONS}"
            )
    if "vector_noise" in table:
        if table["vector_noise"].shape[1] not in (1, width := table["vector"].shape[1]):
            raise InputError(f"`vector_noise` needs one number in each row, or {width} as `vector` has")
        table["vector_noise"] = table["vector_noise"] + 0 * table["vector"]
    return table


def _distinct(texts: NDArray[np.str_]) -> tuple[NDArray[np.str_], Longs]:
    """In the order in which they first occur, and the place of each text among them."""
    encoded = pa.array(texts).dictionary_encode()
    return np.asarray(
        encoded.dictionary.to_numpy(zero_copy_only=False), str
    ), encoded.indices.to_numpy().astype(np.int64)


def _repeats(keys: Longs) -> NDArray[np.bool_]:
    order, repeats = np.argsort(keys, kind="stable"), np.zeros(len(keys), np.bool_)
    repeats[order[1:]] = np.diff(keys[order]) == 0
    return repeats


def _categories(texts: NDArray[np.str_]) -> Ints:
    """Small whole numbers stay as they are. Anything else is numbered by size, from the largest."""
    names, places = _distinct(np.char.rstrip(np.char.lower(texts), "."))
    if len(names) > MAX_CATEGORIES:
        raise InputError(f"`category` has {len(names):,} values, over the limit of {MAX_CATEGORIES}")
    if set(names.tolist()) <= set(map(str, range(MAX_CATEGORIES))):
        return np.asarray(names.astype(np.int32)[places])
    return by_size(places)
