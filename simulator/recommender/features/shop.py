"""Features of a shop: statistics over several windows, sales, prices and sellers."""

from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats
from simulator.core.tables import PerItem, PerUser
from simulator.recommender.features.groups import FeatureGroup, feature_group
from simulator.recommender.features.statistics import FeatureSettings, lift
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Credit, Page

_HALF_LIVES = np.array([1.0, 7.0], np.float32)
_LATEST = 16
"""Clicks that `shop_history` looks back on."""


class ShopStatistics(NamedTuple):
    windows: PerItem[Floats]
    """Clicks and expected clicks, at each of the shorter half-lives."""
    sales: PerItem[Floats]
    """Sales and clicks."""
    by_premium: PerUser[Floats]
    """Clicks plus sales, and expected clicks: on ordinary items, and on premium ones."""

    def premium_response(self, settings: FeatureSettings) -> Floats:
        """How much better each user takes premium items than others, in log-odds."""
        ordinary = np.exp(lift(self.by_premium[:, 0, 0], self.by_premium[:, 0, 1], settings.user_prior))
        return lift(self.by_premium[:, 1, 0], self.by_premium[:, 1, 1] * ordinary, settings.user_prior)


@feature_group("shop")
class ShopFeatures(FeatureGroup):
    features: ClassVar = {
        **dict.fromkeys(
            ("item_lift_1_day", "item_lift_7_days", "item_log_exposures", "item_log_sales"), "item"
        ),
        **dict.fromkeys(
            ("item_conversion_lift", "item_log_price", "item_premium", "item_log_seconds"), "item"
        ),
        **dict.fromkeys(("shop_lift", "shop_conversion_lift"), "shop"),
        **dict.fromkeys(("buying_power", "price_fit"), "user"),
        **dict.fromkeys(("shop_history", "last_click_match"), "history"),
    }
    order = 1

    def blank(self, view: View) -> ShopStatistics:
        return ShopStatistics(floats(0, len(_HALF_LIVES), 2), floats(0, 2), floats(0, 2, 2))

    def begin_day(self, state: ShopStatistics, view: View) -> None:
        state.windows[:] *= 0.5 ** (1 / _HALF_LIVES[:, None])
        for counts in (state.sales, state.by_premium):
            counts *= 0.5 ** (1 / view.feature_settings.half_life_days)

    def observe(self, state: ShopStatistics, page: Page, expected: Floats, view: View) -> None:
        shown = page.shown
        rows, _ = impressions = np.nonzero(shown.items != EMPTY)
        items, teaches = shown.items[impressions], shown.weights[rows] > 0
        counts = np.column_stack([page.feedback.clicks[impressions], expected[impressions]])
        np.add.at(state.windows, items[teaches], counts[teaches, None])
        np.add.at(state.sales[:, 1], items[teaches], counts[teaches, 0])
        np.add.at(
            state.by_premium, (shown.users[rows], view.catalogue.premium[items].astype(np.intp)), counts
        )

    def on_late_signal(self, state: ShopStatistics, credit: Credit, view: View) -> None:
        if credit.signal == "sale":
            users, items, weights = credit.impressions(view.audience, view.catalogue)
            np.add.at(state.sales[:, 0], items[weights > 0], 1)
            np.add.at(state.by_premium[..., 0], (users, view.catalogue.premium[items].astype(np.intp)), 1)

    def prepare(self, state: ShopStatistics, view: View) -> Floats:
        """A row for each item, with the features that are the same for every user."""
        catalogue, statistics, prior = view.catalogue, view.statistics, view.feature_settings.item_prior
        sales, clicks = state.sales.T
        expected_sales = clicks * (sales.sum() + 1) / (clicks.sum() + 1)
        shop = np.unique(catalogue.author, return_inverse=True)[1]

        def shop_lift(amounts: Floats, expected: Floats) -> Floats:
            return lift(np.bincount(shop, amounts), np.bincount(shop, expected), prior)[shop]

        recent_lifts, rows = (
            lift(state.windows[..., 0], state.windows[..., 1], prior),
            floats(len(shop), self.width),
        )
        self.write(
            rows,
            item_lift_1_day=recent_lifts[:, 0],
            item_lift_7_days=recent_lifts[:, 1],
            item_log_exposures=np.log1p(statistics.exposures) / 5,
            item_log_sales=np.log1p(sales) / 2,
            item_conversion_lift=lift(sales, expected_sales, prior),
            item_log_price=np.log(catalogue.price),
            item_premium=catalogue.premium,
            item_log_seconds=np.log(catalogue.seconds / 100),
            shop_lift=shop_lift(statistics.item[:, 0], statistics.item[:, 1]),
            shop_conversion_lift=shop_lift(sales, expected_sales),
        )
        return rows

    def compute(self, state: ShopStatistics, prepared: Floats, items: Ints, batch: Batch) -> Floats:
        catalogue, features, latest = batch.view.catalogue, prepared[items], batch.history[:, :_LATEST]
        buying_power = batch.view.audience.buying_power[batch.requests.users, None]
        shops = np.where(latest == EMPTY, -1, catalogue.author[latest])
        last = catalogue.content[latest[:, 0]] * (latest[:, :1] != EMPTY)
        self.write(
            features,
            buying_power=buying_power,
            price_fit=buying_power * features[..., self.column("item_log_price")],
            shop_history=np.sqrt(
                (catalogue.author[items][:, None] == shops[..., None]).sum(axis=1) / _LATEST
            ),
            last_click_match=np.einsum("rcd,rd->rc", catalogue.content[items], last),
        )
        return features
