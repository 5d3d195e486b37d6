"""A new feature, with counts of its own."""

from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, floats
from simulator.core.tables import PerItem
from simulator.recommender.features.groups import FeatureGroup, feature_group


class Counts(NamedTuple):
    shown: PerItem[Floats]


@feature_group("fame")
class Fame(FeatureGroup):
    features: ClassVar = {"times_shown": "fame"}

    def blank(self, view):
        return Counts(floats(0))

    def observe(self, state, page, expected, view):
        np.add.at(state.shown, page.shown.items[page.shown.items != EMPTY], 1)

    def compute(self, state, prepared, items, batch):
        features = floats(*items.shape, self.width)
        self.write(features, times_shown=np.log1p(state.shown[items]))
        return features
