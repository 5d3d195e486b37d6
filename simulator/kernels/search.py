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
    build_index,
    reach_of_blocks,
    score_exactly,
)
from simulator.kernels.topk import LOWEST, Selection, floor_of, room, select_top, selection
from simulator.kernels.vectors import WidthHint, expect, width_hint

_TOGETHER = 4
"""Queries that share one pass over the items, which is what keeps the scan from waiting on memory."""

_LEAST_POOL, _POOL_FOR_EACH, _LEAST_QUERIES = 4000, 50, 300
"""Below these, most blocks are within reach anyway, or grouping takes longer than the searches."""
_TRIALS, _MOST_READ = 16, 0.4
"""Grouping is kept if so many queries read less than that share. They no longer share their passes."""

_FIRST_LOOK = 3
"""The items that are read for a first floor, for each that is wanted."""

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
    reach: Floats
    blocks: Ints
    """Those that are read."""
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
    return _find(index, _Shortlists.blank(ints(0), 0), False, asked, count)[0]


def index_for(
    pool: Ints, vectors: Floats, terms: Floats, topics: Ints, queries: Floats, tastes: Floats, count: int
) -> Index:
    """For searches like these, with no bonus. The items are grouped if that repays its time."""
    if (
        len(pool) >= _LEAST_POOL + _POOL_FOR_EACH * count
        and len(queries) >= _LEAST_QUERIES
        and np.ptp(terms[:, 1])
    ):
        grouped, rows = build_index(pool, vectors, terms, topics), len(queries[:_TRIALS])
        ties = Ties(np.arange(rows), np.arange(len(vectors)))
        asked = _Asked(
            ints(rows, fill=EMPTY), queries[:rows], tastes[:rows], ints(rows, 0), ties, NO_BONUS, ints(rows)
        )
        if _find(grouped, _Shortlists.blank(ints(0), 0), False, asked, count)[1] < _MOST_READ * rows * len(
            pool
        ):
            return grouped
    return build_index(pool, vectors, terms)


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
        assert not (len(bonus.spread) and len(self._index.groups.centres)), "a reach allows for no bonus"
        if keep:
            self._shortlists = _Shortlists.blank(requests.users, 3 * count + hidden.shape[1])
        asked = _Asked(requests.users, queries, tastes, hidden, ties, bonus, bonus_starts(ties))
        return _find(self._index, self._shortlists, keep, asked, count)[0]


def _find(index: Index, lists: _Shortlists, keep: bool, asked: _Asked, count: int) -> tuple[Candidates, int]:
    """With the number of items that were read."""
    found, size = Candidates.unfilled(len(asked.queries), count), len(index.items)

    def find(part: slice) -> int:
        first, end, _ = part.indices(len(asked.queries))
        spaces = aligned(_TOGETHER + 2, room(size) + LANES)
        work = _Working(
            hidden_in=ints(len(index.vectors), fill=-1),
            unserved=np.empty(end - first, np.int64),
            probes=floats(_TOGETHER, index.vectors.shape[1]),
            tastes=floats(_TOGETHER),
            bounds=spaces[2:],
            reach=floats(room(len(index.blocks))),
            blocks=np.arange(room(len(index.blocks)) + LANES, dtype=np.int32),
            columns=aligned(index.vectors.shape[1], 2 * LANES),
            exact=spaces[1],
            items=np.empty(room(size), np.int32),
            scores=spaces[0],
            selection=selection(size),
            hint=width_hint(index.vectors),
        )
        return _nearest(index, lists, keep, asked, first, end, work, found)

    return found, sum(by_rows(find, len(asked.queries)))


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
) -> int:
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

    prunes = len(index.groups.centres) > 0
    together, all_read = 1 if prunes else _TOGETHER, 0
    for first in range(0, unserved, together):
        rows = work.unserved[first : min(first + together, unserved)]
        for own, row in enumerate(rows):
            aim(asked.queries[row], work.probes[own])
            work.tastes[own] = asked.tastes[row]
        if not prunes:
            _bound(index, len(index.blocks), 0, len(rows), work)
        for own, row in enumerate(rows):
            add_bonus_to_pool(index, asked.bonus, asked.starts[row], work.bounds[own])
            # About 1.4 times as many pass. In a large pool, more of them owe that to a bound's slack.
            wanted = quota + quota // (3 if prunes else 8) + filled(asked.hidden[row]) // 2
            while True:  # Bounds flatter, so now and then too few reach the floor.
                read, floor = (
                    _bound_in_reach(index, asked.queries[row], wanted, work) if prunes else (size, -np.inf)
                )
                all_read += read
                floor = max(floor, floor_of(work.bounds[own], read, wanted, work.selection))
                items = work.items[: _shortlist(index, asked, row, work.bounds[own], read, floor, work)]
                picked = _pick(items, work.exact, row, asked.hidden, asked.ties, work, found)
                if picked == quota or wanted > size:
                    break
                wanted *= 2
            if keep:
                _keep(lists, row, items, work.exact)
    return all_read


@subroutine
def _bound(index: Index, end: int, start: int, probes: int, work: _Working) -> None:
    expect(work.hint, work.probes.shape[1])
    bound_scores(index, work.blocks[:end], start, work.probes[:probes], work.tastes, work.bounds)


@helper
def _bound_in_reach(index: Index, query: Floats, wanted: int, work: _Working) -> tuple[int, float]:
    """Returns the items read, and a floor. The likeliest blocks give it, and all that reach it are read."""
    count, taste = len(index.blocks), work.tastes[0]
    reach_of_blocks(index.groups, query, taste, work.reach)
    cut = floor_of(work.reach, count, _FIRST_LOOK * wanted // LANES + 1, work.selection)
    likeliest = find_at_least(work.reach, count, cut, work.blocks)
    _bound(index, likeliest, 0, 1, work)
    floor = floor_of(work.bounds[0], likeliest * LANES, wanted, work.selection)
    for block in work.blocks[:likeliest]:
        work.reach[unsigned(block)] = -np.inf
    lowered = max(floor - 2 * ROUNDING * abs(taste), LOWEST)
    read = likeliest + find_at_least(work.reach, count, lowered, work.blocks[likeliest:])
    _bound(index, read, likeliest, 1, work)
    return read * LANES, floor


@helper
def _shortlist(
    index: Index, asked: _Asked, row: int, bounds: Floats, read: int, floor: float, work: _Working
) -> int:
    """Fills `items` and `exact` with all that reach the floor. Returns how many."""
    lowered = max(floor - ROUNDING * abs(asked.tastes[row]), LOWEST)
    items = work.items[: find_at_least(bounds, read, lowered, work.items)]
    for place in range(len(items)):
        block, lane = divmod(unsigned(items[place]), unsigned(LANES))
        items[place] = index.items[unsigned(work.blocks[block] * LANES + lane)]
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
