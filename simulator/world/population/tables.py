"""A world's tables as plain columns, and how they fit together."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Floats, Ints, Longs
from simulator.core.errors import InputError
from simulator.world.settings import CoreSettings

Table = dict[str, NDArray[Any]]
"""Items and users have a row each, and users' vectors go by peak. Attraction has both ids, and a matrix."""
PARTS = ("users", "items", "attraction")
MAX_ITEMS_IN_FULL = 5000
"""With a table of attractions, the oracle tries every item."""


class WorldTables(NamedTuple):
    """A part that no table gives has no columns."""

    users: Table
    items: Table
    attraction: Floats | None
    """By the rows of the other two."""

    @property
    def dimensions(self) -> int:
        return max(
            (self.items[name].shape[1] for name in ("vector", "content") if name in self.items), default=0
        )

    @property
    def topics(self) -> int:
        return int(self.items["category"].max()) + 1 if "category" in self.items else 0


def tables_of(settings: CoreSettings, known: Mapping[str, Table]) -> WorldTables | None:
    """Joined, and checked against each other and the settings."""
    names = [getattr(settings, part).table for part in PARTS]
    if not any(names):
        return None
    users, items, pairs = (known[name] if name else {} for name in names)
    attraction = None
    if pairs:
        users, items = users or {"user_id": pairs["user_id"]}, items or {"item_id": pairs["item_id"]}
        attraction = pairs["attraction"][np.ix_(_places(users, pairs, "user"), _places(items, pairs, "item"))]
    tables = WorldTables(users, items, attraction)
    _check(tables, settings)
    return tables


def _places(table: Table, pairs: Table, noun: str) -> Longs:
    place_of = {name: place for place, name in enumerate(pairs[f"{noun}_id"].tolist())}
    for name in table[f"{noun}_id"].tolist():
        if name not in place_of:
            raise InputError(f"the table of attractions has no {noun} '{name}', which that of {noun}s has")
    return np.array([place_of[name] for name in table[f"{noun}_id"].tolist()], np.int64)


def _check(tables: WorldTables, settings: CoreSettings) -> None:
    users, items = tables.users, tables.items
    if "vector" in users and "vector" not in items:
        raise InputError("the users have vectors, so `world.items.from` needs a table with vectors too")
    if "vector" in users and (own := users["vector"].shape[2]) != (theirs := items["vector"].shape[1]):
        raise InputError(f"the users' vectors have {own} numbers, and the items' have {theirs}")
    if tables.attraction is not None and "attraction" in items:
        raise InputError("the items have a column `attraction`, and `world.attraction.from` gives it too")
    if tables.attraction is not None and settings.items.count > MAX_ITEMS_IN_FULL:
        raise InputError(f"a world with a table of attractions can have {MAX_ITEMS_IN_FULL:,} items")
    for key, has, needs in (
        ("dimensions", settings.dimensions, tables.dimensions),
        ("topics.count", settings.topics.count, tables.topics),
    ):
        if has < needs:
            raise InputError(f"`world.{key}` is {has}, but the table of items needs {needs}")


def by_size(groups: Longs) -> Ints:
    """The same groups, numbered from the largest."""
    return np.asarray(np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups], np.int32)
