"""What a visit is after, and how near an item comes to it."""

import math
from typing import NamedTuple

from simulator.core.arrays import EMPTY, Doubles, Floats, Ints, filled, ints
from simulator.core.jit import helper, kernel
from simulator.kernels.vectors import dot


class Intent(NamedTuple):
    """What each user's current visit is after. Items that lie far from it attract less."""

    vectors: Floats
    """For each user, or zeros. There are no rows if nobody ever has an intent."""
    penalties: Doubles
    """For each user, the log-odds that the farthest items lose."""
    cosines: Doubles
    """Each that an item passes wins back an equal part of the penalty."""


def nearness_of(intent: Intent, vectors: Floats, users: Ints, slates: Ints) -> Ints:
    """How many of the intent's cosines each item passes, or EMPTY where there is no intent or no item."""
    passed = ints(*slates.shape, fill=EMPTY)
    _nearness(intent, vectors, users, slates, passed)
    return passed


@kernel
def _nearness(intent: Intent, vectors: Floats, users: Ints, slates: Ints, passed: Ints) -> None:
    for row in range(len(slates)):
        for position in range(filled(slates[row]) if has_intent(intent, users[row]) else 0):
            passed[row, position] = cosines_passed(intent, users[row], vectors[slates[row, position]])


@helper
def has_intent(intent: Intent, user: int) -> bool:
    return len(intent.vectors) > 0 and dot(intent.vectors[user], intent.vectors[user]) > 0


@helper
def cosines_passed(intent: Intent, user: int, vector: Floats) -> int:
    cosine, passed = dot(intent.vectors[user], vector) / math.sqrt(dot(vector, vector) + 1e-30), 0
    for threshold in intent.cosines:
        passed += cosine > threshold
    return passed
