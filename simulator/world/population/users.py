"""Users: what is true of them, and how new ones are made."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Doubles, Floats, Ints, Longs, ints
from simulator.core.draws import Draws
from simulator.core.public import USER_TAGS, Audience
from simulator.core.tables import PerUser
from simulator.kernels.vectors import padded_vectors
from simulator.world.population.tables import Table
from simulator.world.population.topics import Topics, unit_length
from simulator.world.settings import MAX_PEAKS, CoreSettings

_THRESHOLD_WIDTH = 1 / 6
"""How gradually unhappiness sets in, as a share of the threshold."""


class UserTruth(NamedTuple):
    active: PerUser[Bools]
    peak_count: PerUser[Ints]
    peaks: PerUser[Floats]
    """Like the items' true vectors, they are padded with zeros for the kernels."""
    peak_lengths: PerUser[Floats]
    """A peak has length 1, and its match is multiplied by this."""
    peak_topics: PerUser[Ints]
    peak_weights: PerUser[Floats]
    """They sum to 1 over the user's peaks."""
    taste: PerUser[Floats]
    """Standard normal, times `taste_spread`. Above 0 the user prefers long items."""
    activity: PerUser[Floats]
    """Wish to visit, against the mean user."""
    heavy: PerUser[Bools]
    appetite: PerUser[Floats]
    """exp(−fatigue), for each topic."""
    satisfaction: PerUser[Floats]
    thrift: PerUser[Floats]
    """How much price and the premium flag put the user off, against the median user."""
    bias: PerUser[Floats]
    """Added to the log-odds of every click."""
    row: PerUser[Ints]
    """In the world's table, if it has one."""


def make_users(
    ids: Longs, day: int, settings: CoreSettings, topics: Topics, draws: Draws, known: Table
) -> tuple[Audience, UserTruth]:
    """What is not `known` is drawn."""
    users, count = settings.users, len(ids)
    peak_count = (1 + draws.uniform("peak count", ids) * users.max_peaks).astype(np.int32)
    peak_topics = topics.pick(draws.uniforms("peak topic", ids, MAX_PEAKS))
    noise = settings.noise(draws, "peak", ids, each=MAX_PEAKS).reshape(count, MAX_PEAKS, settings.dimensions)
    weights = -np.log(draws.uniforms("peak weight", ids, MAX_PEAKS)) * (
        np.arange(MAX_PEAKS) < peak_count[:, None]
    )
    peaks = unit_length(topics.directions[peak_topics] + users.peak_noise * noise)
    if "peaks" in known:
        peaks, weights, peak_topics = known["peaks"], known["weights"], known["peak_topics"].astype(np.int32)
        peak_count = np.count_nonzero(weights, axis=1).astype(np.int32)
    keenness = draws.normal("activity", ids)
    activity = np.exp(users.activity_spread * keenness - users.activity_spread**2 / 2)

    own_peak = (draws.uniforms("tag peak", ids, USER_TAGS) * peak_count[:, None]).astype(np.int32)
    tags = np.where(
        draws.uniforms("tag is true", ids, USER_TAGS) < users.tag_accuracy,
        np.take_along_axis(peak_topics, own_peak, axis=1),
        topics.pick(draws.uniforms("stray tag", ids, USER_TAGS)),
    )
    means, accuracy = draws.normal("means", ids), users.tag_accuracy
    buying_power = accuracy * means + np.sqrt(1 - accuracy**2) * draws.normal("buying power", ids)
    truth = UserTruth(
        active=np.ones(count, np.bool_),
        peak_count=peak_count,
        peak_topics=peak_topics,
        peaks=padded_vectors(peaks),
        peak_lengths=known.get("peak_lengths", np.ones(weights.shape)).astype(np.float32),
        peak_weights=(weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
        taste=known.get("taste", users.taste_spread * draws.normal("taste", ids)).astype(np.float32),
        activity=known.get("activity", activity).astype(np.float32),
        heavy=known.get("heavy", keenness > 0),
        appetite=np.ones((count, len(topics.shares)), np.float32),
        satisfaction=np.full(count, settings.satisfaction.start, np.float32),
        thrift=np.exp(-users.sensitivity_spread * means).astype(np.float32),
        bias=known.get("bias", np.zeros(count)).astype(np.float32),
        row=known.get("row", ints(count)).astype(np.int32),
    )
    return Audience(ids, ints(count, fill=day), tags, buying_power.astype(np.float32)), truth


def unhappiness(satisfaction: Floats | Doubles, threshold: float) -> Doubles:
    """Near 1 well below the threshold, near 0 well above it."""
    return np.asarray(
        0.5 + 0.5 * np.tanh((1 - satisfaction / threshold) / (2 * _THRESHOLD_WIDTH)), np.float64
    )
