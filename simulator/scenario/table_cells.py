"""A world's table, from the bytes of a CSV or Parquet file to checked columns."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv, parquet

from simulator.core.arrays import Doubles, Longs
from simulator.core.errors import InputError
from simulator.core.headers import fold, named_header

_HEADER_LINES = 20
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


class Cells:
    """The columns that have known names. Rows count as in a spreadsheet, or in Parquet from 1."""

    def __init__(self, content: bytes, names: Collection[str], most_rows: int) -> None:
        known = {fold(name): name for name in names}
        try:
            table, first = (
                _parquet(content, most_rows) if content[:4] == b"PAR1" else _text(content, set(known))
            )
        except pa.ArrowException as error:
            raise InputError(f"cannot read it: {str(error)[:200]}") from None
        self._columns: dict[str, dict[int, pa.Array]] = {}
        """By name. A vector may be spread over columns, like `vector_0`, which go by that number."""
        self.header = table.column_names
        for header, column in zip(self.header, table.columns, strict=True):
            stem = fold(header).rstrip("0123456789")
            if stem in known:
                own, number = (
                    self._columns.setdefault(known[stem], {}),
                    int(fold(header)[len(stem) :][:9] or -1),
                )
                if number in own or (own and -1 in (number, *own)):
                    raise InputError(f"two columns could each be `{known[stem]}`")
                own[number] = column.combine_chunks()
        filled = np.zeros(len(table), bool)
        for column in (column for own in self._columns.values() for column in own.values()):
            filled |= pc.is_valid(column).to_numpy(zero_copy_only=False)
        self._kept = np.flatnonzero(filled)
        self.rows: Longs = self._kept + first
        if len(self.rows) > most_rows:
            raise InputError(f"it has {len(self.rows):,} rows, over the limit of {most_rows:,}")

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def refuse(self, name: str, wrong: NDArray[np.bool_], need: str) -> None:
        if wrong.any():
            place = int(wrong.argmax())
            cells = [str(column[place].as_py()) for column in self._parts(name) if column[place].is_valid]
            found = repr(" ".join(cells)[:60]) if cells else "no value"
            raise InputError(f"row {self.rows[place]:,} has {found} in column `{name}`, which needs {need}")

    def texts(self, name: str) -> NDArray[np.str_]:
        column = self._only(name)
        self.refuse(name, pc.is_null(column).to_numpy(zero_copy_only=False), "a value")
        return np.asarray(self._as(column, pa.string(), name).to_numpy(zero_copy_only=False), str)

    def numbers(self, name: str, fits: Callable[[Doubles], Any], need: str) -> Doubles:
        values = self._floats(self._only(name), name)
        self.refuse(name, ~(np.isfinite(values) & fits(values)), need)
        return values

    def vectors(self, name: str, fits: Callable[[Doubles], Any], need: str) -> Doubles:
        parts = self._parts(name)
        if len(parts) > 1 or pa.types.is_floating(parts[0].type) or pa.types.is_integer(parts[0].type):
            values = np.column_stack([self._floats(part, name) for part in parts])
        else:
            lists = _as_lists(parts[0]) if not pa.types.is_nested(parts[0].type) else parts[0]
            lengths = pc.fill_null(pc.list_value_length(lists), 0).to_numpy()
            usual = max(int(np.bincount(lengths).argmax()), 1)
            self.refuse(name, lengths != usual, f"{usual} numbers, as most rows have")
            values = self._floats(pc.list_flatten(lists), name).reshape(-1, usual)
        self.refuse(name, ~(np.isfinite(values) & fits(values)).all(axis=1), need)
        return values

    def _parts(self, name: str) -> list[pa.Array]:
        return [column.take(self._kept) for _, column in sorted(self._columns[name].items())]

    def _only(self, name: str) -> pa.Array:
        if len(parts := self._parts(name)) > 1:
            raise InputError(f"{len(parts)} columns could each be `{name}`")
        return parts[0]

    def _floats(self, column: pa.Array, name: str) -> Doubles:
        """NaN for what is no number. A decimal comma and a percent sign are understood."""
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        text = self._as(column, pa.string(), name)
        ambiguous = (
            pc.match_substring_regex(text, r"^[1-9]\d{0,2}[.,]\d{3}$") if name.startswith("past_") else False
        )
        bare = pc.replace_substring(pc.replace_substring(pc.utf8_rtrim(text, "% "), "−", "-"), ",", ".")
        is_number = pc.and_not(pc.match_substring_regex(bare, _NUMBER), ambiguous)
        values = pc.if_else(is_number, bare, None).cast(pa.float64())
        return np.asarray(
            pc.if_else(pc.ends_with(text, "%"), pc.divide(values, 100), values).to_numpy(zero_copy_only=False)
        )

    def _as(self, column: pa.Array, kind: pa.DataType, name: str) -> pa.Array:
        try:
            return column.cast(kind)
        except pa.ArrowException:
            raise InputError(
                f"column `{name}` holds {column.type}, and needs one value in each row"
            ) from None


def _as_lists(column: pa.Array) -> pa.Array:
    """Such as `[0.1, 0.2]`, `0.1 0.2` or `0,1 0,2`."""
    text = pc.utf8_trim(column.cast(pa.string()), "[](){} \t\n")
    has_decimal_commas = pc.any(pc.match_substring_regex(text, r"^[^.]*\d,\d+[\s;|]+[-+\d][^.]*$")).as_py()
    return pc.split_pattern_regex(text, r"[\s;|]+" if has_decimal_commas else r"[\s;|,]+")


def _parquet(content: bytes, most_rows: int) -> tuple[pa.Table, int]:
    file = parquet.ParquetFile(pa.BufferReader(content))
    if file.metadata.num_rows > most_rows:
        raise InputError(f"it has {file.metadata.num_rows:,} rows, over the limit of {most_rows:,}")
    return file.read(), 1


def _text(content: bytes, known: set[str]) -> tuple[pa.Table, int]:
    """Every cell as text, or null if it is blank; and the number of the first row."""
    try:
        text = content.decode(json.detect_encoding(content)).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError("it is neither Parquet nor text in UTF-8; save it as CSV in UTF-8") from None
    text = unicodedata.normalize("NFKC", text)
    lines = re.split(r"\r\n?|\n", text, maxsplit=_HEADER_LINES)
    header = named_header([line[:100_000] for line in lines[:_HEADER_LINES]], known)
    if header is None:  # A single column has no delimiter to tell a header by.
        start = next((n for n, line in enumerate(lines[:_HEADER_LINES]) if fold(line) in known), 0)
        names, delimiter, above = [lines[start].strip(' "')[:200]], ",", start + 1
    else:
        names, delimiter, above = header.names, header.delimiter[0], header.first_row
    numbers = [str(place) for place in range(len(names))]
    body = "\n".join([*lines[above:], delimiter * (len(names) - 1)]) + "\n"
    misfits: list[csv.InvalidRow] = []

    def note(row: csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    table = csv.read_csv(
        pa.BufferReader(re.sub(r"(?m)^[ \t]+$", "", body).encode()),
        csv.ReadOptions(column_names=numbers, use_threads=False, block_size=2**24),
        csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(numbers, pa.string())),
    )
    if misfits:
        raise InputError(
            f"row {misfits[0].number + above:,} has {misfits[0].actual_columns} cells, and the header has "
            f"{len(names)}; put quotes around a cell that holds a '{delimiter}'"
        )
    cells = [pc.utf8_trim_whitespace(column) for column in table.columns]
    return pa.table([pc.if_else(pc.equal(each, ""), None, each) for each in cells], names), above + 1
