"""The relevance module: the chance of each level, by a softmax over the search features."""

import math

from simulator.core.arrays import EMPTY, Floats, Ints, floats
from simulator.core.batches import LEVELS
from simulator.core.jit import helper, kernel
from simulator.kernels.lanes import LANES, Lanes, load, total
from simulator.recommender.features.groups import GROUPS, NAMES, mask_of
from simulator.recommender.models.optimiser import SUM_KEPT, step_lanes
from simulator.recommender.training.log import Log

SEARCH = NAMES.index("has_query")
"""Where the search block starts."""
_READS = mask_of(GROUPS["search"])[SEARCH:]
RELEVANCE_STEP = 2.0


def blank_relevance() -> Floats:
    """16 weights for each level, and their sums."""
    return floats(2, LEVELS * LANES)


def learn_ratings(weights: Floats, log: Log, rate: float) -> None:
    weights[1] *= SUM_KEPT
    for page in log.pages():
        if page.feedback.ratings.size and page.shown.features.shape[2] > SEARCH:
            _learn_ratings(
                weights, page.shown.features, page.feedback.ratings, rate * RELEVANCE_STEP, floats(LEVELS)
            )


def relevance_of(weights: Floats, features: Floats) -> Floats:
    """The expected level, from 0 to 1."""
    result = floats(*features.shape[:2])
    _relevance(weights, features, floats(LEVELS), result)
    return result


@helper
def search_features(features: Floats, row: int, column: int) -> Lanes:
    return load(features, (row, column, SEARCH)) * load(_READS, 0)


@helper
def level_chances(weights: Floats, inputs: Lanes, chances: Floats) -> float:
    """Fills `chances`, and returns the expected level from 0 to 1."""
    top = mass = expected = 0.0
    for level in range(LEVELS):
        chances[level] = total(load(weights, (0, level * LANES)) * inputs)
        top = max(top, chances[level]) if level else chances[0]
    for level in range(LEVELS):
        chances[level] = math.exp(chances[level] - top)
        mass += chances[level]
    for level in range(LEVELS):
        chances[level] /= mass
        expected += chances[level] * level / (LEVELS - 1)
    return expected


@kernel
def _learn_ratings(weights: Floats, features: Floats, ratings: Ints, rate: float, chances: Floats) -> None:
    for row in range(ratings.shape[0]):
        for column in range(ratings.shape[1]):
            if ratings[row, column] != EMPTY:
                inputs = search_features(features, row, column)
                level_chances(weights, inputs, chances)
                for level in range(LEVELS):
                    step_lanes(
                        weights,
                        level * LANES,
                        inputs * (chances[level] - (level == ratings[row, column])),
                        rate,
                    )


@kernel
def _relevance(weights: Floats, features: Floats, chances: Floats, result: Floats) -> None:
    for row in range(result.shape[0]):
        for column in range(result.shape[1]):
            result[row, column] = level_chances(weights, search_features(features, row, column), chances)
