"""Ways to merge what the channels found, with each item once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, ints, single, unsigned
from simulator.core.batches import MAX_CHANNELS, Candidates
from simulator.core.jit import helper, kernel
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.core.threads import by_rows
from simulator.kernels.packing import find_at_least
from simulator.kernels.prefetch import prefetch_row
from simulator.kernels.topk import end_row, room
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Merger


@component("priority")
class Priority(Merger):
    """All of the first channel's finds rank above the second's, and so on down."""

    def merge(self, model: None, finds: list[Candidates], batch: Batch) -> Candidates:
        return join(finds, len(batch.view.catalogue.id), bands=True)[0]


@component("mean_score")
class MeanScore(Merger):
    """An item scores the mean of its scores in the channels that found it."""

    normalise: bool = setting(
        False, "First stretches each channel's scores in a request from 0 to 1. Their own scales differ."
    )

    def merge(self, model: None, finds: list[Candidates], batch: Batch) -> Candidates:
        scaled = [_stretched(found) for found in finds] if self.normalise else finds
        merged, votes = join(scaled, len(batch.view.catalogue.id), bands=False)
        merged.scores[:] /= votes
        return merged


def _stretched(found: Candidates) -> Candidates:
    scores = np.where(found.items == EMPTY, found.scores[:, :1].clip(-1e30), found.scores)
    low, high = scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)
    return found._replace(scores=(found.scores - low) / np.maximum(high - low, 1e-12))


@component("vote")
class Vote(Merger):
    """An item that more channels found ranks higher. Among equals, priority decides."""

    def merge(self, model: None, finds: list[Candidates], batch: Batch) -> Candidates:
        merged, votes = join(finds, len(batch.view.catalogue.id), bands=True)
        merged.scores[:] += 2 * len(finds) * (votes.astype(np.int32) - 1)
        return merged


Votes = NDArray[np.uint8]


class _Working(NamedTuple):
    places: Ints
    """For each item, its column in the last row that held it."""
    is_new: Floats
    is_known: Floats
    columns: Ints


def join(finds: list[Candidates], slots: int, bands: bool) -> tuple[Candidates, Votes]:
    """The items, and how many channels found each. An item scores the sum of its scores.

    With `bands` it keeps its first channel's score alone, squashed into a band below the channel before.
    """
    rows, width = len(finds[0].items), sum(found.items.shape[1] for found in finds)
    merged, votes = Candidates.unfilled(rows, width), np.ones((rows, width), np.uint8)

    def work(part: slice) -> None:
        own, spaces = (
            [found.rows(part) for found in finds],
            (floats(room(width)), floats(room(width)), ints(room(width))),
        )
        # A kernel takes tuples of one length.
        channels = (*own, *[own[0]] * (MAX_CHANNELS - len(own)))
        _join(channels, len(own), bands, _Working(ints(slots), *spaces), merged.rows(part), votes[part])

    by_rows(work, rows)
    return merged, votes


@kernel
def _join(
    channels: tuple[Candidates, ...], used: int, bands: bool, work: _Working, merged: Candidates, votes: Votes
) -> None:
    for row in range(len(votes)):
        items, scores, count = merged.items[row], merged.scores[row], 0
        end_row(items, scores, 0)
        for channel in range(used):
            found = channels[channel]
            prefetch_row(found.items, row + 1)
            prefetch_row(found.scores, row + 1)
            new = offered = filled(found.items[row])
            if count:
                new = _add(
                    found.items[row, :offered],
                    found.scores[row],
                    bands,
                    work,
                    items,
                    scores,
                    count,
                    votes[row],
                )
            else:
                for column in range(offered):
                    items[column], scores[column] = found.items[row, column], found.scores[row, column]
            for place in range(new if channel + 1 < used else 0):
                work.places[unsigned(items[unsigned(count + place)])] = count + place
            added = scores[count : count + new * bands]
            for place in range(len(added)):
                added[place] = added[place] / (single(1) + abs(added[place])) - single(2 * channel)
            count += new


@helper
def _add(
    found: Ints,
    found_scores: Floats,
    bands: bool,
    work: _Working,
    items: Ints,
    scores: Floats,
    count: int,
    votes: Votes,
) -> int:
    """Adds one channel's finds to a row of `count` items. Returns how many were new."""
    for column in range(len(found)):
        held = items[unsigned(work.places[unsigned(found[column])])]
        work.is_new[column] = abs(single(held - found[column]))  # A comparison would branch.
        work.is_known[column] = single(1) - work.is_new[column]
    for each in range(find_at_least(work.is_known, len(found), 1.0, work.columns)):
        column = unsigned(work.columns[each])
        place = unsigned(work.places[unsigned(found[column])])
        votes[place] += 1
        scores[place] += single(0) if bands else found_scores[column]
    new = find_at_least(work.is_new, len(found), 1.0, work.columns)
    for each in range(new):
        column, place = unsigned(work.columns[each]), unsigned(count + each)
        items[place], scores[place] = found[column], found_scores[column]
    return new
