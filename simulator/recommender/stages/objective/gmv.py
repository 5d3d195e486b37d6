from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.kernels.vectors import padded_width
from simulator.recommender.features.groups import features_of_kinds
from simulator.recommender.models.linear import Linear
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.position import PositionSettings
from simulator.recommender.models.ranking import as_score
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Gradient, Objective, Predictions
from simulator.recommender.training.log import Log, Page
from simulator.recommender.training.targets import examples_of

_TERMS = ("log_cvr", "log_ctr", "log_price")
_BLEND_MASK = (np.arange(padded_width(len(_TERMS))) < len(_TERMS)).astype(np.float32)
_NO_POSITION, _BY_POSITION = PositionSettings(treatment="ignore"), PositionSettings()
_BLEND_STEP = 0.3
_TYPICAL = -2.0
"""The logs are centred on this, or the blend would trade its weights against its intercept."""


class GmvModels(NamedTuple):
    conversion: Linear
    blend: Linear


@component("gmv")
class Gmv(Gradient, Objective):
    """Orders by a·log CTR + b·log CVR + c·log price. A regression on clicks gives CVR as sales arrive."""

    learning_rate: float = setting(0.1, "Adagrad's step size.", gt=0, le=10)
    ctr: float = setting(1.0, "a.", ge=0, le=10)
    cvr: float = setting(1.0, "b.", ge=0, le=10)
    price: float = setting(1.0, "c.", ge=-10, le=10)
    learned: bool = setting(False, "Starts from those, and fits all three to the GMV that exposures brought.")

    def reads(self) -> tuple[str, ...]:
        return features_of_kinds("item", "shop", "user")

    def needs(self) -> set[str]:
        return {"commerce"}

    def shape(self) -> object:
        return (self.ctr, self.cvr, self.price) if self.learned else None

    def learns_from_scores(self) -> bool:
        return self.learned

    def blank(self, view: View) -> GmvModels:
        blend = Linear.blank(_BLEND_MASK, _BY_POSITION, ids=False)
        blend.weights[0, : len(_TERMS)] = self.cvr, self.ctr, self.price
        return GmvModels(Linear.blank(self.feature_schema().mask(self.reads()), _NO_POSITION), blend)

    def train(self, state: GmvModels, log: Log, view: View) -> None:
        state.conversion.fade(view.sum_kept)
        for examples in examples_of(log, "conversion", view, self.feature_schema()) * self.epochs:
            state.conversion.fit(examples, Loss.named("pointwise", _NO_POSITION, self.learning_rate))
        if self.learned and self.enabled:
            state.blend.fade(view.sum_kept)
            for examples in examples_of(log, "gmv", view, _logged_terms):
                items = np.where(np.isnan(examples.features[..., 0]), np.int32(EMPTY), examples.items)
                scored = examples._replace(items=items, features=np.nan_to_num(examples.features))
                state.blend.fit(
                    scored, Loss.named("pointwise", _BY_POSITION, self.learning_rate * _BLEND_STEP)
                )

    def value(
        self, model: GmvModels, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> dict[str, Floats]:
        log_cvr = (
            model.conversion.log_odds(batch.requests.users, items, features)
            + model.conversion.positions.intercept
        )
        terms = {
            "log_ctr": np.log(np.maximum(predictions.first, 1e-9)) - _TYPICAL,
            "log_cvr": np.clip(log_cvr, -20, 0) - _TYPICAL,
            "log_price": features[..., self.feature_schema().column("item_log_price")],
        }
        b, a, c = model.blend.weights[0, : len(_TERMS)] if self.learned else (self.cvr, self.ctr, self.price)
        score = as_score(a * terms["log_ctr"] + b * terms["log_cvr"] + c * terms["log_price"])
        return {"score": np.where(items == EMPTY, predictions.first, score), **terms}


def _logged_terms(page: Page) -> Floats:
    """NaN for an item that was placed, or shown before this objective served."""
    features = floats(*page.shown.items.shape, len(_BLEND_MASK))
    for column, name in enumerate(_TERMS):
        features[..., column] = page.terms.get(name, np.nan)
    return features
