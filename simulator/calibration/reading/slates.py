"""Makes the view `source`, with a text column for each role. A row that holds a slate becomes one an item."""

import re
from collections.abc import Sequence

from simulator.calibration.database import Database
from simulator.calibration.reading.source import BLANKS, Column, trimmed

Cell = str | list[str | None] | None
YES, NO = ("true", "t", "yes", "y"), ("false", "f", "no", "n")
_ENTRY = r"""[^\s,;|\[\](){}'"]+"""
_MARKED = r"(.+)[-:]([01])"
"""An item and its click in one word, as MIND writes them: `N123-1`."""


class Values:
    """What the first rows of a column hold."""

    def __init__(self, column: Column, cells: Sequence[Cell]) -> None:
        self.column = column
        self.texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
        self._cells = cells

    def lists(self) -> list[list[str]]:
        """Each cell, taken as a list."""
        return [
            re.findall(_ENTRY, cell) if isinstance(cell, str) else [each or "" for each in cell or ()]
            for cell in self._cells
        ]

    def entries(self) -> list[str]:
        return [entry for entries in self.lists() for entry in entries]

    def is_list(self) -> bool:
        """By its type or its brackets."""
        bracketed = sum(text[0] + text[-1] == "[]" for text in self.texts)
        return self.column.is_list or bracketed > len(self.texts) / 2

    def has_several(self) -> bool:
        return self.is_list() or any(len(entries) > 1 for entries in self.lists())

    def has_several_ids(self) -> bool:
        """Unlike a title, which has spaces too, they all hold a digit and are built alike."""
        shapes = {re.sub(r"\d+", "0", entry) for entry in self.entries()}
        are_ids = all("0" in shape for shape in shapes) and (len(shapes) == 1 or len(shapes) > 20)
        return self.is_list() or (self.has_several() and are_ids)

    def is_marked(self) -> bool:
        entries = self.entries()
        marked = sum(bool(re.fullmatch(_MARKED, entry)) for entry in entries)
        return self.has_several() and marked > 0.9 * len(entries)

    def is_flags(self) -> bool:
        return {entry.lower() for entry in self.entries()} <= {*YES, *NO, "0", "1", "0.0", "1.0", ""}

    def is_numbers(self) -> bool:
        return all(
            re.fullmatch(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?", text) or text.lower() in BLANKS
            for text in self.texts
        )

    def runs_beside(self, other: "Values") -> bool:
        """Whether it has an entry for each of the other's, in most rows."""
        pairs = list(zip(self.lists(), other.lists(), strict=True))
        alike = sum(len(ours) == len(theirs) for ours, theirs in pairs)
        return self.has_several() and alike > 0.9 * len(pairs)


def select_rows(database: Database, places: dict[str, int]) -> None:
    cells = ", ".join(f"{trimmed(f'c{place}::VARCHAR')} AS {role}" for role, place in places.items())
    database.run(
        f"""CREATE VIEW source AS
        SELECT {cells}, if(surplus IS NULL, NULL, 'surplus') AS flaw, row_number() OVER () AS row
        FROM cells"""
    )


def unnest_slates(database: Database, places: dict[str, int], values: Sequence[Values]) -> list[str]:
    """Returns the roles that the lists themselves fill."""
    items, click = values[places["item_id"]], values[places["click"]] if "click" in places else None
    is_marked = items.is_marked()
    beside = [role for role, place in places.items() if values[place].runs_beside(items)]
    beside = [role for role in beside if role != "timestamp" or values[places[role]].is_list()]
    by_id = click is not None and not ("click" in beside and click.is_flags())
    lists = {role: _as_list(places[role], values) for role in {"item_id", *beside, *["click"] * by_id}}
    whole = {role: lists.get(role) or trimmed(f"c{place}::VARCHAR") for role, place in places.items()}
    parts = {role: f"unnest({role})" if role in lists else role for role in places}
    flaws = [f"WHEN len({role}) <> len(item_id) THEN 'length {role}'" for role in beside]
    if by_id:
        # A column with blanks, saved by pandas, has 7.0 for 7.
        whole["click"] = (
            rf"[regexp_replace(id, '\.0$', '') FOR id IN {lists['click']} IF {trimmed('id')} NOT NULL]"
        )
        parts["click"] = "list_contains(click, unnest(item_id))::VARCHAR"
        flaws = [flaw for flaw in flaws if "length click" not in flaw]
        flaws.append("WHEN NOT list_has_all(item_id, click) THEN 'unshown click'")
    made = {"position": "generate_subscripts(item_id, 1)::VARCHAR", "request_id": "row::VARCHAR"}
    made = {role: sql for role, sql in made.items() if role not in places}
    cells = {role: trimmed(role) if role in lists else role for role in [*parts, *made]}
    if is_marked:
        cells["item_id"] = "if(item_id[-2] IN ('-', ':'), item_id[:-3], item_id)"
        if click is None:
            cells["click"] = "if(item_id[-2] IN ('-', ':'), item_id[-1], item_id)"
    database.run(
        f"""CREATE VIEW source AS SELECT {_named(cells)}, flaw, row FROM (
            SELECT {_named(parts | made)}, row,
                CASE WHEN surplus NOT NULL THEN 'surplus' {" ".join(flaws)} END AS flaw
            FROM (SELECT {_named(whole)}, surplus, row_number() OVER () AS row FROM cells))"""
    )
    return [role for role in cells if role not in places]


def _as_list(place: int, values: Sequence[Values]) -> str:
    if values[place].column.is_list:
        return f"coalesce(c{place}, [])"
    pattern = _ENTRY.replace("'", "''")
    return f"regexp_extract_all(coalesce({trimmed(f'c{place}')}, ''), '{pattern}')"


def _named(expressions: dict[str, str]) -> str:
    return ", ".join(f"{sql} AS {name}" for name, sql in expressions.items())
