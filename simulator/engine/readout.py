"""A test as its team reads it: from the log, user by user."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Ints, Longs
from simulator.core.batches import Requests
from simulator.core.signals import LateSignal
from simulator.metrics.visible import FEWEST_USERS, VISIBLE
from simulator.recommender.features.store import FeatureStore
from simulator.recommender.training.faults import Report
from simulator.scenario.events import Rule

_TOTALS = tuple(dict.fromkeys(name for pair in VISIBLE.values() for name in pair))
_USERS, _DAYS = _TOTALS.index("users"), _TOTALS.index("days")


class Reading(NamedTuple):
    """The treated against the holdout, as a relative change. It is NaN if a side has too few users."""

    rule: Rule
    change: float
    reach: float
    """From the change to either bound, each of which is wrong at the rule's error rate."""
    users: int

    @property
    def holds(self) -> bool:
        return self._lead > self.reach

    @property
    def fails(self) -> bool:
        return self._lead < -self.reach

    @property
    def _lead(self) -> float:
        return self.rule.sign * self.change + (self.rule.within or 0)


class Readout:
    """Its tables go by user id. It counts the users who have come since the test began."""

    def __init__(self, tick: int, store: FeatureStore) -> None:
        ids, self._since = store.audience.id, tick
        self._clicks_before = np.bincount(ids, store.statistics.user_format[..., 0].sum(axis=1))
        self._totals, self._last_day = np.zeros((0, len(_TOTALS))), np.zeros(0, np.int64)
        self._under_way: list[tuple[int, Longs, Doubles]] = []

    def restart(self, tick: int) -> None:
        """Keeps the users, so that those who have left still count."""
        self._since, self._under_way = tick, []
        self._totals[:, np.arange(len(_TOTALS)) != _USERS] = 0

    def count(
        self, requests: Requests, slates: Ints, report: Report, late_ticks: int, store: FeatureStore
    ) -> None:
        ids, logged = store.audience.id[requests.users], slates != EMPTY
        logged = logged if report.lost is None else logged & ~report.lost
        arrived = logged.any(axis=1) | (slates == EMPTY).all(axis=1)
        self._make_room(ids)
        columns = {
            **report.feedback,
            "exposures": logged,
            "bids": store.catalogue.bid[slates] * report.feedback.clicks,
        }

        def amounts(part: Bools, counts: Bools) -> Doubles:
            own = {name: (columns[name] * part).sum(axis=1) for name in _TOTALS if name in columns}
            own |= {"requests": counts, "days": counts & (self._last_day[ids] < requests.day)}
            return np.column_stack([own.get(name, np.zeros(len(ids))) for name in _TOTALS]).astype(float)

        prompt = logged if report.late is None else logged & ~report.late
        all_late = logged.any(axis=1) & ~prompt.any(axis=1)
        self._add(ids, amounts(prompt, arrived & ~all_late))
        if report.late is not None:
            self._under_way.append((requests.tick + late_ticks, ids, amounts(report.late & logged, all_late)))
        self._last_day[ids[arrived]] = requests.day

    def count_late(self, late: LateSignal) -> None:
        if late.signal in _TOTALS and late.shown[0] >= self._since:
            amounts = np.outer(late.amounts, np.array(_TOTALS) == late.signal)
            self._under_way.append((late.tick, late.user_ids, amounts))

    @property
    def ids(self) -> Longs:
        return np.arange(len(self._totals))

    def read(self, rule: Rule, treated: Bools, holdout: Bools, tick: int, looks: int = 1) -> Reading:
        """The sides are of `ids`. Over so many looks, the rule errs at no more than its rate."""
        from scipy.special import stdtrit  # Late, as it is slow to load.

        for due, ids, amounts in self._under_way:
            if due < tick:
                self._add(ids, amounts)
        self._under_way = [part for part in self._under_way if part[0] >= tick]
        sides = [np.flatnonzero(side & (self._totals[:, _USERS] > 0)) for side in (treated, holdout)]
        top, bottom = (self._totals[:, _TOTALS.index(name)] for name in VISIBLE[rule.metric])
        users, fewest = sum(map(len, sides)), min(map(len, sides))
        if fewest < FEWEST_USERS or not (top[sides[1]].any() and all(bottom[side].any() for side in sides)):
            return Reading(rule, math.nan, math.nan, users)
        before = np.pad(self._clicks_before.astype(float), (0, len(top)))
        difference, error, level = compare([(top[side], bottom[side], before[side]) for side in sides])
        reach = error * float(stdtrit(fewest - 1, 1 - rule.error_rate / looks))
        return Reading(rule, difference / level, reach / level, users)

    def _add(self, ids: Longs, amounts: Doubles) -> None:
        np.add.at(self._totals, ids, amounts)
        self._totals[ids[amounts[:, _DAYS] > 0], _USERS] = 1

    def _make_room(self, ids: Longs) -> None:
        if (more := int(ids.max()) + 1 - len(self._totals)) > 0:
            self._totals = np.pad(self._totals, ((0, more), (0, 0)))
            self._last_day = np.pad(self._last_day, (0, more), constant_values=-1)


def compare(sides: list[tuple[Doubles, Doubles, Doubles]]) -> tuple[float, float, float]:
    """The difference of two ratios of sums, its standard error by the delta method, and the second ratio.

    A side gives each user's numerator, denominator and earlier clicks, which explain some noise (CUPED).
    """
    ratios = [top.sum() / bottom.sum() for top, bottom, _ in sides]
    errors = [
        (top - ratio * bottom) / bottom.mean() for (top, bottom, _), ratio in zip(sides, ratios, strict=True)
    ]
    spreads = [before - before.mean() for _, _, before in sides]
    error, spread = np.concatenate(errors), np.concatenate(spreads)
    slope = error @ spread / max(spread @ spread, 1e-12)
    variance = sum(
        np.var(own - slope * each, ddof=1) / len(own) for own, each in zip(errors, spreads, strict=True)
    )
    difference = ratios[0] - ratios[1] - slope * (sides[0][2].mean() - sides[1][2].mean())
    return float(difference), math.sqrt(variance), float(ratios[1])
