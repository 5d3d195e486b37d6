"""Finds the delimiter and the header of a text table, or names the columns of one that has none."""

import re
from collections import Counter
from collections.abc import Mapping

from simulator.calibration.reading.columns import known_names
from simulator.core.headers import Header, cells_by_delimiter, is_figure, named_header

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


def find_header(lines: list[str], chosen: Mapping[str, str]) -> Header:
    if header := named_header(lines, known_names(chosen)):
        return header
    tables = cells_by_delimiter(lines)
    widths = {mark: Counter(len(row) for row in table if len(row) > 1) for mark, table in tables.items()}
    delimiter = max(widths, key=lambda mark: max(((n, size) for size, n in widths[mark].items()), default=()))
    [(width, _)] = widths[delimiter].most_common(1) or [(1, 0)]
    start = next((n for n, row in enumerate(tables[delimiter]) if len(row) >= width), 0)
    first = tables[delimiter][start]
    if not any(map(is_figure, first)) or first == [str(place) for place in range(width)]:
        return Header(first, delimiter, start + 1)
    data = [line.strip() for line in lines[start:] if line.strip()]
    for source, (names, every, some) in _LAYOUTS.items():
        if all(re.fullmatch(every, line) for line in data) and any(re.search(some, line) for line in data):
            return Header(names, delimiter, start, f"It has no header, and is laid out as {source} is.")
    numbers = [str(place + 1) for place in range(width)]
    return Header(numbers, delimiter, start, "It has no header, so its columns go by number.")
