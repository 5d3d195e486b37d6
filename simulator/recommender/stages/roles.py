"""The roles in a funnel. A component fills one, and holds only settings: what it learns is passed to it."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field

from simulator.core.arrays import Bools, Floats, Ints, ints, slots_of
from simulator.core.batches import MAX_QUOTA, MAX_SLATE, Candidates
from simulator.core.public import ItemAndUserFilter, ItemFilter
from simulator.core.registry import Component, register_all
from simulator.core.settings import setting
from simulator.core.signals import SIGNALS
from simulator.kernels.bonus import WINDOWS, ExplorationBonus
from simulator.recommender.features.groups import Schema, schema_for
from simulator.recommender.serving.draft import Draft, insert_all
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Log
from simulator.recommender.training.targets import ORDERS, target_named

register_all("simulator.recommender.features")


class Predictions(dict[str, Floats]):
    """Arrays by name, each with a value for every candidate. With no objective, the first orders them."""

    @classmethod
    def named(cls, name: str, result: Floats | Mapping[str, Floats]) -> "Predictions":
        """A single array gets the name."""
        return cls(result if isinstance(result, Mapping) else {name: result})

    @property
    def first(self) -> Floats:
        return next(iter(self.values()))


class Stage(Component):
    """Every role has one life cycle.

    `blank` makes its state. Each day starts with `reset_slots` and `begin_day`, and `train` learns from the
    log. `prepare` turns the published state into the `model` that the role's own method gets.
    """

    keeps_live_state: ClassVar[bool] = False
    """Whether serving changes its state. If so there is only one, and no published copy."""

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
        return self.training_target() in ORDERS

    def training_target(self) -> str:
        """The part of the log that it trains on, which is then sure to be kept."""
        return "clicks"

    def reads(self) -> tuple[str, ...]:
        """The features that it reads beyond the basic ones, which are then computed."""
        return ()

    def feature_schema(self) -> Schema:
        """Of the `features` that it is given."""
        return schema_for(self.reads())

    def needs(self) -> set[str]:
        """The mechanisms of the world without which it cannot work."""
        if self.training_target() in ORDERS:
            return set()
        mechanism = SIGNALS[target_named(self.training_target()).signal].mechanism
        return {mechanism} if mechanism else set()

    def train(self, state: Any, log: Log, view: View) -> None:
        """Updates the state in place from the log since the last training."""

    def reset_slots(self, state: Any, users: Ints, items: Ints, view: View) -> None:
        """Wipes, in place, what the state holds for these slots, which are new or have changed hands."""

    def begin_day(self, state: Any, view: View) -> None:
        """Called every day, whether it serves or not."""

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


class Merger(Stage):
    role: ClassVar[str] = "merge"
    enabled: ClassVar[bool] = True  # type: ignore[misc]  # A funnel cannot do without one, so it is no setting.

    limit: int | None = setting(None, "Most candidates that go on. Default: all.", ge=1, le=1_000_000)

    @abstractmethod
    def merge(self, model: Any, finds: list[Candidates], batch: Batch) -> Candidates:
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
    def score(self, model: Any, items: Ints, features: Floats, batch: Batch) -> Floats | Mapping[str, Floats]:
        """A prediction for each item, and -inf where there is none; or several such, by name."""

    def predicts(self) -> str:
        """The name of a single prediction: a signal's, or `score` if it only orders items."""
        return "click"

    def prediction_names(self) -> tuple[str, ...]:
        """Of all that it predicts. Empty if that is known only once it runs."""
        return (self.predicts(),)

    def predict(
        self, model: Any, items: Ints, features: Floats, batch: Batch, wanted: Collection[str] | None = None
    ) -> Predictions:
        """It may leave out what is neither first nor wanted. None wants all."""
        return Predictions.named(self.predicts(), self.score(model, items, features, batch))

    def predicts_ctr(self) -> bool:
        """Whether its score is a chance of a click, and can be judged as one."""
        return self.predicts() == "click"

    def serving_position(self) -> int:
        """The position, from 1, that it must have seen in the log in order to score as it does."""
        return 1

    def chances(self, model: Any, items: Ints, features: Floats, batch: Batch, positions: Ints) -> Floats:
        """Each item's chance of a click at the position given for it, with no exploration in it."""
        predictions = self.predict(model, items, features, batch)
        return predictions.get("click", predictions.first)


class Objective(Stage):
    role: ClassVar[str] = "objective"

    def predictions_used(self) -> tuple[str, ...] | None:
        """Their names, if it knows them ahead."""
        return None

    @abstractmethod
    def value(
        self, model: Any, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> Floats | Mapping[str, Floats]:
        """What to order the items by; -inf must stay. In a mapping it comes first, and the rest is logged."""


class Reranker(Stage):
    role: ClassVar[str] = "re-ranker"

    @abstractmethod
    def rerank(self, model: Any, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        """Items of `ranked`, which is best first, for the positions that `pinned` leaves EMPTY, in order."""


class Explorer(Stage):
    role: ClassVar[str] = "explorer"

    strength: float = setting(1.0, "Multiplies each item's standard deviation.", ge=0, le=20)

    @abstractmethod
    def draws(self, model: Any, count: int, view: View) -> Floats:
        """Standard deviations by which to favour an item. A request takes one of them for each item."""

    def bonus(self, model: Any, view: View) -> ExplorationBonus:
        doubt = view.item_doubt
        return ExplorationBonus(self.strength * doubt, self.draws(model, len(doubt) + WINDOWS, view))


class Turn(IntEnum):
    """When a placement acts. Floors come last, so that they count what is really shown."""

    BEFORE_RERANK, PINS, BYPASS, FLOORS = range(4)


PositionList = Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_SLATE)], ...], Field(min_length=1)]


class DraftPlacement(Source):
    """A placement that edits the draft itself."""

    role: ClassVar[str] = "placement"
    keeps_live_state = True

    @abstractmethod
    def turn(self) -> Turn: ...

    def fixed_positions(self, slate_size: int) -> Ints:
        """Those that it asks for, counted from 0."""
        return ints(0)

    @abstractmethod
    def apply(self, model: Any, draft: Draft, source: int, batch: Batch) -> None:
        """Changes the draft in place, leaving alone the positions that other placements hold."""

    def accounts(self, state: Any, view: View) -> dict[str, tuple[float, float]]:
        """Rates that it reports at the end of a day, each as numerator and denominator."""
        return {}


class Placement(DraftPlacement):
    """A placement that names the items for some positions. It acts after the re-ranker, in the pins' turn."""

    def turn(self) -> Turn:
        return Turn.PINS

    def prepare(self, state: Any, view: View) -> Any:
        return self.pool(view) if state is None else state

    @abstractmethod
    def place(self, model: Any, slates: Ints, batch: Batch) -> Ints:
        """For each position an item of the pool, not in `batch.hidden`, or EMPTY to leave it as it is."""

    def apply(self, model: Any, draft: Draft, source: int, batch: Batch) -> None:
        insert_all(draft, self.place(model, draft.items, batch), source)
