"""The cores and the memory that this process may use. In a container they are not the machine's."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import loky
import psutil

OWN_GROUPS = Path("/proc/self/cgroup")
ALL_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """loky minds the affinity, and the quota of the topmost group alone."""
    cores = [int(loky.cpu_count())]
    for group in _control_groups("cpu"):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores.append(math.ceil(quota / period))
    return min(cores)


def usable_memory() -> int:
    """In bytes. psutil knows only the machine's. Past `memory.high` a process is slowed to a crawl."""
    limits = [int(psutil.virtual_memory().total)]
    for group in _control_groups("memory"):
        limits += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """Linux's groups that hold this process, in cgroup v1 or v2. The limits of those above it bind too."""
    for line in _text(OWN_GROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            top = ALL_GROUPS / controller if controllers else ALL_GROUPS
            own = PurePosixPath(path.lstrip("/"))
            yield from (top / group for group in (own, *own.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """No limit is written as `max` or -1, and is left out."""
    return [int(word) for file in files for word in _text(group / file).split() if word.isdigit()]


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""
