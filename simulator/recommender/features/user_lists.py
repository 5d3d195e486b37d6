"""What each user has seen, liked and followed."""

from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, Longs, floats, ints
from simulator.core.jit import kernel
from simulator.core.tables import PerUser
from simulator.kernels.recent_items import EXPOSURE_MEMORY, RecentItems, no_items, remember_all
from simulator.recommender.features.groups import FeatureGroup, feature_group
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Page

MOST_FOLLOWS = 64
"""Of each user. The oldest is forgotten."""


@feature_group("seen")
class Seen(FeatureGroup):
    features: ClassVar = {}

    def blank(self, view: View) -> RecentItems:
        return no_items(EXPOSURE_MEMORY)

    def observe(self, state: RecentItems, page: Page, expected: Floats, view: View) -> None:
        remember_all(state, page.shown.users, page.shown.items, page.shown.items != EMPTY, page.day)


@feature_group("liked")
class Liked(FeatureGroup):
    features: ClassVar = {}

    def blank(self, view: View) -> RecentItems:
        return no_items()

    def observe(self, state: RecentItems, page: Page, expected: Floats, view: View) -> None:
        if "like" in page.feedback:
            remember_all(state, page.shown.users, page.shown.items, page.feedback["like"], page.day)


class Followed(NamedTuple):
    """A ring for each user."""

    authors: PerUser[Longs]
    days: PerUser[Ints]
    total: PerUser[Ints]


@feature_group("followed")
class FollowFeatures(FeatureGroup):
    features: ClassVar = {"follows_author": "follows", "posted_since_follow": "follows"}

    def blank(self, view: View) -> Followed:
        return Followed(np.zeros((0, MOST_FOLLOWS), np.int64), ints(0, MOST_FOLLOWS), ints(0))

    def observe(self, state: Followed, page: Page, expected: Floats, view: View) -> None:
        for row, position in np.argwhere(page.feedback["follow"]) if "follow" in page.feedback else ():
            user = page.shown.users[row]
            place = user, state.total[user] % MOST_FOLLOWS
            state.authors[place], state.days[place] = (
                view.catalogue.author[page.shown.items[row, position]],
                page.day,
            )
            state.total[user] += 1

    def compute(self, state: Followed, prepared: None, items: Ints, batch: Batch) -> Floats:
        features, (follows, since) = floats(*items.shape, self.width), np.zeros((2, *items.shape), np.bool_)
        catalogue = batch.view.catalogue
        _find_follows(
            state, batch.requests.users, catalogue.author[items], catalogue.birth_day[items], follows, since
        )
        self.write(features, follows_author=follows, posted_since_follow=since)
        return features


@kernel
def _find_follows(
    state: Followed, users: Ints, authors: Longs, posted: Ints, follows: Bools, since: Bools
) -> None:
    for row, user in enumerate(users):
        for place in range(min(state.total[user], MOST_FOLLOWS)):
            for column in range(authors.shape[1]):
                if authors[row, column] == state.authors[user, place]:
                    follows[row, column], since[row, column] = (
                        True,
                        posted[row, column] > state.days[user, place],
                    )
