"""Measures a run day by day, for every segment. It only ever reads."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Ints
from simulator.core.batches import Feedback, Requests, Served
from simulator.metrics.accuracy import Accuracy
from simulator.metrics.channels import Channels
from simulator.metrics.commerce import Commerce
from simulator.metrics.concentration import Concentration
from simulator.metrics.creators import Creators
from simulator.metrics.definitions import describe
from simulator.metrics.diversity import Diversity
from simulator.metrics.engagement import Engagement, Returns
from simulator.metrics.funnel import Regret, Stages
from simulator.metrics.ledger import Ledger
from simulator.metrics.own import Metric, OwnMetrics
from simulator.metrics.positions import PositionCurves
from simulator.metrics.reuploads import Reuploads
from simulator.metrics.search import Search
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic
from simulator.world.oracle.values import Values

_PART = 50_000
"""Requests that are held before they are counted."""

_OPTIONAL: dict[str, Callable[[], Family]] = {
    "diversity": Diversity,
    "ranker": Accuracy,
    "stages": Stages,
    "position": PositionCurves,
    "returns": Returns,
    "creators": Creators,
}


class Meter:
    def __init__(self, source_names: list[str], measure: tuple[str, ...], own: tuple[Metric, ...]) -> None:
        self._channels, self._reuploads = Channels(source_names), Reuploads()
        self._families: list[Family] = [
            Engagement(),
            Concentration(),
            Regret(),
            self._channels,
            Commerce(),
            Search(),
            OwnMetrics(own),
            *([self._reuploads] if "reuploads" in measure else []),
        ]
        self._families += [family() for name, family in _OPTIONAL.items() if name in measure]
        self._held: list[Traffic] = []
        self._held_requests = 0
        self._rows: list[tuple[int, str, str, float, float]] = []
        self.ledger = Ledger(by_day="item_days" in measure)

    def begin_day(self, day: int, members: dict[str, Members], sources: list[str]) -> None:
        self._day, self._members, self._channels.serving = day, members, sources
        self._totals: dict[tuple[str, Family], dict[str, Any]] = {}
        self.ledger.begin_day(day, members["all"].population)

    def record(self, requests: Requests, served: Served, feedback: Feedback, values: Values) -> None:
        extras = {name: column for family in self._families for name, column in family.digest(served).items()}
        if self._held:
            # The two systems of a rollout may differ in slate size, or in what they tell.
            last = self._held[-1]
            alike = last.slates.shape[1] == served.slates.shape[1] and last.extras.keys() == extras.keys()
            if self._held_requests >= _PART or not alike:
                self._count()
        outcome = feedback.clicks, feedback.watch_seconds, np.column_stack(values)
        self._held.append(
            Traffic(requests.users, served.slates, served.sources, *outcome, served.random, extras)
        )
        self._held_requests += len(requests.users)

    def end_day(self, accounts: dict[str, tuple[float, float]], suspects: Ints | None) -> None:
        """The recommender tells these: rates of its own, and the arrivals that it took for re-uploads."""
        self._reuploads.suspects = suspects
        self._count()
        self.ledger.end_day()
        for (name, family), totals in self._totals.items():
            self._note(name, family.read(totals, self._members[name]))
        self._note("all", (Reading(metric, *rate) for metric, rate in accounts.items()))

    def columns(self) -> dict[str, NDArray[Any]]:
        day, segment, metric, amount, per = (np.array(column) for column in zip(*self._rows, strict=True))
        is_rate = ~np.isnan(per)
        return {
            "day": day,
            "segment": segment,
            "metric": metric,
            "value": np.divide(amount, per, out=np.where(is_rate, np.nan, amount), where=per > 0),
            "numerator": np.where(is_rate, amount, np.nan),
            "denominator": per,
        }

    def _note(self, name: str, readings: Iterable[Reading]) -> None:
        segment = self._members[name].segment
        for metric, amount, per in readings:
            scope = describe(metric).scope
            if not ((scope == "users" and segment.items) or (scope == "items" and segment.users)):
                self._rows.append((self._day, name, metric, amount, np.nan if per is None else per))

    def _count(self) -> None:
        traffic = Traffic.joined(self._held)
        self._held, self._held_requests = [], 0
        self.ledger.count(traffic)
        for name, members in self._members.items():
            part = traffic.of_users(members) if members.segment.users else traffic
            part = part.of_items(members) if members.segment.items else part
            for family in self._families:
                for key, amount in family.count(part, members).items():
                    totals = self._totals.setdefault((name, family), {})
                    totals[key] = _added(totals[key], amount) if key in totals else amount


def _added(total: Any, amount: Any) -> Any:
    if isinstance(total, np.ndarray) and total.shape != amount.shape:  # By position, for slates of two sizes.
        amount, total = sorted((total, amount), key=np.size)
        amount = np.pad(amount, ((0, 0), (0, total.shape[1] - amount.shape[1])))
    return total + amount
