"""The roles in a funnel. A component fills one, and holds only settings: what it learns is passed to it."""

from abc import abstractmethod
from enum import IntEnum
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field

from simulator.core.arrays import Bools, Floats, Ints, ints, slots_of
from simulator.core.batches import MAX_QUOTA, MAX_SLATE, Candidates
from simulator.core.public import ItemAndUserFilter, ItemFilter
from simulator.core.registry import Component
from simulator.core.settings import setting
from simulator.kernels.bonus import WINDOWS, ExplorationBonus
from simulator.recommender.serving.draft import Draft
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Log
from simulator.recommender.training.targets import Target


class Stage(Component):
    enabled: bool = setting(True, "Off takes it out of serving.")

    def blank(self, view: View) -> Any:
        """What it knows before any training. Columns marked PerUser or PerItem start with no rows."""
        return None

    def shape(self) -> object:
        """The settings that, once changed, make what it has learned unusable."""
        return None

    def carries_over_to(self, stage: "Stage") -> bool:
        """Whether the other can go on from what this one has learned."""
        return type(stage) is type(self) and stage.shape() == self.shape()

    def trains(self) -> bool:
        return False

    def trains_before_serving(self) -> bool:
        return self.trains()

    def learns_from_scores(self) -> bool:
        """Whether it learns from what its own funnel scored, which another system's log does not hold."""
        return self.training_target() in ("ranker_order", "prerank_order")

    def training_target(self) -> Target:
        """The part of the log that it trains on, which is then sure to be kept."""
        return "clicks"

    def reads(self) -> tuple[str, ...]:
        """The features that it reads beyond the basic ones, which are then computed."""
        return ()

    def needs(self) -> set[str]:
        """The mechanisms of the world without which it cannot work."""
        return {"commerce"} if self.training_target() == "gmv" else set()

    def train(self, state: Any, log: Log, view: View) -> None:
        """Updates the state in place from the log since the last training."""

    def reset_slots(self, state: Any, users: Ints, items: Ints, view: View) -> None:
        """Wipes, in place, what the state holds for these slots, which are new or have changed hands."""

    def prepare(self, state: Any, view: View) -> Any:
        """The `model` that serves for one tick, made from the published state."""
        return state


class Learning(Stage):
    """A stage that is trained."""

    train_when_disabled: bool = setting(
        True, "Learns from the log while it does not serve: disabled, or before its launch."
    )

    def trains(self) -> bool:
        return self.enabled or self.train_when_disabled

    def trains_before_serving(self) -> bool:
        return self.train_when_disabled


class Gradient(Learning):
    """A stage that is trained by gradient descent."""

    learning_rate: float = setting(0.3, "Adagrad's step size.", gt=0, le=10)
    epochs: int = setting(1, "Passes over each new stretch of the log.", ge=1, le=20)


AnyStage = TypeVar("AnyStage", bound=Stage)


def serving(stage: AnyStage | None) -> AnyStage | None:
    return stage if stage and stage.enabled else None


class Source(Stage):
    """A stage that draws on the catalogue."""

    where: ItemFilter = setting(ItemFilter(), "The items that it may use.")

    def pool(self, view: View) -> Ints:
        return slots_of(self.where.items(view.catalogue, view.day))


class Channel(Source):
    role: ClassVar[str] = "channel"

    quota: int = setting(50, "Candidates that it finds for a request.", ge=1, le=MAX_QUOTA)
    where: ItemAndUserFilter = setting(ItemAndUserFilter(), "The items that it may find, and for whom.")

    def serves(self, batch: Batch) -> Bools:
        return self.where.users(batch.requests.users, batch.view.audience, batch.view.day)

    def prepare(self, state: Any, view: View) -> Any:
        return self.pool(view)

    @abstractmethod
    def recall(self, model: Any, batch: Batch) -> Candidates:
        """Up to `quota` items of the pool for each request, none of them in `batch.hidden`."""


class Merger(Component):
    role: ClassVar[str] = "merge"

    limit: int | None = setting(None, "Most candidates that go on. Default: all.", ge=1, le=1_000_000)

    @abstractmethod
    def merge(self, finds: list[Candidates], batch: Batch) -> Candidates:
        """Every item found, once, with a score that compares across the channels."""


class Preranker(Stage):
    role: ClassVar[str] = "pre-ranker"

    keep: int = setting(60, "Candidates that go on to the ranker.", ge=1, le=MAX_QUOTA)

    @abstractmethod
    def score(self, model: Any, items: Ints, batch: Batch) -> Floats:
        """A score for each item, and -inf where there is none."""


class Ranker(Stage):
    role: ClassVar[str] = "ranker"

    @abstractmethod
    def score(self, model: Any, items: Ints, features: Floats, batch: Batch) -> Floats:
        """A score for each item, and -inf where there is none."""

    def predicts_ctr(self) -> bool:
        """Whether its score is a chance of a click, and can be judged as one."""
        return True

    def serving_position(self) -> int:
        """The position, from 1, that it must have seen in the log in order to score as it does."""
        return 1

    def chances(self, model: Any, items: Ints, features: Floats, batch: Batch, positions: Ints) -> Floats:
        """Each item's chance of a click at the position given for it, with no exploration in it."""
        return self.score(model, items, features, batch)


class Objective(Stage):
    role: ClassVar[str] = "objective"

    @abstractmethod
    def value(self, model: Any, scores: Floats, items: Ints, features: Floats, batch: Batch) -> Floats:
        """What to order the items by. -inf must stay."""


class Reranker(Stage):
    role: ClassVar[str] = "re-ranker"

    @abstractmethod
    def rerank(self, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        """Items of `ranked`, which is best first, for the slots that `pinned` leaves EMPTY, in order."""


class Explorer(Stage):
    role: ClassVar[str] = "explorer"

    strength: float = setting(1.0, "Multiplies each item's standard deviation.", ge=0, le=20)

    @abstractmethod
    def draws(self, count: int, view: View) -> Floats:
        """Standard deviations by which to favour an item. A request takes one of them for each item."""

    def bonus(self, view: View) -> ExplorationBonus:
        doubt = view.statistics.item_doubt(view.feature_settings)
        return ExplorationBonus(self.strength * doubt, self.draws(len(doubt) + WINDOWS, view))


class Turn(IntEnum):
    """When a placement acts. Floors come last, so that they count what is really shown."""

    BEFORE_RERANK, PINS, BYPASS, FLOORS = range(4)


PositionList = Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_SLATE)], ...], Field(min_length=1)]


class Placement(Source):
    """Its state is never trained or published: it changes as requests are served."""

    role: ClassVar[str] = "placement"

    @abstractmethod
    def turn(self) -> Turn: ...

    def slots(self, slate_size: int) -> Ints:
        """The fixed slots that it asks for, counted from 0."""
        return ints(0)

    def begin_day(self, state: Any, view: View) -> None:
        """Called every day, whether it serves or not."""

    @abstractmethod
    def place(self, model: Any, draft: Draft, source: int, batch: Batch) -> None:
        """Changes the draft in place, leaving alone the slots that other placements hold."""

    def accounts(self, state: Any, view: View) -> dict[str, tuple[float, float]]:
        """Rates that it reports at the end of a day, each as numerator and denominator."""
        return {}
