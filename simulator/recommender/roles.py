"""The roles in a funnel. A component fills one, and holds only settings: what it learns is passed to it."""

from abc import abstractmethod
from typing import Any, ClassVar

from simulator.core.arrays import Floats, Ints, slots_of
from simulator.core.batches import MAX_QUOTA, Candidates
from simulator.core.public import ItemFilter
from simulator.core.registry import Component
from simulator.core.settings import setting
from simulator.recommender.log import Log
from simulator.recommender.view import Batch, View


class Stage(Component):
    enabled: bool = setting(True, "Off takes it out of serving.")

    def blank(self, view: View) -> Any:
        """What it knows before any training. Columns marked PerUser or PerItem start with no rows."""
        return None

    def shape(self) -> object:
        """The settings that, once changed, make what it has learned unusable."""
        return None

    def trains(self) -> bool:
        return False

    def train(self, state: Any, log: Log, view: View) -> None:
        """Updates the state in place from the log since the last training."""

    def prepare(self, state: Any, view: View) -> Any:
        """The `model` that serves for one tick, made from the published state."""
        return state


class Learning(Stage):
    """A stage that is trained."""

    train_when_disabled: bool = setting(True, "Keeps learning from the log while it does not serve.")

    def trains(self) -> bool:
        return self.enabled or self.train_when_disabled


class Channel(Stage):
    role: ClassVar[str] = "channel"

    quota: int = setting(50, "Candidates that it finds for a request.", ge=1, le=MAX_QUOTA)
    where: ItemFilter = setting(ItemFilter(), "The items that it may find.")

    def pool(self, view: View) -> Ints:
        return slots_of(self.where.items(view.catalogue, view.day))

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


class Reranker(Stage):
    role: ClassVar[str] = "re-ranker"

    @abstractmethod
    def rerank(self, ranked: Candidates, batch: Batch) -> Ints:
        """A slate for each request, as columns of `ranked`, which is best first. EMPTY pads a short one."""
