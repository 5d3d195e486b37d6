"""What a mechanism is: one file with its settings, state, hooks, signals and metrics."""

from collections.abc import Callable
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import ClassVar, Protocol, TypeVar

from simulator.core.arrays import Doubles, Ints
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.core.settings import Settings
from simulator.core.signals import SIGNALS, Signal
from simulator.core.tables import Vacancies
from simulator.world.behaviour.attraction import Scene
from simulator.world.behaviour.click_models import ClickModel
from simulator.world.behaviour.habits import Rates
from simulator.world.measuring import Definition, Family
from simulator.world.population.items import Works
from simulator.world.population.population import Population, Supply
from simulator.world.settings import CoreSettings
from simulator.world.truth import Response


class Host(Protocol):
    """The world, as its mechanisms see it."""

    settings: CoreSettings
    population: Population
    makeup: Draws
    luck: Draws
    day: int
    par: float
    scene: Scene
    mechanisms: dict[str, "Mechanism"]

    def click_model(self, requests: Requests) -> ClickModel: ...

    def random_slates(self) -> tuple[Requests, Ints, Doubles]: ...


class Mechanism:
    """It is made on the first day that it is on, and keeps its state in its own attributes.

    `World` calls the hooks in the order below. While it is off, only `reset_slots` is called.
    """

    name: ClassVar[str]
    groups: ClassVar[dict[str, type[Settings]]]
    """Its settings, by their key under `world`. The one under its own name has `enabled`."""
    founding: ClassVar[bool] = False
    """Whether the world is made of that group, which then cannot change once it runs."""
    also_needs: ClassVar[dict[str, str]] = {}
    """Settings of its own, by dotted key, that act only while another mechanism is on too."""
    replaces: ClassVar[tuple[str, ...]] = ()
    """Settings of the world, by dotted key, that do nothing while it is on."""
    after: ClassVar[tuple[str, ...]] = ()
    """The mechanisms whose hooks run before its own."""
    signals: ClassVar[tuple[Signal, ...]] = ()
    metrics: ClassVar[dict[str, Definition]] = {}
    family: ClassVar[type[Family] | None] = None
    """Counts those metrics, in every arm, whether the mechanism is on there or not."""
    measure: ClassVar[tuple[str, str] | None] = None
    """The name and description of their optional group, if they cost time. It is on with the mechanism."""

    turns_on_measures: ClassVar[tuple[str, ...]] = ()
    """Other optional groups that are on with it."""

    bytes_a_user: ClassVar[int] = 0
    slowdown: ClassVar[float] = 1.0
    """Its state, and the factor on a request's time, if they are large. For the estimate of a run."""

    def __init__(self, world: Host) -> None:
        self.world = world

    @classmethod
    def daily_growth(cls, settings: CoreSettings) -> float:
        """The most by which it makes the catalogue grow, as a share of the first. For estimates of memory."""
        return 0.0

    @classmethod
    def pages_in_a_row(cls, settings: CoreSettings) -> int:
        """Over how many pages it lets the positions run on."""
        return 1

    def take_stock(self, day: int) -> None:
        """At dawn, before anyone comes or goes. Not on the world's first day."""

    def choose_works(self, day: int, works: Works) -> Works:
        """Which new items are made today, and by whom."""
        return works

    def revise_supply(self, day: int, supply: Supply) -> Supply:
        """May retire further items, and add others."""
        return supply

    def reset_slots(self, vacancies: Vacancies) -> None:
        """Once newcomers and arrivals are in their slots. When it is made, it is told of every slot."""

    def shape_attraction(self, scene: Scene) -> Scene:
        """For the day."""
        return scene

    def shape_habits(self, rates: Rates) -> Rates:
        """For the day, once the scene is whole."""
        return rates

    def shape_day(self, pace: Doubles) -> Doubles:
        """The wish to visit in each quarter of an hour of the day, against the usual."""
        return pace

    def wish_to_visit(self, users: Ints, wish: Doubles) -> Doubles:
        """The visits that each would make in a spell of the day."""
        return wish

    def begin_visit(self, requests: Requests) -> Requests:
        return requests

    def click_model(self, requests: Requests, model: ClickModel) -> ClickModel:
        return model

    def respond(self, response: Response) -> None:
        """Once the clicks of a page are known, and before they change the user."""

    def turn_page(self, requests: Requests, chances: Doubles, keenness: Doubles) -> Doubles:
        """The chance that each user asks for the next page."""
        return chances

    @classmethod
    def delay_days(cls, signal: str, settings: CoreSettings) -> float:
        """The mean, for one of its late signals."""
        return 0.0


Kind = TypeVar("Kind", bound=type[Mechanism])
_REGISTERED: dict[str, type[Mechanism]] = {}


def mechanism(name: str) -> Callable[[Kind], Kind]:
    def register(kind: Kind) -> Kind:
        kind.name, _REGISTERED[name] = name, kind
        SIGNALS.update({signal.name: replace(signal, mechanism=name) for signal in kind.signals})
        return kind

    return register


def in_order() -> dict[str, type[Mechanism]]:
    order = TopologicalSorter({name: _REGISTERED[name].after for name in sorted(_REGISTERED)})
    return {name: _REGISTERED[name] for name in order.static_order()}
