from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from simulator.core.arrays import EMPTY, Floats, Ints, floats, single
from simulator.core.errors import Fault, unknown_name
from simulator.core.jit import kernel
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.kernels.vectors import add_logs, padded_width
from simulator.recommender.models.ranking import as_score
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Objective, Predictions
from simulator.recommender.training.after_clicks import heads

_LEAST, _MOST = np.float32(1e-30), np.float32(1e30)


@component("value_formula")
class ValueFormula(Objective):
    """Orders by a formula over the ranker's predictions. A weight may be negative.

    A `sum` adds up weight × what one impression is expected to bring. A `product` multiplies the chance of a
    click and each signal's mean after a click, each to the power of its weight.
    """

    form: Literal["sum", "product"] = setting("sum", "A weighted sum, or a product of powers.")
    weights: dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]] = setting(
        {"click": 1.0}, "By signal, or for `relative_watch`. `watch` is in seconds.", min_length=1
    )

    @field_validator("weights")
    @classmethod
    def _check_weights(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights:
            if name == "enjoyment":
                raise ValueError(
                    "enjoyment is hidden from the recommender; weigh signals that hint at it, like `like`"
                )
            if name not in (known := ["click", *heads()]):
                raise ValueError(unknown_name("signal", name, known))
        if not any(weights.values()):
            raise ValueError("are all 0, so nothing would order the items")
        return weights

    def predictions_used(self) -> tuple[str, ...]:
        return tuple(name for name, weight in self.weights.items() if weight)

    def needs(self) -> set[str]:
        return {heads()[name].mechanism or "" for name in self.predictions_used() if name != "click"} - {""}

    def value(
        self, model: None, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> Floats:
        for name in self.predictions_used():
            if name not in predictions:
                raise Fault(
                    f"the formula weighs '{name}', but the ranker predicts only {', '.join(predictions)}"
                )
        weights, product = (
            {name: self.weights[name] for name in self.predictions_used()},
            self.form == "product",
        )
        if product and "click" in predictions:  # Each other prediction holds the chance of a click already.
            weights["click"] = weights.pop("click", 0) - sum(weights.values())
        sums, terms = floats(2, padded_width(items.size))
        total, term = (each[: items.size].reshape(items.shape) for each in (sums, terms))
        for name, weight in weights.items():
            if product:
                predictions[name].clip(_LEAST, _MOST, out=term)
                _add_logs(sums, terms, weight)
            else:
                total += np.multiply(predictions[name], weight, out=term)
        total[items == EMPTY] = -np.inf
        return as_score(total) if product else total


@kernel
def _add_logs(sums: Floats, terms: Floats, weight: float) -> None:
    add_logs(sums, sums, terms, weight, single(_LEAST))
