import numpy as np

from simulator.core.arrays import Floats
from simulator.core.registry import component
from simulator.recommender.roles import Explorer
from simulator.recommender.view import View


@component("thompson")
class Thompson(Explorer):
    """Serves each item by a draw from what is believed of it, made anew for each request."""

    def draws(self, count: int, view: View) -> Floats:
        return view.draws.normal("thompson", np.arange(count), view.tick).astype(np.float32)
