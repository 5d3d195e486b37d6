"""What users do after a click. Each signal is a noisy, biased view of enjoyment."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Doubles, Floats, floats
from simulator.core.draws import uniform_pairs
from simulator.core.settings import Settings, Share, setting
from simulator.core.signals import Signal
from simulator.core.tables import PerUser, Vacancies, reset
from simulator.world.mechanisms.base import Host
from simulator.world.mechanisms.enjoyment.following import Follows
from simulator.world.truth import Response

REACTIONS = (
    Signal("finish", "flag", "The user watched to the end."),
    Signal("like", "flag", "The user liked the item."),
    Signal("follow", "flag", "The user began to follow its author."),
    Signal("share", "flag", "The user shared it."),
    Signal("comment", "flag", "The user commented on it."),
    Signal("dislike", "flag", "The user disliked it."),
    Signal("survey", "amount", "The user's answer to a survey, from 1 to 5.", usual=3, sampled=True),
)
_SLOPES = {"like": 1.0, "follow": 1.25, "share": 1.0, "comment": 0.25, "dislike": -1.25}
"""How strongly each follows enjoyment, as a multiple of `strength`."""
_USUAL_SECONDS, _PATIENCE_SLOPE, _PATIENCE_NOISE = 100.0, 0.6, 0.45
_LEANING, _ANSWER_NOISE = 0.5, 0.4
"""Of an answer, in points: how users differ, and the scale of its logistic noise."""


class ReactionSettings(Settings):
    """Each chance is that after a click of enjoyment 0.5, for the median user who reacts at all."""

    like: Share = setting(0.08, "Chance of a like.", (0.02, 0.15))
    follow: Share = setting(0.01, "Chance of a follow, if the author is not yet followed.", (0.002, 0.02))
    share: Share = setting(0.01, "Chance of a share.", (0.002, 0.02))
    comment: Share = setting(0.02, "Chance of a comment.", (0.005, 0.04))
    dislike: Share = setting(0.02, "Chance of a dislike.", (0.002, 0.04))
    survey: Share = setting(0.01, "Chance that a click is followed by a survey.", (0.001, 0.02))
    strength: float = setting(
        4.0, "Log-odds of a like between enjoyment 0 and 1. The others scale with it.", (2, 6), ge=0, le=30
    )
    bait_comments: float = setting(2.0, "Log-odds of a comment for each unit of bait.", (0.5, 3), ge=0, le=20)
    silent_share: Share = setting(0.3, "Users who never like, follow, share, comment or dislike.", (0.1, 0.6))
    user_spread: float = setting(
        0.8, "How much the others differ in that, in log-odds.", (0.4, 1.2), ge=0, le=5
    )
    patience_seconds: float = setting(
        70.0, "Median time that a user would give an item of 100 s.", (40, 120), gt=0, le=1e5
    )
    patience_growth: Share = setting(
        0.6, "The power of an item's length with which that time grows.", (0.3, 0.8)
    )


class _Users(NamedTuple):
    silence: PerUser[Floats]
    """Uniform. The user is silent if it is under `silent_share`."""
    readiness: PerUser[Floats]
    leaning: PerUser[Floats]
    """To react, and to give high answers. Both are standard normal."""


class Reactions:
    def __init__(self, world: Host) -> None:
        self._world, self.users = world, _Users(floats(0), floats(0), floats(0))

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.users, makeup, slots = reset(self.users, vacancies), self._world.makeup, vacancies.users
        ids = self._world.population.audience.id[slots]
        self.users.silence[slots] = makeup.uniform("silence", ids)
        self.users.readiness[slots], self.users.leaning[slots] = makeup.normals("readiness", ids, 2).T

    def send(self, response: Response, enjoyment: Doubles, bait: Floats, follows: Follows) -> None:
        settings, population, requests = (
            self._world.settings.of(ReactionSettings),
            self._world.population,
            response.requests,
        )
        clicked = np.nonzero(response.clicks)
        users, items, liking = requests.users[clicked[0]], response.slates[clicked], enjoyment[clicked] - 0.5
        # One draw for each click and purpose. The last three are for patience and for the survey.
        keys = self._world.luck.keys(
            "reactions", population.audience.id[users], requests.spell, requests.page
        )
        purposes = np.add.outer(16 * population.items.origin[items], np.arange(len(_SLOPES) + 3))
        *draws, patience, asked, answer = uniform_pairs(keys, purposes).T

        readiness = settings.user_spread * self.users.readiness[users]
        reacts = self.users.silence[users] >= settings.silent_share
        signals: dict[str, NDArray[Any]] = {}
        for (name, slope), draw in zip(_SLOPES.items(), draws, strict=True):
            shift = (
                slope * settings.strength * liking
                + readiness
                + (name == "comment") * settings.bait_comments * bait[items]
            )
            chance = getattr(settings, name)
            odds = chance * np.exp(shift.clip(-50, 50))
            signals[name] = reacts & (draw * (odds + 1 - chance) < odds)
        signals["dislike"] &= ~signals["like"]
        signals["follow"] = follows.add(users, items, signals["follow"])

        lengths = population.catalogue.seconds[items]
        noise = _PATIENCE_SLOPE * settings.strength * liking + _PATIENCE_NOISE * _logistic(patience)
        seconds = (
            settings.patience_seconds * (lengths / _USUAL_SECONDS) ** settings.patience_growth * np.exp(noise)
        )
        signals |= {"watch": np.minimum(seconds, lengths), "finish": seconds >= lengths}
        answers = (
            3
            + settings.strength * liking
            + _LEANING * self.users.leaning[users]
            + _ANSWER_NOISE * _logistic(answer)
        )
        signals["survey"] = answers.round().clip(1, 5) * (asked < settings.survey)
        for name, values in signals.items():
            response.send_at(name, clicked, values)


def _logistic(draws: Doubles) -> Doubles:
    return np.log(draws / (1 - draws))
