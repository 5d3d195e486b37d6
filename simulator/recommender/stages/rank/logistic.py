import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.models.linear import CODES, NO_CODES, Linear
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.ranking import ChoosesFeatures, ModelRanker
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Examples

_BUCKETED = ("item_lift", "item_lift_7_days", "item_log_exposures", "item_log_price")
_BUCKETS_A_UNIT = 3


@component("logistic")
class LogisticRegression(ChoosesFeatures, ModelRanker):
    """Logistic regression on statistics, with ids, buckets and crosses."""

    ids: bool = setting(True, "A weight for each item and each user.")
    crosses: bool = setting(
        True, "Weights for buckets, topic and shop; with `user`, for tag × topic and buying power × price."
    )

    def shape(self) -> object:
        return super().shape(), self.ids, self.crosses

    def blank(self, view: View) -> Linear:
        return Linear.blank(self.feature_schema().mask(self.reads()), self.position, self.ids, self.crosses)

    def fit(self, state: Linear, examples: list[Examples], loss: Loss, view: View) -> None:
        state.fade(view.sum_kept)
        for batch in examples:
            state.fit(batch, loss, self._codes(batch.users, batch.items, batch.features, view))

    def log_odds(self, model: Linear, items: Ints, features: Floats, batch: Batch) -> Floats:
        users = batch.requests.users
        return model.log_odds(users, items, features, self._codes(users, items, features, batch.view))

    def _codes(self, users: Ints, items: Ints, features: Floats, view: View) -> Ints:
        """From the logged features and from fields that never change, so training sees what serving saw."""
        if not self.crosses:
            return NO_CODES

        def bucket(name: str) -> Ints:
            return np.floor(features[..., self.feature_schema().column(name)] * _BUCKETS_A_UNIT).astype(
                np.int32
            )

        topics = view.catalogue.topic[items]
        values = [topics, *(map(bucket, _BUCKETED) if "item" in self.features else ())]
        if "shop" in self.features:
            values.append(view.catalogue.author[items].astype(np.int32))
        if "user" in self.features:
            values += [tags[:, None] * view.topics + topics for tags in view.audience.tags[users].T]
            values.append(bucket("buying_power") * 64 + bucket("item_log_price"))
        kinds = np.arange(len(values), dtype=np.int32)
        return (np.stack(values, axis=2) * np.int32(len(values) | 1) + kinds) & np.int32(CODES - 1)
