"""Channels that find the items with the best record."""

from simulator.core.arrays import Bools, Ints
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.features.groups import BASIC
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.recall.lists import top_of
from simulator.recommender.stages.roles import Channel


@component("hot")
class Hot(Channel):
    """Finds the items with the best smoothed CTR, the same for everyone."""

    def recall(self, model: Ints, batch: Batch) -> Candidates:
        scores = batch.with_bonus(
            model[None], batch.view.item_features[model, BASIC.column("item_lift")][None]
        )
        # Ties fall one way until the next refresh. Otherwise a finer tick would explore more.
        key = batch.view.hold((self, batch.requests.page), lambda: batch.ties.request_keys[:1].copy())
        return top_of(model, scores[0], self.quota, key, batch)


@component("premium")
class PremiumPool(Hot):
    """For new users only, finds the items flagged `premium` that have the best smoothed CTR."""

    new_for_days: int = setting(7, "Days for which a user counts as new.", ge=1, le=3650)

    def pool(self, view: View) -> Ints:
        pool = super().pool(view)
        return pool[view.catalogue.premium[pool]]

    def serves(self, batch: Batch) -> Bools:
        tenure = batch.view.day - batch.view.audience.join_day[batch.requests.users]
        return super().serves(batch) & (tenure < self.new_for_days)
