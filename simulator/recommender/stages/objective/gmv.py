from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.features.groups import NAMES, mask_of, names_in
from simulator.recommender.models.linear import Linear
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.position import PositionSettings
from simulator.recommender.models.ranking import as_score
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Gradient, Objective
from simulator.recommender.training.log import Log
from simulator.recommender.training.targets import examples_of

_TERMS = ("served_log_ctr", "served_log_cvr", "item_log_price")
_COLUMNS = [NAMES.index(name) for name in _TERMS]
_OF_CONVERSION = names_in(["item", "shop", "user"])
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
        return *_OF_CONVERSION, *_TERMS

    def needs(self) -> set[str]:
        return {"commerce"}

    def shape(self) -> object:
        return (self.ctr, self.cvr, self.price) if self.learned else None

    def learns_from_scores(self) -> bool:
        return self.learned

    def blank(self, view: View) -> GmvModels:
        blend = Linear.blank(mask_of(_TERMS), _BY_POSITION, ids=False)
        blend.weights[0, _COLUMNS] = self.ctr, self.cvr, self.price
        return GmvModels(Linear.blank(mask_of(_OF_CONVERSION), _NO_POSITION), blend)

    def train(self, state: GmvModels, log: Log, view: View) -> None:
        state.conversion.fade()
        for examples in examples_of(log, "conversion", view) * self.epochs:
            state.conversion.fit(examples, Loss.named("pointwise", _NO_POSITION, self.learning_rate))
        if self.learned and self.enabled:
            state.blend.fade()
            for examples in examples_of(log, "gmv", view):
                if examples.features.shape[2] >= len(state.blend.mask):
                    # A placed item, or one shown before this served, has no terms logged.
                    items = np.where(
                        examples.features[..., _COLUMNS[0]] == 0, np.int32(EMPTY), examples.items
                    )
                    loss = Loss.named("pointwise", _BY_POSITION, self.learning_rate * _BLEND_STEP)
                    state.blend.fit(examples._replace(items=items), loss)

    def value(self, model: GmvModels, scores: Floats, items: Ints, features: Floats, batch: Batch) -> Floats:
        """It writes its terms into the features, so that they are logged as served."""
        log_cvr = (
            model.conversion.log_odds(batch.requests.users, items, features)
            + model.conversion.positions.intercept
        )
        features[..., _COLUMNS[0]] = np.log(np.maximum(scores, 1e-9)) - _TYPICAL
        features[..., _COLUMNS[1]] = np.clip(log_cvr, -20, 0) - _TYPICAL
        weights = (
            model.blend.weights[0, _COLUMNS]
            if self.learned
            else np.array([self.ctr, self.cvr, self.price], np.float32)
        )
        return np.where(
            items == EMPTY,
            scores,
            as_score(np.einsum("rct,t->rc", features[..., _COLUMNS], weights)),
        )
