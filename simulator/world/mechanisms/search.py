"""Search: a visit may have an intent, which the recommender sees only as a noisy query."""

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, ints
from simulator.core.batches import LEVELS, Requests
from simulator.core.draws import Draws
from simulator.core.jit import helper, kernel
from simulator.core.public import DIMENSIONS
from simulator.kernels.lanes import load, total
from simulator.world.behaviour.click_models import Luck
from simulator.world.population.population import Population
from simulator.world.population.topics import unit_length
from simulator.world.settings import SearchSettings

_INTENT_NOISE = 0.08
_LEVEL_COSINES = (0.5, 0.7, 0.8)
"""The cosine of intent and true vector at which each higher level of relevance begins."""


def form_queries(
    settings: SearchSettings, population: Population, users: Ints, tick: int, luck: Draws
) -> Floats:
    """Gives each searching visitor an intent near one of their peaks. Others get a row of zeros."""
    truth, ids = population.users, population.audience.id[users]
    searching = (luck.uniform("searches", ids, tick) < settings.share)[:, None]
    passed = truth.peak_weights[users].cumsum(axis=1) < luck.uniform("peak sought", ids, tick)[:, None]
    peaks = truth.peaks[users, np.minimum(passed.sum(axis=1), truth.peak_count[users] - 1)]
    intents = unit_length(peaks + _INTENT_NOISE * luck.normals("intent", ids, DIMENSIONS, tick))
    truth.intent[users] = intents * searching
    return (
        unit_length(intents + settings.query_noise * luck.normals("query", ids, DIMENSIONS, tick)) * searching
    )


def levels_of(population: Population, requests: Requests, slates: Ints) -> Ints:
    """The true level of each slot, or EMPTY where there is no query or no item."""
    levels = ints(*slates.shape, fill=EMPTY)
    _levels(population.users.intent, population.items.vector, requests.users, slates, levels)
    return levels


def rate(settings: SearchSettings, levels: Ints, luck: Luck) -> Ints:
    """What raters say of a sample of the slots. A wrong rating is one level off."""
    slip = luck("rater's slip")
    wrong = (1 - settings.rating_accuracy) / 2
    ratings = np.clip(levels - (slip < wrong) + (slip > 1 - wrong), 0, LEVELS - 1)
    return np.where((levels != EMPTY) & (luck("rated") < settings.rated_share), ratings, EMPTY).astype(
        np.int32
    )


@helper
def level(intents: Floats, vectors: Floats, user: int, item: int) -> int:
    intent = load(intents, user)
    if total(intent * intent) == 0:
        return EMPTY
    cosine = total(intent * load(vectors, item))
    return (cosine > _LEVEL_COSINES[0]) + (cosine > _LEVEL_COSINES[1]) + (cosine > _LEVEL_COSINES[2])


@kernel
def _levels(intents: Floats, vectors: Floats, users: Ints, slates: Ints, levels: Ints) -> None:
    for row in range(len(slates)):
        for position in range(slates.shape[1]):
            if slates[row, position] != EMPTY:
                levels[row, position] = level(intents, vectors, users[row], slates[row, position])
