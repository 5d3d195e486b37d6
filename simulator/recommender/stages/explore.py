"""Exploration by a bonus for items that little is known of."""

import numpy as np

from simulator.core.arrays import Floats, floats
from simulator.core.registry import component
from simulator.recommender.serving.view import View
from simulator.recommender.stages.roles import Explorer


@component("ucb")
class UpperConfidenceBound(Explorer):
    """Serves each item as if it were `strength` standard deviations better than it looks."""

    def draws(self, model: None, count: int, view: View) -> Floats:
        return floats(count) + 1


@component("thompson")
class Thompson(Explorer):
    """Serves each item by a draw from what is believed of it, made anew for each request."""

    def draws(self, model: None, count: int, view: View) -> Floats:
        return view.draws.normal("thompson", np.arange(count), view.refresh).astype(np.float32)
