"""Spreads one simulation's kernels over several cores. No number depends on how many there are."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

LEAST_ROWS = 100
"""Fewer requests do not repay waking a thread."""

EVERY_ROW = slice(None)
"""The one part that there is without threads. Those who know it spare the slicing."""

_TEAM: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("team", default=None)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """The caller is one of them."""
    with ThreadPoolExecutor(max(count - 1, 1), "funnelsim") as helpers:
        before = _TEAM.set((helpers, count) if count > 1 else None)
        try:
            yield
        finally:
            _TEAM.reset(before)


def by_rows(work: Callable[[slice], Result], rows: int, least: int = 0) -> list[Result]:
    """`work` may write only to its own rows, and to working space that it makes."""
    team = _TEAM.get()
    parts = min(team[1], rows // (least or LEAST_ROWS)) if team else 1
    if parts < 2:
        return [work(EVERY_ROW)]
    return side_by_side(
        work, [slice(*ends) for ends in pairwise(rows * n // parts for n in range(parts + 1))]
    )


def side_by_side(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """The results are in the order of the parts."""
    team = _TEAM.get()
    if not team or len(parts) < 2:
        return [work(part) for part in parts]
    others, before = [team[0].submit(work, part) for part in parts[1:]], _TEAM.set(None)
    try:
        first = work(parts[0])
        # What no helper has begun by now is done here.
        late = {
            other: work(part)
            for other, part in zip(others[::-1], parts[:0:-1], strict=True)
            if other.cancel()
        }
        return [first, *(late[other] if other in late else other.result() for other in others)]
    finally:
        _TEAM.reset(before)
        wait([other for other in others if not other.cancel()])
