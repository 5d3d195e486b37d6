"""Users tire of what is alike in truth, which the public category only roughly tells."""

from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints, floats, ints
from simulator.core.settings import setting
from simulator.core.tables import Indexed, PerItem, Vacancies, reset
from simulator.world.behaviour.attraction import Scene
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.population.topics import unit_length
from simulator.world.settings import OffByDefault


class GroupSettings(OffByDefault):
    """Satiation and fatigue go by hidden groups, not by topic. An item joins the nearest centre's."""

    count: int = setting(32, "Groups. Their centres fall among the topics as items do.", ge=1, le=200)
    noise: float = setting(0.2, "Noise of a centre around its topic, per dimension.", (0.1, 0.5), ge=0, le=5)


class _State(NamedTuple):
    group: PerItem[Ints]
    appetite: Annotated[Floats, Indexed("users", fill=1)]


@mechanism("hidden_groups")
class HiddenGroups(Mechanism):
    groups: ClassVar = {"hidden_groups": GroupSettings}
    founding = True

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        settings, topics = world.settings.of(GroupSettings), world.population.topics
        near = topics.directions[topics.pick((np.arange(settings.count) + 0.5) / settings.count)]
        noise = world.settings.noise(world.makeup, "group centre", np.arange(settings.count))
        self.centres = unit_length(settings.noise * noise + near)
        self.state = _State(ints(0), floats(0, settings.count))

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.state = reset(self.state, vacancies)
        self.state.group[vacancies.items] = np.einsum(
            "id,gd->ig", self._vectors[vacancies.items], self.centres
        ).argmax(axis=1)

    def shape_attraction(self, scene: Scene) -> Scene:
        group, count = self.state.group, len(self.centres)
        # The nearer a direction lies to its items, the more of them the oracle can rule out.
        sums = np.column_stack([np.bincount(group, axis, count) for axis in self._vectors.T])
        users = scene.users._replace(appetite=self.state.appetite)
        return scene._replace(
            users=users, group=group, directions=unit_length(np.asarray(sums + self.centres, np.float64))
        )

    @property
    def _vectors(self) -> Floats:
        return self.world.population.items.vector[:, : self.world.settings.dimensions]
