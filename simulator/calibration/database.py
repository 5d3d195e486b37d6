"""A DuckDB in a private folder. It spills to disk, and installs nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:  # A preview does not wait for NumPy.
    from simulator.core.arrays import Doubles

MEMORY_LIMIT = "1500MB"
MAX_THREADS = 4
"""Each thread needs memory that cannot spill."""


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection
    folder: Path

    def run(self, query: str, *values: object) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(query, values)

    def row(self, query: str, *values: object) -> tuple[Any, ...]:
        """Of a query that gives one row, or () if it gives none."""
        return next(iter(self.run(query, *values).fetchall()), ())

    def columns(self, query: str, *values: object) -> "list[Doubles]":
        import numpy as np

        return [np.asarray(column, np.float64) for column in self.run(query, *values).fetchnumpy().values()]

    def names(self, table: str) -> list[str]:
        return self.connection.table(table).columns


@contextmanager
def open_database() -> Iterator[Database]:
    config: dict[str, Any] = {
        "memory_limit": MEMORY_LIMIT,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    with (
        TemporaryDirectory(prefix="funnelsim-") as folder,
        duckdb.connect(Path(folder, "log.duckdb"), config=config) as connection,
    ):
        database = Database(connection, Path(folder))
        [threads] = database.row("SELECT current_setting('threads')")
        database.run(f"SET threads = {min(threads, MAX_THREADS)}")
        database.run("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        yield database
