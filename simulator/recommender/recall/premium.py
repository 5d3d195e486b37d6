from simulator.core.arrays import Bools, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.recall.hot import Hot
from simulator.recommender.view import Batch, View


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
