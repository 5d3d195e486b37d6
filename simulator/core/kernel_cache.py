"""Guards numba's cache, which trusts whatever it reads, and which two writers at once can corrupt."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock


def guard_cache(kernel: Any) -> None:
    """One process compiles the kernel while the others wait, and a damaged entry is compiled again."""
    kernel.compile = partial(_compile_in_turn, kernel, kernel.compile)


def _compile_in_turn(kernel: Any, load_or_compile: Callable[[Any], Any], signature: Any) -> Any:
    folder, name = Path(kernel.stats.cache_path), kernel.__name__
    seal = folder / f"{name}.sha256"
    # Numba's lock comes first, as it does where one kernel calls another, so that threads cannot deadlock.
    with global_compiler_lock:
        kernel.targetctx.refresh()  # Slow the first time, and nobody need wait for it.
        try:
            with FileLock(folder / f"{name}.lock"):
                # Checked before numba reads it: damaged machine code may load, and then crash or miscount.
                if not seal.is_file() or seal.read_bytes() != _checksum(folder, name):
                    for file in _entries(folder, name):
                        file.unlink()
                misses = kernel.stats.cache_misses.total()
                compiled = load_or_compile(signature)
                if kernel.stats.cache_misses.total() > misses:
                    seal.write_bytes(_checksum(folder, name))
                return compiled
        except OSError:  # A full disk, or another user's files: the run needs no cache.
            kernel._cache.disable()
            return load_or_compile(signature)


def _entries(folder: Path, name: str) -> list[Path]:
    """The index and the data, which numba names like `module.function-line.py311.nbi`."""
    return sorted(folder.glob(f"*.{name}-*.nb[ic]"))


def _checksum(folder: Path, name: str) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in _entries(folder, name))).digest()
