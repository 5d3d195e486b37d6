"""Where a world's topics, users and items come from."""

from typing import Protocol

from simulator.core.arrays import Floats, Ints, Longs, floats
from simulator.core.draws import Draws
from simulator.core.public import Audience, Catalogue
from simulator.world.behaviour.attraction import Scene
from simulator.world.population.items import ItemTruth, Works, make_items
from simulator.world.population.topics import Topics, make_topics
from simulator.world.population.users import UserTruth, make_users
from simulator.world.settings import CoreSettings


class PopulationSource(Protocol):
    """A user depends only on their id, and an item on its origin, so that arms share them."""

    topics: Topics

    def users(self, ids: Longs, day: int, settings: CoreSettings) -> tuple[Audience, UserTruth]: ...

    def items(self, works: Works, birth_day: Ints, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]: ...

    def records(self, items: ItemTruth) -> Floats:
        """The clicks and exposures that each has had before. It has no rows if none has any."""

    def shape_attraction(self, scene: Scene, items: ItemTruth, catalogue: Catalogue) -> Scene:
        """For the day, before any mechanism does."""


class Generated:
    """Draws them from the distributions that the settings describe."""

    def __init__(self, settings: CoreSettings, makeup: Draws) -> None:
        self.topics, self._makeup = make_topics(settings.topics, settings.dimensions, makeup), makeup

    def users(self, ids: Longs, day: int, settings: CoreSettings) -> tuple[Audience, UserTruth]:
        return make_users(ids, day, settings, self.topics, self._makeup, {})

    def items(self, works: Works, birth_day: Ints, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]:
        return make_items(works, birth_day, settings, self.topics, self._makeup, {})

    def records(self, items: ItemTruth) -> Floats:
        return floats(0, 2)

    def shape_attraction(self, scene: Scene, items: ItemTruth, catalogue: Catalogue) -> Scene:
        return scene
