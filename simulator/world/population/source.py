"""Where a world's topics, users and items come from."""

from typing import Protocol

from simulator.core.arrays import Ints, Longs
from simulator.core.draws import Draws
from simulator.core.public import Audience, Catalogue
from simulator.world.population.items import ItemTruth, Works, make_items
from simulator.world.population.topics import Topics, make_topics
from simulator.world.population.users import UserTruth, make_users
from simulator.world.settings import CoreSettings


class PopulationSource(Protocol):
    """A user depends only on their id, and an item on its origin, so that arms share them."""

    topics: Topics

    def users(self, ids: Longs, day: int, settings: CoreSettings) -> tuple[Audience, UserTruth]: ...

    def items(self, works: Works, birth_day: Ints, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]: ...


class Generated:
    """Draws them from the distributions that the settings describe."""

    def __init__(self, settings: CoreSettings, makeup: Draws) -> None:
        self.topics, self._makeup = make_topics(settings.topics, settings.dimensions, makeup), makeup

    def users(self, ids: Longs, day: int, settings: CoreSettings) -> tuple[Audience, UserTruth]:
        return make_users(ids, day, settings, self.topics, self._makeup)

    def items(self, works: Works, birth_day: Ints, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]:
        return make_items(works, birth_day, settings, self.topics, self._makeup)
