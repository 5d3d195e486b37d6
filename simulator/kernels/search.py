"""Exact top-k by dot product over a pool of items.

A query is the same on every page of a visit, and so are the items' vectors. The first page's scan therefore
leaves a shortlist, which serves the later pages for as long as enough of it is not hidden.
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, aligned, filled, floats, ints, mark, unsigned
from simulator.core.batches import Candidates, Requests, Ties
from simulator.core.jit import helper, kernel, subroutine
from simulator.core.threads import by_rows
from simulator.kernels.bonus import NO_BONUS, ExplorationBonus, add_bonus, bonus_starts
from simulator.kernels.lanes import LANES
from simulator.kernels.packing import find_at_least
from simulator.kernels.prefetch import prefetch
from simulator.kernels.quantize import aim
from simulator.kernels.search_index import (
    ROUNDING,
    Index,
    add_bonus_to_pool,
    bound_scores,
    score_exactly,
)
from simulator.kernels.topk import Selection, floor_of, room, select_top, selection
from simulator.kernels.vectors import WidthHint, expect, width_hint

_TOGETHER = 4
"""Queries that share one pass over the items, which is what keeps the scan from waiting on memory."""

_HIDING = np.array([0, -np.inf], np.float32)
"""Added to a score, which spares a branch."""


class _Shortlists(NamedTuple):
    """For each user in turn, all the items that score above some floor, or else none."""

    users: Ints
    counts: Ints
    items: Ints
    scores: Floats

    @classmethod
    def blank(cls, users: Ints, each: int) -> "_Shortlists":
        return cls(users, ints(len(users)), *Candidates.unfilled(len(users), each))


class _Asked(NamedTuple):
    users: Ints
    queries: Floats
    tastes: Floats
    hidden: Ints
    ties: Ties
    bonus: ExplorationBonus
    starts: Ints


class _Working(NamedTuple):
    hidden_in: Ints
    """For each item, the last row that hid it."""
    unserved: Longs
    probes: Floats
    tastes: Floats
    bounds: Floats
    columns: Floats
    exact: Floats
    items: Ints
    scores: Floats
    selection: Selection
    hint: WidthHint


def nearest(index: Index, queries: Floats, hidden: Ints, count: int, ties: Ties) -> Candidates:
    """For queries that belong to no visit."""
    rows = len(queries)
    asked = _Asked(ints(rows, fill=EMPTY), queries, floats(rows), hidden, ties, NO_BONUS, ints(rows))
    return _find(index, _Shortlists.blank(ints(0), 0), False, asked, count)


class Scanner:
    """Serves the visits of one tick."""

    def __init__(self, index: Index) -> None:
        self._index, self._shortlists = index, _Shortlists.blank(ints(0), 0)

    def serve(
        self,
        requests: Requests,
        queries: Floats,
        tastes: Floats,
        hidden: Ints,
        count: int,
        ties: Ties,
        bonus: ExplorationBonus,
    ) -> Candidates:
        keep = requests.page == 0 and not len(bonus.spread)  # Exploration draws anew for every page.
        if keep:
            self._shortlists = _Shortlists.blank(requests.users, 3 * count + hidden.shape[1])
        asked = _Asked(requests.users, queries, tastes, hidden, ties, bonus, bonus_starts(ties))
        return _find(self._index, self._shortlists, keep, asked, count)


def _find(index: Index, lists: _Shortlists, keep: bool, asked: _Asked, count: int) -> Candidates:
    found, size = Candidates.unfilled(len(asked.queries), count), len(index.items)

    def find(part: slice) -> None:
        spaces = aligned(_TOGETHER + 2, room(size) + LANES)
        work = _Working(
            hidden_in=ints(len(index.vectors), fill=-1),
            unserved=np.empty(part.stop - part.start, np.int64),
            probes=floats(_TOGETHER, index.vectors.shape[1]),
            tastes=floats(_TOGETHER),
            bounds=spaces[2:],
            columns=aligned(index.vectors.shape[1], 2 * LANES),
            exact=spaces[1],
            items=np.empty(room(size), np.int32),
            scores=spaces[0],
            selection=selection(size),
            hint=width_hint(index.vectors),
        )
        _nearest(index, lists, keep, asked, part.start, part.stop, work, found)

    by_rows(find, len(asked.queries))
    return found


@kernel
def _nearest(
    index: Index,
    lists: _Shortlists,
    keep: bool,
    asked: _Asked,
    first_row: int,
    end_row: int,
    work: _Working,
    found: Candidates,
) -> None:
    expect(work.hint, index.vectors.shape[1])
    expect(work.hint, asked.queries.shape[1])
    expect(work.hint, work.probes.shape[1])
    size, quota, unserved, visit = len(index.items), found.items.shape[1], 0, 0
    for row in range(first_row, end_row):
        # Those who turn the page keep their order.
        while visit < len(lists.users) and lists.users[visit] != asked.users[row]:
            visit += 1
        listed = lists.counts[visit] if visit < len(lists.users) else 0
        items, scores = (
            (lists.items[visit, :listed], lists.scores[visit, :listed])
            if listed
            else (work.items[:0], work.exact[:0])
        )
        for ahead in range(0, len(items), LANES):
            prefetch(scores, ahead)
            prefetch(items, ahead)
        if len(items) < quota or _pick(items, scores, row, asked.hidden, asked.ties, work, found) < quota:
            work.unserved[unserved] = row
            unserved += 1

    for first in range(0, unserved, _TOGETHER):
        rows = work.unserved[first : min(first + _TOGETHER, unserved)]
        for own, row in enumerate(rows):
            aim(asked.queries[row], work.probes[own])
            work.tastes[own] = asked.tastes[row]
        bound_scores(index, work.probes[: len(rows)], work.tastes, work.bounds)
        for own, row in enumerate(rows):
            add_bonus_to_pool(index, asked.bonus, asked.starts[row], work.bounds[own])
            wanted = quota + quota // 8 + filled(asked.hidden[row]) // 2  # About 1.4 times as many pass.
            while True:  # Bounds flatter, so now and then too few reach the floor.
                items = work.items[: _shortlist(index, asked, row, work.bounds[own], wanted, work)]
                picked = _pick(items, work.exact, row, asked.hidden, asked.ties, work, found)
                if picked == quota or wanted > size:
                    break
                wanted *= 2
            if keep:
                _keep(lists, row, items, work.exact)


@helper
def _shortlist(index: Index, asked: _Asked, row: int, bounds: Floats, wanted: int, work: _Working) -> int:
    """Fills `items` and `exact` with all that reach a floor which `wanted` bounds reach. Returns how many."""
    floor = floor_of(bounds, len(index.items), wanted, work.selection)
    lowered = floor - ROUNDING * abs(asked.tastes[row])
    items = work.items[: find_at_least(bounds, len(index.items), lowered, work.items)]
    for place in range(len(items)):
        items[place] = index.items[unsigned(items[place])]
    score_exactly(index, asked.queries[row], asked.tastes[row], items, work.columns, work.exact)
    add_bonus(asked.bonus, asked.starts[row], items, work.exact)
    passing = work.selection.places
    count = find_at_least(work.exact, len(items), floor, passing)
    for place in range(count):
        items[place], work.exact[place] = (
            items[unsigned(passing[place])],
            work.exact[unsigned(passing[place])],
        )
    return count


@subroutine
def _pick(
    items: Ints, scores: Floats, row: int, hidden: Ints, ties: Ties, work: _Working, found: Candidates
) -> int:
    mark(work.hidden_in, hidden[row], row)
    for place in range(len(items)):
        shown = work.hidden_in[unsigned(items[place])] == row
        work.scores[place] = scores[place] + _HIDING[unsigned(shown)]
    key, best = ties.request_keys[row], found.items[row]
    return select_top(
        work.scores, items, len(items), key, ties.item_ids, work.selection, best, found.scores[row]
    )


@helper
def _keep(lists: _Shortlists, row: int, items: Ints, scores: Floats) -> None:
    count = len(items) if len(items) <= lists.items.shape[1] else 0  # Ties can make a list of any length.
    for place in range(count):
        lists.items[row, place], lists.scores[row, place] = items[place], scores[place]
    lists.counts[row] = count
