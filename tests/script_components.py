"""Components as a script or a notebook would define them, and a study that uses them."""

SCRIPT_COMPONENTS = '''
from typing import NamedTuple

import numpy as np

from simulator.plugins import Metric, PerItem, Ranker, component, exposures_in, setting

PRIOR = 0.5


class Counts(NamedTuple):
    clicks: PerItem[np.ndarray]


@component("most_clicked")
class MostClicked(Ranker):
    """Ranks by clicks so far."""

    weight: float = setting(1.0, "Of a click.")

    def blank(self, view):
        return Counts(np.zeros(0))

    def train(self, state, log, view):
        seen = exposures_in(log, view)
        np.add.at(state.clicks, seen.items, self.weight * seen.clicks)

    def score(self, model, items, features, batch):
        assert isinstance(model, Counts)
        return 1 - PRIOR / (1 + model.clicks[items])


@component("even_share")
class EvenShare(Metric):
    """Share of clicks on even slots."""

    def measure(self, traffic, population):
        clicked = traffic.slates[traffic.clicks]
        return float((clicked % 2 == 0).sum()), float(len(clicked))
'''
SCRIPT_STUDY = {
    "title": "t",
    "days": 2,
    "replicates": 2,
    "warmup": {"days": 2},
    "measure": ["even_share"],
    "world": {"users.count": 40, "items.count": 80, "ticks_per_day": 1, "visits.max_per_day": 1},
    "system": {"rank": {"use": "most_clicked"}},
    "arms": {"a": {}, "b": {"system.rank.weight": 2}, "c": {"system.slate_size": 4}},
}
