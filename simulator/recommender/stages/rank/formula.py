import numpy as np
from pydantic import field_validator

from simulator.core.arrays import EMPTY, Floats, Ints
from simulator.core.errors import unknown_name
from simulator.core.registry import component
from simulator.core.settings import refusal, setting
from simulator.recommender.features.groups import feature_kinds, features_of_kinds
from simulator.recommender.models.ranking import as_score
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Ranker


@component("formula")
class Formula(Ranker):
    """A hand-written score: exp of a weighted sum of features. It learns nothing."""

    weights: dict[str, float] = setting(
        {"item_lift": 1.0, "item_conversion_lift": 0.5, "item_log_sales": 0.1, "item_freshness": 0.3},
        "The weight of each feature, by name. They merge over these; 0 drops one.",
    )

    @field_validator("weights")
    @classmethod
    def _check_features(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights:
            if name not in (known := features_of_kinds(*feature_kinds())):
                raise refusal(name, unknown_name("feature", name, known))
        return cls.model_fields["weights"].default | weights  # type: ignore[no-any-return]

    def reads(self) -> tuple[str, ...]:
        return tuple(self.weights)

    def predicts(self) -> str:
        return "score"

    def score(self, model: None, items: Ints, features: Floats, batch: Batch) -> Floats:
        total = np.where(items == EMPTY, -np.inf, np.zeros(items.shape, np.float32))
        for name, weight in self.weights.items():
            total += weight * features[..., self.feature_schema().column(name)]
        return as_score(batch.with_bonus(items, total))
