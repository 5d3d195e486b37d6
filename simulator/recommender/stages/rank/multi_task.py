from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.core.signals import SIGNALS
from simulator.recommender.features.groups import BASIC
from simulator.recommender.models.embeddings import Embeddings, Sides
from simulator.recommender.models.heads import Heads, ServingHeads, fit_heads, predict_heads, serving_heads
from simulator.recommender.models.position import PositionSettings
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.rank.embedding import EmbeddingRanker
from simulator.recommender.stages.roles import Gradient, Predictions, Ranker
from simulator.recommender.training.after_clicks import clicks_in, heads
from simulator.recommender.training.log import Log


class Models(NamedTuple):
    click: Embeddings
    heads: Heads


class _Serving(NamedTuple):
    click: Sides
    heads: ServingHeads


@component("multi_task")
class MultiTask(Gradient, Ranker):
    """Predicts a click as `embedding` does, and has a head for each signal that may follow one.

    The heads share what they learn of an item. Without an objective, the chance of a click orders the items.
    """

    position: PositionSettings = setting(PositionSettings(), "How its model of clicks treats position bias.")

    @property
    def _click(self) -> EmbeddingRanker:
        return _click_model(self.learning_rate, self.epochs, self.position)

    def shape(self) -> object:
        return self._click.shape()

    def serving_position(self) -> int:
        return self._click.serving_position()

    def prediction_names(self) -> tuple[str, ...]:
        return "click", *heads()

    def blank(self, view: View) -> Models:
        return Models(self._click.blank(view), Heads.blank(len(heads()), BASIC.width))

    def train(self, state: Models, log: Log, view: View) -> None:
        self._click.train(state.click, log, view)
        fit_heads(
            state.heads,
            clicks_in(log, view),
            _lengths(view),
            _is_chance(),
            self.learning_rate,
            self.epochs,
            view.sum_kept,
        )

    def prepare(self, state: Models, view: View) -> _Serving:
        units = np.array([signal.usual for signal in heads().values()], np.float32)
        own = serving_heads(state.heads, _lengths(view), _is_chance(), units)
        return _Serving(self._click.prepare(state.click, view), own)

    def score(self, model: _Serving, items: Ints, features: Floats, batch: Batch) -> Floats:
        return self._click.score(model.click, items, features, batch)

    def predict(
        self,
        model: _Serving,
        items: Ints,
        features: Floats,
        batch: Batch,
        wanted: Collection[str] | None = None,
    ) -> Predictions:
        predictions = Predictions(click=self.score(model, items, features, batch))
        places = {name: place for place, name in enumerate(heads()) if wanted is None or name in wanted}
        own = np.array([*places.values()], np.int32)
        means = predict_heads(model.heads, own, batch.requests.users, items, features, predictions.first)
        predictions.update(zip(places, means, strict=True))
        return predictions

    def chances(
        self, model: _Serving, items: Ints, features: Floats, batch: Batch, positions: Ints
    ) -> Floats:
        return self._click.chances(model.click, items, features, batch, positions)


@cache
def _click_model(learning_rate: float, epochs: int, position: PositionSettings) -> EmbeddingRanker:
    return EmbeddingRanker(learning_rate=learning_rate, epochs=epochs, position=position)


def _lengths(view: View) -> Floats:
    return np.asarray(np.log(view.catalogue.seconds / SIGNALS["watch"].usual), np.float32)


def _is_chance() -> Floats:
    return np.array([each.kind == "flag" and not each.late for each in heads().values()], np.float32)
