"""What a click is worth to the user, and the bait that draws one without being worth it."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Doubles, Floats, Ints, floats
from simulator.core.jit import kernel
from simulator.core.settings import Settings, Share, setting
from simulator.core.tables import PerItem, Vacancies, reset
from simulator.world.behaviour.attraction import Enjoyable, Scene, slate_enjoyment
from simulator.world.behaviour.habits import Rates
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.mechanisms.enjoyment.following import FollowingSettings, Follows
from simulator.world.mechanisms.enjoyment.metrics import METRICS, EnjoymentMetrics
from simulator.world.mechanisms.enjoyment.reactions import REACTIONS, Reactions, ReactionSettings
from simulator.world.settings import OffByDefault
from simulator.world.truth import Response


class EnjoymentSettings(OffByDefault):
    """A click brings enjoyment from 0 to 1, with the log-odds below. Satisfaction follows it."""

    base: float = setting(-1.5, "Log-odds with every other term at 0.", (-2.5, -0.5), ge=-15, le=15)
    match: float = setting(
        0.5, "Share of what the match adds to the log-odds of a click.", (0.25, 1), ge=0, le=5
    )
    quality: float = setting(0.8, "Weight of true quality.", (0.4, 1.2), ge=0, le=5)
    click_effort: float = setting(
        3.0, "Effort of opening an item, where a look at one is 1.", (1, 10), ge=0, le=100
    )
    memory: float = setting(
        35.0, "Effort over which satisfaction forgets 63% of the past.", (20, 150), ge=1, le=1e6
    )


class BaitSettings(Settings):
    """An item's bait adds to the log-odds of a click, and takes from those of enjoyment."""

    spread: float = setting(
        0.24, "Its standard deviation, in log-odds of a click. 0 switches it off.", (0.15, 0.5), ge=0, le=5
    )
    disappointment: float = setting(
        2.5, "Log-odds of enjoyment lost for each of a click gained.", (1, 4), ge=0, le=20
    )
    author_share: Share = setting(0.5, "Share of its variance that is the author's style.", (0.2, 0.8))


class _Items(NamedTuple):
    """The two parts of bait, each standard normal unless creators learn."""

    own: PerItem[Floats]
    style: PerItem[Floats]


@mechanism("enjoyment")
class Enjoyment(Mechanism):
    groups: ClassVar = {
        "enjoyment": EnjoymentSettings,
        "bait": BaitSettings,
        "reactions": ReactionSettings,
        "following": FollowingSettings,
    }
    replaces = ("satisfaction.rate",)
    signals = REACTIONS
    family = EnjoymentMetrics
    metrics = METRICS
    bytes_a_user = 1200
    slowdown = 1.4

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.items, self.bait = _Items(floats(0), floats(0)), floats(0)
        self.follows, self._reactions = Follows(world), Reactions(world)
        self._par = 0.0
        """Enjoyment for the effort that random slates gave when it began: the unit of satisfaction."""

    @property
    def settings(self) -> EnjoymentSettings:
        return self.world.settings.of(EnjoymentSettings)

    def reset_slots(self, vacancies: Vacancies) -> None:
        population, makeup, slots = self.world.population, self.world.makeup, vacancies.items
        self.items = reset(self.items, vacancies)
        self.items.own[slots] = makeup.normal("item bait", population.items.origin[slots])
        self.items.style[slots] = makeup.normal("author bait", population.catalogue.author[slots])
        self.follows.reset_slots(vacancies)
        self._reactions.reset_slots(vacancies)

    def shape_attraction(self, scene: Scene) -> Scene:
        settings, bait = self.settings, self.world.settings.of(BaitSettings)
        share = bait.author_share
        self.bait = np.asarray(
            bait.spread * (math.sqrt(share) * self.items.style + math.sqrt(1 - share) * self.items.own),
            np.float32,
        )
        own = (
            settings.base
            + settings.quality * self.world.population.items.quality
            - bait.disappointment * self.bait
        )
        return scene._replace(
            appeal=scene.appeal + self.bait,
            enjoyable=Enjoyable(own, settings.match),
            favourites=self.follows.favourites(),
        )

    def shape_habits(self, rates: Rates) -> Rates:
        self._par = self._par or self._measure_par()
        return rates._replace(satisfaction=0.0)

    def respond(self, response: Response) -> None:
        world, settings, requests, truth = self.world, self.settings, response.requests, response.truth
        truth.enjoyment = slate_enjoyment(world.scene, requests, response.slates)
        efforts = (
            world.click_model(requests).look_chances(truth.attraction)
            + settings.click_effort * response.clicks
        )
        satisfy(
            world.population.users.satisfaction,
            requests.users,
            efforts,
            response.clicks,
            truth.enjoyment / self._par,
            settings.memory,
        )
        self._reactions.send(response, truth.enjoyment, self.bait, self.follows)

    def _measure_par(self) -> float:
        requests, slates, attraction = self.world.random_slates()
        model = self.world.click_model(requests)
        clicks = model.click_chances(attraction)
        effort = model.look_chances(attraction).sum() + self.settings.click_effort * clicks.sum()
        return max(
            float((clicks * slate_enjoyment(self.world.scene, requests, slates)).sum() / max(effort, 1e-9)),
            1e-12,
        )


@kernel
def satisfy(
    satisfaction: Floats, users: Ints, efforts: Doubles, clicks: Bools, enjoyment: Doubles, memory: float
) -> None:
    """A moving average of enjoyment for the effort. It goes item by item, so pages do not come into it."""
    for row, user in enumerate(users):
        for position in range(efforts.shape[1]):
            effort, gain = efforts[row, position], enjoyment[row, position] * clicks[row, position]
            satisfaction[user] += (gain - effort * satisfaction[user]) / (memory + effort)
