"""Feature groups, and the schema that says where each feature stands in a row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from simulator.core.arrays import Floats, Ints
from simulator.kernels.vectors import padded_width

if TYPE_CHECKING:
    from simulator.recommender.serving.view import Batch, View
    from simulator.recommender.training.log import Credit, Page

_USUAL_KINDS = ("item", "shop", "user", "history", "search")


class FeatureGroup:
    """Features that are computed together, and only for a system that reads one of them.

    In its state, columns marked PerUser or PerItem grow, and are wiped when a slot changes hands.
    """

    name: ClassVar[str]
    features: ClassVar[dict[str, str | None]]
    """Each one's kind, by which a ranker's `features` picks it. One with none is read only by name.

    A group may have no features, and only keep a state. A stage then `reads` the group's own name.
    """
    order: ClassVar[int] = 100
    """Groups stand in a row by this, and then by name."""

    @property
    def width(self) -> int:
        """Its columns in a row. Those past its features hold zeros."""
        return padded_width(len(self.features))

    def column(self, feature: str) -> int:
        return list(self.features).index(feature)

    def write(self, rows: Floats, **features: ArrayLike) -> None:
        """Sets columns by their features' names."""
        for name, values in features.items():
            rows[..., self.column(name)] = values

    def blank(self, view: "View") -> Any:
        return None

    def begin_day(self, state: Any, view: "View") -> None:
        """Once newcomers and arrivals are in their slots."""

    def observe(self, state: Any, page: "Page", expected: Floats, view: "View") -> None:
        """`expected` is the CTR that is usual for each impression's position."""

    def on_late_signal(self, state: Any, credit: "Credit", view: "View") -> None:
        """The slots of its impressions may have changed hands: see `credit.impressions`."""

    def prepare(self, state: Any, view: "View") -> Any:
        """Whatever holds until the items' features are refreshed."""

    def compute(self, state: Any, prepared: Any, items: Ints, batch: "Batch") -> Floats:
        """By request, item and feature. `write` fills them in by name."""
        raise NotImplementedError


FEATURE_GROUPS: dict[str, FeatureGroup] = {}
Kind = TypeVar("Kind", bound=type[FeatureGroup])


def feature_group(name: str) -> Callable[[Kind], Kind]:
    def register(kind: Kind) -> Kind:
        kind.name = name
        groups = sorted([*FEATURE_GROUPS.values(), kind()], key=lambda group: (group.order, group.name))
        FEATURE_GROUPS.clear()
        FEATURE_GROUPS.update({group.name: group for group in groups})
        return kind

    return register


def feature_kinds() -> tuple[str, ...]:
    found = (kind for group in FEATURE_GROUPS.values() for kind in group.features.values() if kind)
    return tuple(dict.fromkeys([*_USUAL_KINDS, *found]))


@lru_cache
def features_of_kinds(*kinds: str) -> tuple[str, ...]:
    known = {name: kind for group in FEATURE_GROUPS.values() for name, kind in group.features.items()}
    return tuple(name for kind in kinds for name in known if known[name] == kind)


@dataclass(frozen=True)
class Schema:
    groups: tuple[str, ...]

    def __or__(self, other: "Schema") -> "Schema":
        return Schema(tuple(name for name in FEATURE_GROUPS if name in self.groups + other.groups))

    def __ge__(self, other: "Schema") -> bool:
        return set(self.groups) >= set(other.groups)

    @cached_property
    def computed(self) -> tuple[str, ...]:
        """The groups that have features."""
        return tuple(name for name in self.groups if FEATURE_GROUPS[name].features)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of each column. Padding has an empty one."""
        groups = [FEATURE_GROUPS[name] for name in self.groups]
        return tuple(
            name for group in groups for name in [*group.features, *[""] * group.width][: group.width]
        )

    @property
    def width(self) -> int:
        return len(self.names)

    def column(self, feature: str) -> int:
        return self.names.index(feature)

    def span(self, group: str) -> slice:
        first = self.column(next(iter(FEATURE_GROUPS[group].features)))
        return slice(first, first + FEATURE_GROUPS[group].width)

    def mask(self, features: Iterable[str]) -> Floats:
        return np.isin(self.names, list(features)).astype(np.float32)

    def select(self, features: Floats, wanted: "Schema") -> Floats:
        """Rows in this schema, as rows in one that it includes."""
        if wanted.computed == self.computed:
            return features
        return np.concatenate([features[..., self.span(group)] for group in wanted.computed], axis=-1)


BASIC = Schema(("basic",))
"""Every row starts with these."""


@lru_cache
def schema_for(features: tuple[str, ...]) -> Schema:
    return BASIC | Schema(
        tuple(name for name, group in FEATURE_GROUPS.items() if {name, *group.features} & set(features))
    )
