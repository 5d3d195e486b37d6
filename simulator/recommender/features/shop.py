"""Features of a shop: statistics over several windows, sales, prices and sellers."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, floats
from simulator.core.batches import Requests
from simulator.core.public import Audience, Catalogue
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.lanes import LANES
from simulator.kernels.recent_clicks import latest_clicks
from simulator.recommender.features.statistics import FeatureSettings, Statistics, lift
from simulator.recommender.serving.draft import Draft

SHOP_FEATURES = (
    *("item_lift_1_day", "item_lift_7_days", "item_log_exposures", "item_log_sales", "item_conversion_lift"),
    *("item_log_price", "item_premium", "item_log_seconds", "shop_lift", "shop_conversion_lift"),
    *("buying_power", "price_fit", "shop_history", "last_click_match", "served_log_ctr", "served_log_cvr"),
)
"""The last two are written by the objective that computes them."""

_HALF_LIVES = np.array([1.0, 7.0], np.float32)


class ShopStatistics(NamedTuple):
    windows: PerItem[Floats]
    """Clicks and expected clicks, at each of the shorter half-lives."""
    sales: PerItem[Floats]
    """Sales and clicks."""
    by_premium: PerUser[Floats]
    """Clicks plus sales, and expected clicks: on ordinary items, and on premium ones."""

    def fade(self, settings: FeatureSettings) -> None:
        self.windows[:] *= 0.5 ** (1 / _HALF_LIVES[:, None])
        for counts in (self.sales, self.by_premium):
            counts *= 0.5 ** (1 / settings.half_life_days)

    def add(
        self, catalogue: Catalogue, requests: Requests, shown: Draft, clicks: Bools, expected: Floats
    ) -> None:
        rows, positions = np.nonzero(shown.items != EMPTY)
        items, counts = (
            shown.items[rows, positions],
            np.column_stack([clicks[rows, positions], expected[rows, positions]]),
        )
        teaches = shown.weights[rows] > 0
        np.add.at(self.windows, items[teaches], counts[teaches, None])
        np.add.at(self.sales[:, 1], items[teaches], counts[teaches, 0])
        np.add.at(self.by_premium, (requests.users[rows], catalogue.premium[items].astype(np.intp)), counts)

    def add_sales(self, catalogue: Catalogue, users: Ints, items: Ints, weights: Floats) -> None:
        np.add.at(self.sales[:, 0], items[weights > 0], 1)
        np.add.at(self.by_premium[..., 0], (users, catalogue.premium[items].astype(np.intp)), 1)

    def premium_response(self, settings: FeatureSettings) -> Floats:
        """How much better each user takes premium items than others, in log-odds."""
        ordinary = np.exp(lift(self.by_premium[:, 0, 0], self.by_premium[:, 0, 1], settings.user_prior))
        return lift(self.by_premium[:, 1, 0], self.by_premium[:, 1, 1] * ordinary, settings.user_prior)

    def item_rows(self, statistics: Statistics, settings: FeatureSettings, catalogue: Catalogue) -> Floats:
        rows, prior = floats(len(catalogue.id), LANES), settings.item_prior
        sales, expected_sales = (
            self.sales[:, 0],
            self.sales[:, 1] * (self.sales[:, 0].sum() + 1) / (self.sales[:, 1].sum() + 1),
        )
        shop = np.unique(catalogue.author, return_inverse=True)[1]

        def shop_lift(amounts: Floats, expected: Floats) -> Floats:
            return lift(np.bincount(shop, amounts), np.bincount(shop, expected), prior)[shop]

        rows[:, :2] = lift(self.windows[..., 0], self.windows[..., 1], prior)
        rows[:, 2] = np.log1p(statistics.exposures) / 5
        rows[:, 3] = np.log1p(sales) / 2
        rows[:, 4] = lift(sales, expected_sales, prior)
        rows[:, 5] = np.log(catalogue.price)
        rows[:, 6] = catalogue.premium
        rows[:, 7] = np.log(catalogue.seconds / 100)
        rows[:, 8] = shop_lift(statistics.item[:, 0], statistics.item[:, 1])
        rows[:, 9] = shop_lift(sales, expected_sales)
        return rows

    def features(
        self,
        item_rows: Floats,
        statistics: Statistics,
        audience: Audience,
        catalogue: Catalogue,
        requests: Requests,
        items: Ints,
    ) -> Floats:
        features, latest = (
            item_rows[items],
            latest_clicks(statistics.recent, requests.users, catalogue.birth_day, LANES),
        )
        features[..., 10] = audience.buying_power[requests.users, None]
        features[..., 11] = features[..., 10] * features[..., 5]
        shops = np.where(latest == EMPTY, -1, catalogue.author[latest])
        features[..., 12] = np.sqrt(
            (catalogue.author[items][:, None] == shops[..., None]).sum(axis=1) / LANES
        )
        last = catalogue.content[latest[:, 0]] * (latest[:, :1] != EMPTY)
        features[..., 13] = np.einsum("rcd,rd->rc", catalogue.content[items], last)
        return features


def no_shop_statistics() -> ShopStatistics:
    return ShopStatistics(floats(0, len(_HALF_LIVES), 2), floats(0, 2), floats(0, 2, 2))
