"""Sales: a click may convert, and the news of it arrives later."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, floats
from simulator.core.batches import Served
from simulator.core.settings import Share, setting
from simulator.core.signals import Signal
from simulator.core.tables import PerItem, Vacancies, reset
from simulator.world.behaviour.attraction import Scene
from simulator.world.measuring import Columns, Definition, Family, Members, Reading, Traffic
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.settings import CoreSettings, OffByDefault
from simulator.world.truth import Response, Truth


class CommerceSettings(OffByDefault):
    """Items are for sale. A click converts with the log-odds below, and the news comes late."""

    base: float = setting(-1.8, "Log-odds of a sale with every other term at 0.", (-4, -1.5), ge=-15, le=5)
    quality: float = setting(0.3, "Weight of true quality.", (0, 0.6), ge=0, le=5)
    appeal_spread: float = setting(0.6, "Spread of what sells but draws no clicks.", (0.3, 1), ge=0, le=5)
    price: float = setting(0.6, "Weight against log price, for the median user.", (0.3, 1.2), ge=0, le=5)
    premium_aversion: float = setting(
        0.6, "Log-odds of a click that the median user takes off a premium item.", (0, 1), ge=0, le=10
    )
    delay_days: float = setting(1.0, "Mean delay until a sale is known.", (0.1, 3), ge=0, le=60)
    deep: Share = setting(
        0.4, "A sale goes deep, as a subscription does, with this chance × attraction.", (0.1, 0.8)
    )


class Conversions(NamedTuple):
    deep: Bools
    """Whether each impression led to a sale that went deep."""


class _Items(NamedTuple):
    conversion_appeal: PerItem[Floats]
    """What sells but draws no clicks; standard normal."""


class SalesMetrics(Family):
    """A sale is credited to the day of the click that led to it."""

    def digest(self, served: Served, truth: Truth) -> Columns:
        return {"deep": conversions.deep} if (conversions := truth.of(Conversions)) else {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if "sale" not in traffic.signals:
            return {}
        spend, shown = traffic.signals["sale"][traffic.clicks], traffic.slates[traffic.slates != EMPTY]
        premium = members.population.catalogue.premium[shown].sum()
        return {
            "sums": np.array(
                [spend.sum(dtype=float), np.count_nonzero(spend), len(spend), premium, len(shown)]
            ),
            "deep": traffic.digests["deep"][traffic.clicks].sum(),
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        gmv, sales, clicks, premium, exposures = totals["sums"]
        yield Reading("gmv_per_user", gmv, members.ever_joined)
        yield Reading("sales_per_user", sales, members.ever_joined)
        yield Reading("cvr", sales, clicks)
        yield Reading("deep_cvr", totals["deep"], sales)
        yield Reading("conversion", sales, exposures)
        yield Reading("premium_share", premium, exposures)


@mechanism("commerce")
class Commerce(Mechanism):
    groups: ClassVar = {"commerce": CommerceSettings}
    signals = (
        Signal("sale", "amount", "The price paid for an item that was clicked.", late=True, column="spend"),
    )
    family = SalesMetrics
    metrics: ClassVar = {
        name: Definition(title, definition, percent, "both", mechanism="commerce")
        for name, title, definition, percent in (
            (
                "gmv_per_user",
                "GMV per user",
                "Spend that a day's clicks led to, over all users who ever joined.",
                False,
            ),
            (
                "sales_per_user",
                "Sales per user",
                "Sales that a day's clicks led to, over all users who ever joined.",
                False,
            ),
            ("cvr", "CVR", "Sales over clicks.", True),
            ("deep_cvr", "Deep CVR", "Deep conversions over sales.", True),
            ("conversion", "Conversion", "Sales over exposures.", True),
            ("premium_share", "Premium share", "Share of exposures that were of premium items.", True),
        )
    }

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.items = _Items(floats(0))

    @property
    def settings(self) -> CommerceSettings:
        return self.world.settings.of(CommerceSettings)

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.items, origins = (
            reset(self.items, vacancies),
            self.world.population.items.origin[vacancies.items],
        )
        self.items.conversion_appeal[vacancies.items] = self.world.makeup.normal("conversion appeal", origins)

    def shape_attraction(self, scene: Scene) -> Scene:
        aversion = self.settings.premium_aversion * scene.users.thrift.astype(np.float64)
        return scene.with_aversion(aversion, self.world.population.catalogue.premium)

    def respond(self, response: Response) -> None:
        settings, population, clicks = self.settings, self.world.population, response.clicks
        users, items = response.requests.users[np.nonzero(clicks)[0]], response.slates[clicks]
        prices = population.catalogue.price[items]
        odds = (
            settings.base
            + settings.quality * population.items.quality[items]
            + settings.appeal_spread * self.items.conversion_appeal[items]
            - settings.price * population.users.thrift[users] * np.log(prices)
        )
        spend = floats(*clicks.shape)
        spend[clicks] = prices * (response.luck("sale")[clicks] < 1 / (1 + np.exp(-odds.clip(-80))))
        response.send("sale", spend)
        goes_deep = response.luck("deep") < settings.deep * response.truth.attraction
        response.truth.outcomes.append(Conversions((spend > 0) & goes_deep))

    @classmethod
    def delay_days(cls, signal: str, settings: CoreSettings) -> float:
        return settings.of(CommerceSettings).delay_days
