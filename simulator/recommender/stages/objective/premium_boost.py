from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Doubles, Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Learning, Objective, Predictions
from simulator.recommender.training.log import Log

_USUAL_KEPT = 0.8
_MOST_BOOST = 8.0
"""In log score. Past it, the candidates hold no more premium items worth the name."""


class Guidance(NamedTuple):
    centres: Doubles
    """Of the groups, worst first."""
    usual: Doubles
    """Premium exposures and all exposures, from while it did not serve."""


@component("premium_boost")
class PremiumBoost(Learning, Objective):
    """Raises premium items' scores until the ranker's top holds a given share more of them.

    That is against the share shown while it was disabled or, if it never was, against the ranker's own order.
    When guided, users are grouped by their response to premium items, with one step of k-means at each
    training. The group that takes them worst gets no boost, and the best gets all of it.
    """

    more: float = setting(0.4, "How much more premium traffic: 0.4 is 40%.", ge=0, le=10)
    guided: bool = setting(True, "Steers the extra to those who take it well. Off boosts all alike.")
    groups: int = setting(4, "Groups of users.", ge=2, le=20)

    def reads(self) -> tuple[str, ...]:
        return ("item_premium",)

    def shape(self) -> object:
        return self.groups

    def blank(self, view: View) -> Guidance:
        return Guidance(np.linspace(-0.5, 0.5, self.groups), np.zeros(2))

    def train(self, state: Guidance, log: Log, view: View) -> None:
        if not self.enabled:
            state.usual[:] *= _USUAL_KEPT
            for page in log.pages():
                shown = page.shown.features[page.shown.items != EMPTY, page.schema.column("item_premium")]
                state.usual[:] += shown.sum(), len(shown)
        users = np.unique([user for page in log.pages() for user in page.requests.users]).astype(np.int32)
        responses = view.feature_states["shop"].premium_response(view.feature_settings)[users]
        groups = _group_of(responses, state.centres)
        state.centres[:] = (np.bincount(groups, responses, self.groups) + state.centres) / (
            np.bincount(groups, minlength=self.groups) + 1
        )

    def prepare(self, state: Guidance, view: View) -> tuple[Doubles, float | None]:
        """Each user's share of the boost, and the usual premium share if it is known."""
        groups = _group_of(view.feature_states["shop"].premium_response(view.feature_settings), state.centres)
        shares = groups / (self.groups - 1) if self.guided else np.ones(len(groups))
        return shares, state.usual[0] / state.usual[1] if state.usual[1] else None

    def value(
        self,
        model: tuple[Doubles, float | None],
        predictions: Predictions,
        items: Ints,
        features: Floats,
        batch: Batch,
    ) -> Floats:
        premium, shares = (
            batch.view.catalogue.premium[items] & (items != EMPTY),
            model[0][batch.requests.users, None],
        )
        scores = predictions.first
        logs, size = np.log(np.maximum(scores, 1e-30)), min(batch.slate_size, items.shape[1])
        # The j-th best premium item is in the top once it passes the (K + 1 − j)-th best of the others.
        own = np.sort(np.where(premium, logs, -np.inf))[:, : -size - 1 : -1]
        others = np.sort(np.where(premium, -100, logs))[:, -size:]
        gaps = others - own
        unboosted = int(np.count_nonzero(gaps < 0))
        usual = unboosted if model[1] is None else model[1] * gaps.size
        extra = max(round((1 + self.more) * usual) - unboosted, 0)
        needed = np.sort((gaps / np.maximum(shares, 1e-9))[gaps >= 0])
        boost = min(needed[:extra].max(initial=-1e-4) + 1e-4, _MOST_BOOST)
        return np.asarray(scores * np.exp(boost * shares * premium), np.float32)


def _group_of(responses: Floats, centres: Doubles) -> Ints:
    return np.searchsorted((centres[:-1] + centres[1:]) / 2, responses).astype(np.int32)
