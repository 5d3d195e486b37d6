"""An item that a user has passed over attracts them less."""

from typing import ClassVar

from simulator.core.settings import setting
from simulator.core.tables import Vacancies, reset
from simulator.kernels.recent_items import EXPOSURE_MEMORY, no_items, remember_all
from simulator.world.behaviour.attraction import Passes, Scene
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.settings import OffByDefault
from simulator.world.truth import Response


class RepeatSettings(OffByDefault):
    """An item that was shown and not clicked attracts less. Users remember their latest 512 such."""

    penalty: float = setting(0.7, "Log-odds that it loses for each time.", (0.2, 1.5), ge=0, le=20)
    days: int = setting(14, "Days for which that lasts, the first included.", (7, 30), ge=1, le=3650)


@mechanism("repeats")
class Repeats(Mechanism):
    groups: ClassVar = {"repeats": RepeatSettings}
    turns_on_measures = ("repeats",)
    bytes_a_user = 6 * EXPOSURE_MEMORY

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.passed = no_items(EXPOSURE_MEMORY)

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.passed = reset(self.passed, vacancies)

    def shape_attraction(self, scene: Scene) -> Scene:
        settings = self.world.settings.of(RepeatSettings)
        return scene._replace(
            passes=Passes(self.passed, self.world.day + 1 - settings.days, settings.penalty)
        )

    def respond(self, response: Response) -> None:
        remember_all(self.passed, response.requests.users, response.slates, ~response.clicks, self.world.day)
