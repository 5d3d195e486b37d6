from typing import Literal, NamedTuple

from simulator.core.arrays import EMPTY, Ints, filled, ints
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.public import Catalogue
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Reranker

# Each outweighs all those before it, which gives the order in which they relax.
_SHARED_TAG, _SHARED_AUTHOR, _OVER_CAP = 1, 2, 4


class _Rules(NamedTuple):
    max_per_topic: int
    tag_cost: int
    author_cost: int


@component("rules")
class Rules(Reranker):
    """Each position takes the best-ranked item that breaks no rule.

    When every item left breaks one, the tag rule gives way first, then the author rule, then the topic cap.
    """

    max_per_topic: int | None = setting(4, "Most items of one topic on a page.", ge=1, le=100)
    apart: tuple[Literal["tag", "author"], ...] = setting(
        ("author",), "Neighbours may not share these, across the join between two pages too."
    )

    def rerank(self, model: None, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        view, picks = batch.view, ints(*pinned.shape, fill=EMPTY)
        rules = _Rules(
            self.max_per_topic or batch.slate_size,
            _SHARED_TAG * ("tag" in self.apart),
            _SHARED_AUTHOR * ("author" in self.apart),
        )
        _greedy(
            ranked.items.copy(),
            pinned,
            batch.requests.earlier,
            view.catalogue,
            rules,
            ints(view.topics),
            picks,
        )
        return picks


@kernel
def _greedy(
    waiting: Ints,
    pinned: Ints,
    earlier: Ints,
    catalogue: Catalogue,
    rules: _Rules,
    per_topic: Ints,
    picks: Ints,
) -> None:
    for row in range(len(picks)):
        count, size, above, picked = filled(waiting[row]), picks.shape[1], EMPTY, 0
        for topic in range(len(per_topic)):
            per_topic[topic] = 0
        for item in pinned[row]:
            if item != EMPTY:
                per_topic[catalogue.topic[item]] += 1
        for item in earlier[row]:
            above = above if item == EMPTY else item
        for position in range(size):
            if pinned[row, position] != EMPTY:
                above = pinned[row, position]
            elif picked < count:
                below = pinned[row, position + 1] if position + 1 < size else EMPTY
                column = _least_offending(waiting[row, :count], above, below, catalogue, rules, per_topic)
                above = picks[row, picked] = waiting[row, column]
                waiting[row, column] = EMPTY
                per_topic[catalogue.topic[above]] += 1
                picked += 1


@helper
def _least_offending(
    waiting: Ints, above: int, below: int, catalogue: Catalogue, rules: _Rules, per_topic: Ints
) -> int:
    best, least = 0, 2 * _OVER_CAP
    for column in range(len(waiting)):
        item = waiting[column]
        if item == EMPTY:
            continue
        cost = _OVER_CAP * (per_topic[catalogue.topic[item]] >= rules.max_per_topic)
        cost |= _clash(item, above, catalogue, rules) | _clash(item, below, catalogue, rules)
        if cost < least:
            best, least = column, cost
            if cost == 0:
                break
    return best


@helper
def _clash(item: int, neighbour: int, catalogue: Catalogue, rules: _Rules) -> int:
    if neighbour == EMPTY:
        return 0
    tag = rules.tag_cost if catalogue.tags[item] & catalogue.tags[neighbour] else 0
    return tag | (rules.author_cost if catalogue.author[item] == catalogue.author[neighbour] else 0)
