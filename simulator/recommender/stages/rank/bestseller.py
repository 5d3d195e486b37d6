import numpy as np

from simulator.core.arrays import Floats, Ints, floats, ints, slots_of
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.recommender.features.groups import features_of_kinds, schema_for
from simulator.recommender.models.linear import Linear
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.position import PositionSettings
from simulator.recommender.models.ranking import as_score
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Gradient, Ranker
from simulator.recommender.training.log import Examples, Log

_NO_POSITION = PositionSettings(treatment="ignore")
_SOFTENING = 4
_GIVEAWAYS = ("item_log_sales", "item_log_exposures", "item_evidence")
"""The classes are defined by these, so a model that read them would learn only its own labels."""


@component("bestseller")
class Bestseller(Gradient, Ranker):
    """Learns what a bestseller looks like: top sellers against items that were much shown and sold poorly.

    It reads item and shop features only, so it ranks alike for everyone.
    """

    top: Share = setting(0.05, "Share of the live items that count as top sellers.")
    well_exposed: Share = setting(0.3, "Of this most shown share, the half that sells least a view is poor.")

    def reads(self) -> tuple[str, ...]:
        own = set(schema_for(_GIVEAWAYS).names) - set(
            _GIVEAWAYS
        )  # It trains on the rows of those two groups.
        return tuple(name for name in features_of_kinds("item", "shop") if name in own)

    def needs(self) -> set[str]:
        return {"commerce"}

    def predicts(self) -> str:
        return "score"

    def blank(self, view: View) -> Linear:
        return Linear.blank(self.feature_schema().mask(self.reads()), _NO_POSITION, ids=False)

    def train(self, state: Linear, log: Log, view: View) -> None:
        live = view.draws.shuffled("bestsellers", slots_of(view.catalogue.live), view.catalogue.id, view.day)
        if not len(live):
            return
        sales, looks = view.feature_states["shop"].sales[live, 0], view.statistics.item[live, 1]
        best = (sales > 0) & (sales >= np.quantile(sales, 1 - self.top))
        exposed = (looks > 0) & (looks >= np.quantile(looks, 1 - self.well_exposed))
        if not best.any() or not exposed.any():
            return
        rates = sales / np.maximum(looks, 1e-9)
        taught = best | (exposed & (rates <= np.median(rates[exposed])))
        items, count = live[taught, None], int(taught.sum())
        features = np.concatenate([view.item_features[items], view.prepared("shop")[items]], axis=2)
        examples = Examples(
            ints(count),
            items,
            features,
            best[taught, None].astype(np.float32),
            floats(count) + 1,
            ints(count),
        )
        state.fade(view.sum_kept)
        for _ in range(self.epochs):
            state.fit(examples, Loss.named("pointwise", _NO_POSITION, self.learning_rate))

    def score(self, model: Linear, items: Ints, features: Floats, batch: Batch) -> Floats:
        # Odds, as its chances would crowd at 1; and softened, as its classes lie far apart.
        odds = model.log_odds(batch.requests.users, items, features)
        odds /= _SOFTENING
        return as_score(batch.with_bonus(items, odds))
