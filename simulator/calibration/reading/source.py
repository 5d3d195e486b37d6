"""Opens a file, or a folder of parts, as the view `cells`: columns `c0`, `c1`, … of text or lists of text."""

import glob
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import duckdb
from xopen import xopen

from simulator.calibration.database import Database
from simulator.calibration.reading.columns import listing
from simulator.calibration.reading.header import find_header
from simulator.calibration.reading.options import LogFile
from simulator.core.errors import InputError
from simulator.core.headers import Header

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType

HEADER_LINES, TITLE_LINES = 50, 3
MAX_LINE, CHUNK = 100_000, 2**22
BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>", "nat")
_END = "end of the copy"
"""A last row in quotes. It is an error if an earlier quote is still open, and has swallowed rows."""
_EXPORTED = re.compile(r"arm_\d+_replicate_\d+\.parquet")


class Column(NamedTuple):
    name: str
    sql: str
    is_list: bool = False
    exact_below: int = 2**53
    """A float holds every whole number below this."""


class Source(NamedTuple):
    columns: list[Column]
    notes: list[str]


def open_source(database: Database, file: LogFile) -> Source:
    """Neither a path nor a name is ever part of a query."""
    parts, in_folder = _parts(file.path), file.path.is_dir()
    notes, surplus = [f"It is a folder of {len(parts):,} files."] * (len(parts) > 1), "NULL"
    if all(map(_is_parquet, parts)):
        # DuckDB would read a name like `log[1].parquet` as a pattern.
        paths = [glob.escape(str(part.absolute())) for part in parts]
        _check_alike(parts, [database.connection.read_parquet(path).columns for path in paths])
        table = database.connection.read_parquet(paths, hive_partitioning=in_folder, union_by_name=True)
        columns = list(_columns_of(table))
    elif any(map(_is_parquet, parts)):
        other = next(part for part in parts if not _is_parquet(part))
        raise InputError(f"it holds both Parquet and other files, like {other.name}; name the log's file")
    else:
        # The copies keep their folders, whose names may hold columns, like `date=2026-01-31`.
        folders = [part.parent.relative_to(file.path) if in_folder else "" for part in parts]
        copies = [database.folder / "parts" / folder / f"{n}.txt" for n, folder in enumerate(folders)]
        headers = [_copy_as_utf8(part, copy, file) for part, copy in zip(parts, copies, strict=True)]
        _check_alike(parts, [header.names if header else ["JSON"] for header in headers], in_order=True)
        paths = [glob.escape(str(copy)) for copy in copies]
        if header := headers[0]:
            table, width = _read_csv(database, paths, header, in_folder), len(header.names)
            columns = [Column(name, f"#{place + 1}") for place, name in enumerate(header.names)]
            columns += list(_columns_of(table))[width + 1 :]
            notes, surplus = notes + ([header.note] if header.note else []), trimmed(f"#{width + 1}")
        else:
            table = _read_json(database, paths, in_folder)
            columns = list(_columns_of(table))
    table.create_view("file")
    cells = [f"{each.sql}::VARCHAR{'[]' * each.is_list} AS c{place}" for place, each in enumerate(columns)]
    database.run(f"CREATE VIEW cells AS SELECT {', '.join(cells)}, {surplus} AS surplus FROM file")
    return Source(columns, notes)


def trimmed(cell: str) -> str:
    """SQL for the text without its padding, or NULL if it says that there is no value."""
    blanks = ", ".join(f"'{blank}'" for blank in BLANKS)
    bare = f"trim({cell}, ' \t\xa0')"
    # Trimming and lowering are slow, and few cells need them.
    padded = f"{cell} < '!' OR {cell} >= '\xa0' OR suffix({cell}, ' ') OR suffix({cell}, '\xa0')"
    return f"""CASE WHEN {padded} THEN if(lower({bare}) IN ({blanks}), NULL, {bare})
        WHEN strlen({cell}) > 4 OR {cell} BETWEEN '0' AND ':' THEN {cell}
        WHEN lower({cell}) NOT IN ({blanks}) THEN {cell} END"""


def _parts(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError("it is not a file or a folder" if path.exists() else "there is no such file")
    # Spark and Hadoop leave such files as `_SUCCESS` and `.part-0.crc` beside the data.
    parts = [
        part
        for part in sorted(path.rglob("*"))
        if not any(name.startswith(("_", ".")) for name in part.relative_to(path).parts)
        and part.is_file()
        and part.stat().st_size
    ]
    if not parts:
        raise InputError("the folder holds no file with data")
    if len(parts) > 1 and _EXPORTED.fullmatch(parts[0].name):
        raise InputError(f"each of its files is the log of another run; name one, like {parts[0].name}")
    return parts


def _is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            magic = stream.read(4)
    except PermissionError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from None
    if magic == b"PK\x03\x04":
        raise InputError("it is a workbook or a zip archive; unpack it, or save the log as CSV or Parquet")
    return magic == b"PAR1"


def _check_alike(parts: list[Path], headers: list[list[str]], in_order: bool = False) -> None:
    for part, header in zip(parts, headers, strict=True):
        if header != headers[0] and (in_order or set(header) != set(headers[0])):
            raise InputError(
                f"its files are not parts of one table: {parts[0].name} has {listing(headers[0])}, and "
                f"{part.name} has {listing(header)}. Name one file, or a folder with only the log's parts"
            )


def _copy_as_utf8(part: Path, copy: Path, file: LogFile) -> Header | None:
    """JSON has no header. DuckDB knows few encodings, and is strict about line ends."""
    chunks = _text_of(part, file.encoding)
    start = next(chunks).removeprefix("\ufeff")
    if not start.strip():
        raise InputError("the file is empty")
    lines = start.split("\n", HEADER_LINES)
    head = [line[:MAX_LINE] for line in lines[:HEADER_LINES]]
    records = [n for n in range(TITLE_LINES) if re.match(r'[\[\s]*\{\s*"', "".join(head[n : n + 3]))]
    header = None if records else find_header(head, file.columns)
    above = header.first_row if header else records[0]
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("w", encoding="utf-8") as out:
        out.write("\n" * above + "\n".join(lines[above:]))
        out.writelines(chunks)
        if header:
            out.write(f'\n"{_END}"\n')
    return header


def _text_of(path: Path, encoding: str | None) -> Iterator[str]:
    """In pieces, of which the last is empty."""
    try:
        with xopen(path, "rb", threads=0) as raw:
            encoding = encoding or json.detect_encoding(raw.read(4))
        with xopen(path, "rt", threads=0, encoding=encoding) as text:
            yield from iter(lambda: text.read(CHUNK), "")
        yield ""
    except LookupError:
        raise InputError(f"--encoding {encoding}: there is no such encoding of text") from None
    except UnicodeError:
        raise InputError(
            f"it is not {encoding} text; name its encoding, like --encoding cp1252 or --encoding gb18030"
        ) from None
    except Exception as error:  # Each decompressor has errors of its own.
        raise InputError(f"cannot read {path.name}: {error}") from None


def _read_csv(database: Database, paths: list[str], header: Header, hive: bool) -> duckdb.DuckDBPyRelation:
    # One more column than the header has catches rows that an unquoted delimiter has shifted.
    cells = {f"cell {place}": "VARCHAR" for place in range(len(header.names) + 1)}
    database.run("SET VARIABLE paths = ?", paths)
    # Padding cannot run in parallel, where a quoted cell holds a line end.
    return database.connection.sql(
        f"""FROM read_csv(getvariable('paths'), columns = {cells}, auto_detect = false, header = false,
            delim = '{header.delimiter}', quote = '"', escape = '"', null_padding = true, parallel = false,
            hive_partitioning = {hive})
        WHERE #1 IS DISTINCT FROM '{_END}'"""
    )


def _read_json(database: Database, paths: list[str], hive: bool) -> duckdb.DuckDBPyRelation:
    """DuckDB guesses keys and types from the first rows, and would miss a late key or round a late 0.6."""
    guessed = database.connection.read_json(paths, hive_partitioning=False)
    columns = {name: str(_as_text(kind)) for name, kind in zip(guessed.columns, guessed.types, strict=True)}
    keys = (
        "SELECT DISTINCT json_keys(json) AS names FROM read_json_objects(?, format = 'auto') ORDER BY names"
    )
    for (names,) in database.run(keys, paths).fetchall():
        columns |= {name: "VARCHAR" for name in names if name not in columns}
    return database.connection.read_json(paths, columns=columns, format="auto", hive_partitioning=hive)


def _as_text(kind: "DuckDBPyType") -> "DuckDBPyType":
    if kind.id == "list":
        return duckdb.list_type(_as_text(_inner(kind)[0][1]))
    if kind.id == "struct":
        return duckdb.struct_type({name: _as_text(inner) for name, inner in _inner(kind)})
    return duckdb.sqltype("VARCHAR")


def _inner(kind: "DuckDBPyType") -> list[tuple[str, "DuckDBPyType"]]:
    return [(name, inner) for name, inner in kind.children if not isinstance(inner, int | list)]


def _columns_of(table: duckdb.DuckDBPyRelation) -> Iterator[Column]:
    for place, (name, kind) in enumerate(zip(table.columns, table.types, strict=True)):
        yield from _flattened(name.strip(), f"#{place + 1}", kind)


def _flattened(name: str, sql: str, kind: "DuckDBPyType", may_list: bool = True) -> Iterator[Column]:
    """A record becomes a column for each field, and a list of records a list for each."""
    if kind.id == "struct":
        for place, (field, inner) in enumerate(_inner(kind)):
            yield from _flattened(
                f"{name}.{field}", f"struct_extract_at({sql}, {place + 1})", inner, may_list
            )
    elif kind.id in ("list", "array") and may_list:
        for column in _flattened(name, "entry", _inner(kind)[0][1], may_list=False):
            each = sql if column.sql == "entry" else f"[{column.sql} FOR entry IN {sql}]"
            yield column._replace(sql=each, is_list=True)
    else:
        yield Column(name, sql, exact_below=2**24 if kind.id == "float" else 2**53)
