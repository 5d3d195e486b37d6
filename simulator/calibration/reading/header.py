"""Finds the delimiter and the header of a text table, or names the columns of one that has none."""

import csv
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from simulator.calibration.reading.columns import fold, known_names

DELIMITERS = (",", ";", "\t", "|", "::")
_RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")
_LAYOUTS = {
    "MovieLens": (
        ["user_id", "item_id", "rating", "timestamp"],
        r"\d+(\t|::)\d+\1[0-5](\.\d)?\1\d{9,10}",
        r"[\t:][2-5](\.\d)?[\t:]+\d+$",  # A column of only 0 and 1 may be the click.
    ),
    "MIND": (
        ["impression_id", "user_id", "time", "history", "impressions"],
        r"\w+\t\w+\t[^\t]+\t[^\t]*\t\w+(-[01])?( \w+(-[01])?)*",
        r"-[01]$|\tN\d+ N\d+[^\t]*$",
    ),
}
"""Public data sets that come with no header: their columns, what every line is, and what some line holds."""


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    first_row: int
    """The number of lines above the data."""
    note: str | None = None


def find_header(lines: list[str], chosen: Mapping[str, str]) -> Header:
    known = known_names(chosen)
    delimiters = [each for each in DELIMITERS if any(each in line for line in lines)] or [" "]
    tables = {delimiter: [_cells(line, delimiter) for line in lines] for delimiter in delimiters}
    rows = [Header(row, mark, n + 1) for mark, table in tables.items() for n, row in enumerate(table)]
    # Of two rows that are as like a header, the narrower is a title.
    best = max(rows, key=lambda row: (_likeness(row.names, known), len(row.names)))
    if _likeness(best.names, known):
        return best

    widths = {mark: Counter(len(row) for row in table if len(row) > 1) for mark, table in tables.items()}
    delimiter = max(widths, key=lambda mark: max(((n, size) for size, n in widths[mark].items()), default=()))
    [(width, _)] = widths[delimiter].most_common(1) or [(1, 0)]
    start = next((n for n, row in enumerate(tables[delimiter]) if len(row) >= width), 0)
    first = tables[delimiter][start]
    if not any(map(_is_figure, first)) or first == [str(place) for place in range(width)]:
        return Header(first, delimiter, start + 1)
    data = [line.strip() for line in lines[start:] if line.strip()]
    for source, (names, every, some) in _LAYOUTS.items():
        if all(re.fullmatch(every, line) for line in data) and any(re.search(some, line) for line in data):
            return Header(names, delimiter, start, f"It has no header, and is laid out as {source} is.")
    numbers = [str(place + 1) for place in range(width)]
    return Header(numbers, delimiter, start, "It has no header, so its columns go by number.")


def _cells(line: str, delimiter: str) -> list[str]:
    # The csv module takes a delimiter of one character only.
    cells = next(csv.reader([line.replace(delimiter, "\x1f")], delimiter="\x1f", skipinitialspace=True), [])
    return [_RECBOLE_TYPE.sub("", cell.replace("\x1f", delimiter).strip()) for cell in cells]


def _likeness(cells: list[str], known: set[str]) -> int:
    """A row of data may hold one such name too, like the event `click`, but it holds figures beside it."""
    count = len(known & {fold(cell) for cell in cells})
    return 0 if count == 1 and (len(cells) == 1 or any(map(_is_figure, cells))) else count


def _is_figure(cell: str) -> bool:
    """A number, a date or a time."""
    return bool(re.fullmatch(r"-?\d[\d.,:/ +TZ-]*([AP]M)?", cell))
