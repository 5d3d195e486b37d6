"""One long feed: each item fills the screen in turn, and a bored user leaves between two pages."""

from typing import ClassVar

import numpy as np

from simulator.core.arrays import EMPTY, Doubles, Ints, ints
from simulator.core.batches import Requests
from simulator.core.settings import Share, setting
from simulator.core.tables import Vacancies
from simulator.world.behaviour.click_models import ClickModel
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.settings import CoreSettings, OffByDefault
from simulator.world.truth import Response

_ITEMS_A_TURN = 10
"""Over so many items, discontent drives off as many as it does at one turn of an ordinary page."""


class FeedSettings(OffByDefault):
    """Positions run on across pages, and every item of a page is seen. A visit still ends at `max_pages`."""

    keep: Share = setting(
        0.99, "Share of the attraction that each position keeps of the one before.", (0.97, 1)
    )
    leave: Share = setting(0.02, "Chance that a user has had enough after any item.", (0.01, 0.05))
    boredom: Share = setting(
        0.004, "Further chance for each item in a row that they did not click.", (0.001, 0.01)
    )


class Scrolling(ClickModel):
    fixed_attention = True

    keep: float
    first_position: int

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * self.keep ** (self.first_position + np.arange(attraction.shape[-1]))

    def look_chances(self, attraction: Doubles) -> Doubles:
        return np.ones(attraction.shape)


@mechanism("feed")
class Feed(Mechanism):
    groups: ClassVar = {"feed": FeedSettings}
    founding = True
    replaces = ("clicks", "visits.next_page")

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self._unclicked: Ints = ints(0)
        """For each user, the items in a row that this visit has shown in vain."""

    @classmethod
    def pages_in_a_row(cls, settings: CoreSettings) -> int:
        return settings.visits.max_pages

    def reset_slots(self, vacancies: Vacancies) -> None:
        self._unclicked = ints(vacancies.user_slots)

    def begin_visit(self, requests: Requests) -> Requests:
        self._unclicked[requests.users] = 0
        return requests._replace(in_feed=True)

    def click_model(self, requests: Requests, model: ClickModel) -> ClickModel:
        keep = self.world.settings.of(FeedSettings).keep
        return Scrolling.model_construct(keep=keep, first_position=requests.first_position)

    def respond(self, response: Response) -> None:
        settings, users = self.world.settings.of(FeedSettings), response.requests.users
        unclicked = self._unclicked[users]
        self._size = response.slates.shape[1]
        self._stays = 1.0 * (response.slates[:, -1] != EMPTY)  # A short page is the end of the feed.
        for clicks in response.clicks.T:
            unclicked = (unclicked + 1) * ~clicks
            self._stays *= np.maximum(1 - settings.leave - settings.boredom * unclicked, 0)
        self._unclicked[users] = unclicked

    def turn_page(self, requests: Requests, chances: Doubles, keenness: Doubles) -> Doubles:
        return np.asarray(self._stays * keenness ** (self._size / _ITEMS_A_TURN))
