"""The topics that users and items gather around."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints
from simulator.core.draws import Draws
from simulator.world.settings import TopicSettings

_TAGS = 60


class Topics(NamedTuple):
    directions: Floats
    appeal: Doubles
    shares: Doubles
    tags: Floats
    """The direction of each tag. An item carries those nearest to its content."""

    def pick(self, draws: Doubles) -> Ints:
        """Topics in proportion to their audiences, from uniform draws."""
        return np.searchsorted(np.cumsum(self.shares)[:-1], draws).astype(np.int32)


def make_topics(settings: TopicSettings, dimensions: int, draws: Draws) -> Topics:
    ids = np.arange(settings.count)
    sizes = (ids + 1.0) ** -settings.skew
    return Topics(
        directions=unit_length(draws.normals("topic direction", ids, dimensions)),
        appeal=settings.appeal_spread * draws.normal("topic appeal", ids),
        shares=sizes / sizes.sum(),
        tags=unit_length(draws.normals("tag direction", np.arange(_TAGS), dimensions)),
    )


def unit_length(vectors: Doubles) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
