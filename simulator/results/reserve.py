"""Gives a run a folder of its own, before anything is simulated."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from simulator.core.errors import InputError

REPORTS = Path("reports")
MARKER = "scenario.yaml"
"""Whoever creates this file owns the folder. It stays empty until the run is written."""


@contextmanager
def reserve_folder(name: str, out: Path | None = None) -> Iterator[Path]:
    """`out`, or a new `reports/<name>/<time>`. If nothing gets written, it is all taken away again."""
    created: list[Path] = []
    marker = None
    try:
        for folder in [out] if out else _timed_folders(name):
            if _take(folder, created):
                marker = folder / MARKER
                break
        else:
            raise InputError(f"{out} is not empty, and a run never overwrites; give a new or empty folder")
        yield folder
    finally:
        if marker and marker.exists() and marker.stat().st_size == 0:
            marker.unlink()
        for made in created:
            with suppress(OSError):  # Only an empty folder goes.
                made.rmdir()


def _take(folder: Path, created: list[Path]) -> bool:
    try:
        created += [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            return False
        with suppress(FileExistsError):
            (folder / MARKER).touch(exist_ok=False)
            return True
    except OSError as error:
        raise InputError(f"cannot use {folder} as the run folder: {error.strerror}") from error
    return False


def _timed_folders(name: str) -> Iterator[Path]:
    parent = REPORTS / (re.sub(r"[^\w-]+", "_", name).strip("_-")[:60] or "scenario")
    time = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    yield parent / time
    yield from (parent / f"{time}_{number}" for number in count(2))
