from simulator.core.arrays import Floats, floats
from simulator.core.registry import component
from simulator.recommender.roles import Explorer
from simulator.recommender.view import View


@component("ucb")
class UpperConfidenceBound(Explorer):
    """Serves each item as if it were `strength` standard deviations better than it looks."""

    def draws(self, count: int, view: View) -> Floats:
        return floats(count) + 1
