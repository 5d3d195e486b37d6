"""The relevance module: the chance of each level, by a softmax over the search features."""

import math

import numpy as np

from simulator.core.arrays import Floats, floats
from simulator.core.batches import LEVELS
from simulator.core.jit import helper, kernel
from simulator.kernels.adagrad import step_on_row
from simulator.kernels.vectors import dot
from simulator.recommender.features.groups import Schema, features_of_kinds
from simulator.recommender.features.search import SearchFeatures
from simulator.recommender.training.log import Log

SEARCH = Schema((SearchFeatures.name,))
_READS = SEARCH.mask(features_of_kinds("search"))
_WIDTH = SEARCH.width
RELEVANCE_STEP = 2.0


def blank_relevance() -> Floats:
    """A row of weights for each level, end to end, and their sums."""
    return floats(2, LEVELS * _WIDTH)


def learn_ratings(weights: Floats, log: Log, rate: float, kept: float) -> None:
    weights[1] *= kept
    for page in log.pages():
        if "rating" in page.feedback and page.schema >= SEARCH:
            features = page.schema.select(page.shown.features, SEARCH)
            _learn_ratings(weights, features, page.feedback["rating"], rate * RELEVANCE_STEP, floats(LEVELS))


def relevance_of(weights: Floats, search_features: Floats) -> Floats:
    """The expected level, from 0 to 1."""
    result = np.empty(search_features.shape[:2], np.float32)
    _relevance(weights, search_features, floats(LEVELS), result)
    return result


@helper
def level_chances(weights: Floats, inputs: Floats, chances: Floats) -> float:
    """Fills `chances`, and returns the expected level from 0 to 1. The search features come first."""
    top = mass = expected = 0.0
    for level in range(LEVELS):
        chances[level] = dot(weights[0, level * _WIDTH : (level + 1) * _WIDTH], inputs)
        top = max(top, chances[level]) if level else chances[0]
    for level in range(LEVELS):
        chances[level] = math.exp(chances[level] - top)
        mass += chances[level]
    for level in range(LEVELS):
        chances[level] /= mass
        expected += chances[level] * level / (LEVELS - 1)
    return expected


@helper
def step_level(weights: Floats, level: int, inputs: Floats, slope: float, rate: float) -> None:
    step_on_row(weights, level * _WIDTH, inputs, slope, _READS, rate)


@kernel
def _learn_ratings(weights: Floats, features: Floats, ratings: Floats, rate: float, chances: Floats) -> None:
    for row in range(ratings.shape[0]):
        for column in range(ratings.shape[1]):
            if ratings[row, column]:
                inputs = features[row, column]
                level_chances(weights, inputs, chances)
                for level in range(LEVELS):
                    step_level(
                        weights, level, inputs, chances[level] - (level + 1 == ratings[row, column]), rate
                    )


@kernel
def _relevance(weights: Floats, features: Floats, chances: Floats, result: Floats) -> None:
    for row in range(result.shape[0]):
        for column in range(result.shape[1]):
            result[row, column] = level_chances(weights, features[row, column], chances)
