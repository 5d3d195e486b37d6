"""Where each feature stands in the one row that all rankers share, and the groups that they choose from."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from simulator.core.arrays import Floats
from simulator.kernels.lanes import LANES
from simulator.recommender.features.basic import FEATURES
from simulator.recommender.features.search import SEARCH_FEATURES, SearchHistory, no_searches
from simulator.recommender.features.shop import SHOP_FEATURES, ShopStatistics, no_shop_statistics

Block = ShopStatistics | SearchHistory
BLOCKS: tuple[Callable[[], Block], ...] = (no_shop_statistics, no_searches)
"""They follow the basic 16. A system computes them up to the last one that it reads."""

NAMES = (*FEATURES, *SHOP_FEATURES, *SEARCH_FEATURES)

Group = Literal["item", "shop", "user", "history", "search"]
_OF_THE_USER = ("user_lift", "user_evidence", "topic_is_tag", "buying_power", "price_fit")
_OF_THE_SHOP = ("shop_lift", "shop_conversion_lift")
GROUPS: dict[Group, tuple[str, ...]] = {
    "item": tuple(name for name in NAMES if name.startswith("item_")),
    "shop": _OF_THE_SHOP,
    "user": _OF_THE_USER,
    "history": (
        *(name for name in FEATURES if not name.startswith("item_") and name not in _OF_THE_USER),
        *("shop_history", "last_click_match"),
    ),
    "search": SEARCH_FEATURES[:-1],
}


def names_in(groups: Iterable[Group]) -> tuple[str, ...]:
    return tuple(name for group in groups for name in GROUPS[group])


def width_of(names: Iterable[str]) -> int:
    """The length of a row, in whole blocks, that reaches all these features."""
    return (max(map(NAMES.index, names), default=0) // LANES + 1) * LANES


def mask_of(names: tuple[str, ...]) -> Floats:
    return np.isin(NAMES[: width_of(names)], names).astype(np.float32)
