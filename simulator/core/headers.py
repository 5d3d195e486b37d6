"""Finds the header of a text table by the names that it is expected to have."""

import csv
import re
import unicodedata
from typing import NamedTuple

DELIMITERS = (",", ";", "\t", "|", "::")
_RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    first_row: int
    """The number of lines above the data."""
    note: str | None = None


def fold(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def cells_by_delimiter(lines: list[str]) -> dict[str, list[list[str]]]:
    delimiters = [each for each in DELIMITERS if any(each in line for line in lines)] or [" "]
    return {delimiter: [_cells(line, delimiter) for line in lines] for delimiter in delimiters}


def named_header(lines: list[str], known: set[str]) -> Header | None:
    """The line that holds the most of those folded names, if any does."""
    tables = cells_by_delimiter(lines)
    rows = [Header(row, mark, n + 1) for mark, table in tables.items() for n, row in enumerate(table)]
    # Of two rows that are as like a header, the narrower is a title.
    best = max(rows, key=lambda row: (_likeness(row.names, known), len(row.names)))
    return best if _likeness(best.names, known) else None


def _cells(line: str, delimiter: str) -> list[str]:
    # The csv module takes a delimiter of one character only.
    cells = next(csv.reader([line.replace(delimiter, "\x1f")], delimiter="\x1f", skipinitialspace=True), [])
    return [_RECBOLE_TYPE.sub("", cell.replace("\x1f", delimiter).strip()) for cell in cells]


def _likeness(cells: list[str], known: set[str]) -> int:
    """A row of data may hold one such name too, like the event `click`, but it holds figures beside it."""
    count = len(known & {fold(cell) for cell in cells})
    return 0 if count == 1 and (len(cells) == 1 or any(map(is_figure, cells))) else count


def is_figure(cell: str) -> bool:
    """A number, a date or a time."""
    return bool(re.fullmatch(r"-?\d[\d.,:/ +TZ-]*([AP]M)?", cell))
