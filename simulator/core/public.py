"""What a recommender may know of users and items. Slots index these tables; ids are for good."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import NonNegativeInt

from simulator.core.arrays import Bools, Floats, Ints, Longs, floats, ints
from simulator.core.settings import DaySpan, Settings, setting
from simulator.core.tables import PerItem, PerUser, Vacancies, assign, reset

USER_TAGS = 2
SHORT, LONG = -1.0, 1.0


class Catalogue(NamedTuple):
    id: PerItem[Longs]
    live: PerItem[Bools]
    birth_day: PerItem[Ints]
    topic: PerItem[Ints]
    author: PerItem[Longs]
    tags: PerItem[Longs]
    """A bit for each tag."""
    format: PerItem[Floats]
    """SHORT or LONG."""
    seconds: PerItem[Floats]
    bid: PerItem[Floats]
    """What a click on it earns."""
    price: PerItem[Floats]
    premium: PerItem[Bools]
    """A noisy sign of high quality."""
    content: PerItem[Floats]
    """A noisy view of the true vector, of length 1."""


class Audience(NamedTuple):
    id: PerUser[Longs]
    join_day: PerUser[Ints]
    tags: PerUser[Ints]
    """Topics that the user may care for."""
    buying_power: PerUser[Floats]
    """A noisy sign of how little price matters to the user; standard normal."""


def nobody() -> Audience:
    return Audience(np.zeros(0, np.int64), ints(0), ints(0, USER_TAGS), floats(0))


def nothing(dimensions: int) -> Catalogue:
    longs, flags = np.zeros(0, np.int64), np.zeros(0, np.bool_)
    return Catalogue(
        longs,
        flags,
        ints(0),
        ints(0),
        longs,
        longs,
        floats(0),
        floats(0),
        floats(0),
        floats(0),
        flags,
        floats(0, dimensions),
    )


class Turnover(NamedTuple):
    """A day's arrivals and retirements. Nobody announces that a user has left, until the slot is reused."""

    day: int
    vacancies: Vacancies
    newcomers: Audience
    """They take `vacancies.users`."""
    arrival_slots: Ints
    arrivals: Catalogue
    records: Floats
    """The clicks and exposures that each arrival has had before. It has no rows if none has any."""

    def applied(self, audience: Audience, catalogue: Catalogue) -> tuple[Audience, Catalogue]:
        filled, vacated = self.vacancies._replace(items=self.arrival_slots), self.vacancies.items
        audience, catalogue = reset(audience, filled), reset(catalogue, filled)
        # A slot left empty has changed hands too. Its other fields stay, so that its features stay finite.
        catalogue.live[vacated], catalogue.birth_day[vacated] = False, self.day
        assign(audience, self.vacancies.users, self.newcomers)
        assign(catalogue, self.arrival_slots, self.arrivals)
        return audience, catalogue


def within(days: Ints, span: tuple[int, int]) -> Bools:
    return (span[0] <= days) & (days < span[1])


class ItemFilter(Settings):
    """Items that meet every condition given."""

    format: Literal["short", "long"] | None = setting(None, "Only this format.")
    topics: tuple[NonNegativeInt, ...] | None = setting(None, "Only these topics; 0 is the largest.")
    not_topics: tuple[NonNegativeInt, ...] | None = setting(None, "None of these topics.")
    premium: bool | None = setting(None, "Only items with, or only those without, the premium flag.")
    age_days: DaySpan | None = setting(None, "Days since the item arrived.")

    def named_topics(self) -> tuple[int, ...]:
        return *(self.topics or ()), *(self.not_topics or ())

    def items(self, catalogue: Catalogue, day: int) -> Bools:
        chosen = catalogue.live.copy()
        if self.format is not None:
            chosen &= catalogue.format == (LONG if self.format == "long" else SHORT)
        if self.topics is not None:
            chosen &= np.isin(catalogue.topic, self.topics)
        if self.not_topics is not None:
            chosen &= ~np.isin(catalogue.topic, self.not_topics)
        if self.premium is not None:
            chosen &= catalogue.premium == self.premium
        if self.age_days is not None:
            chosen &= within(day - catalogue.birth_day, self.age_days)
        return chosen


class UserFilter(Settings):
    """Users who meet every condition given."""

    tenure_days: DaySpan | None = setting(None, "Only users who joined so many days ago.")
    user_tags: tuple[NonNegativeInt, ...] | None = setting(
        None, "Only users tagged with one of these topics."
    )

    def named_topics(self) -> tuple[int, ...]:
        return self.user_tags or ()

    def users(self, users: Ints, audience: Audience, day: int) -> Bools:
        chosen = np.ones(len(users), np.bool_)
        if self.tenure_days is not None:
            chosen &= within(day - audience.join_day[users], self.tenure_days)
        if self.user_tags is not None:
            chosen &= np.isin(audience.tags[users], self.user_tags).any(axis=1)
        return chosen


class ItemAndUserFilter(UserFilter, ItemFilter):
    """Items, and the users who are served them."""

    def named_topics(self) -> tuple[int, ...]:
        return *ItemFilter.named_topics(self), *UserFilter.named_topics(self)
