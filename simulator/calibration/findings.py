"""A fit in words and figures, for the terminal, the world file and the page."""

import json
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.analysis.numbers import counted, number
from simulator.calibration.attention import smooth
from simulator.calibration.fitting import Fit
from simulator.calibration.moments import Moments
from simulator.calibration.reading.account import Reading, printable
from simulator.calibration.sizing import Size

MISMATCH = 0.15
FEW_CLICKS = 1500
"""Below this, sampling alone leaves CTR open by more than 5%."""
NEVER = (
    "The rest are never fitted, such as how far tastes differ (attraction.match, "
    "users.taste_spread), freshness, satiation, fatigue, drift, satisfaction, newcomers, watch time, "
    "sales, search and creators."
)
_FIGURES = {
    "ctr": ("CTR", True),
    "item_spread": ("Spread of items' CTR", False),
    "exposure_gini": ("Gini of items' {rows}", False),
    "rows_per_item": ("{rows} an item", False),
    "leaders_gone": ("Early leaders gone by the end", True),
    "rows_per_user": ("{rows} a user", False),
    "rows_per_user_day": ("{rows} of a user on a day that they come", False),
    "activity_gini": ("Gini of users' {rows}", False),
    "return_rate": ("Other days on which a user comes", True),
    "repeats": ("A user's repeats of an item, against chance", False),
    "several_clicks": ("Clicked requests with several clicks", True),
}


class Fitted(NamedTuple):
    key: str
    value: str
    """As YAML."""
    basis: str


class Comparison(NamedTuple):
    label: str
    real: str
    simulated: str
    span: str
    fitted: bool
    off: bool


@dataclass(frozen=True)
class Calibration:
    name: str
    reading: Reading
    real: Moments
    size: Size
    fit: Fit

    @property
    def noun(self) -> str:
        return self.reading.noun

    def about(self) -> list[str]:
        return [*self.reading.account(), *self.method()]

    def method(self) -> list[str]:
        size, policy, spans = self.size, self.fit.policy, int(self.real["spans"])
        age = f", after a warm-up of {size.warmup} days" if size.warmup else ", untrained on the first day"
        how = "" if policy.named else " It is a stand-in; --policy SCENARIO names your own."
        lines = [
            f"Logging policy: {policy.name}{age if policy.learns else ''}.{how}",
            f"Simulated {counted(size.days, 'day')} with system.slate_size={size.slate}, which a study "
            "must set for itself.",
        ]
        if spans > 1:
            lines.append(
                f"All {self.reading.counts['day']:,} days count, as {spans} spans of about {size.days} days. "
                "The log's figures below are those of an average span."
            )
        if not math.isclose(size.traffic * spans, 1):
            lines.append(
                f"The world has {number(size.traffic * spans * 100)}% of the users "
                f"and {number(size.catalogue * spans * 100)}% of the items{' of one span' * (spans > 1)}."
            )
        return [printable(line) for line in lines]

    def fitted(self) -> list[Fitted]:
        bases = dict.fromkeys(self.fit.changes, "the logging policy needs it")
        bases |= {"topics.count": "the number of categories", "topics.skew": "the items in each category"}
        bases["visits.max_pages"] = "raised, as users who come do more than the default's longest visit holds"
        bases["churn.unhappy"] = (
            "not measured, but lowered so that the audience holds; the default would drain it"
        )
        for knob, (low, high) in self.fit.ranges.items():
            bases[knob.key] = f"from {knob.evidence}; single worlds gave {low:g} to {high:g}"
        if curve := self.fit.attention:
            last, margin = math.exp(smooth(curve)[0][-1]), math.exp(1.96 * curve.error())
            weights = ", and by propensities" if self.real.by_propensity else ""
            bases["clicks"] = (
                f"from CTR by position, corrected for the policy{weights}; position {self.size.slate} gets "
                f"{last:.1%} of the top's attention "
                f"(likely {last / margin:.1%} to {min(last * margin, 1):.1%})"
            )
        return [Fitted(key, _as_yaml(value), bases[key]) for key, value in sorted(self.fit.changes.items())]

    def comparisons(self) -> list[Comparison]:
        targets = {knob.moment for knob in self.fit.ranges}
        if {"users", "rows_per_user_day"} <= targets:
            targets.add("rows_per_user")
        if "rows" in targets or "rows_per_user" in targets:
            targets.add("rows_per_item")
        unreliable = {"item_spread": "attraction.quality", "leaders_gone": "turnover.life_days"}
        rows = []
        for key, (label, percent) in _FIGURES.items():
            seen = [check[key] for check in self.fit.checks if key in check]
            if key not in self.real or not seen or unreliable.get(key) in self.fit.left:
                continue
            real, mean = self.real[key], float(np.mean(seen))
            off = abs(mean - real) > MISMATCH * real and not min(seen) <= real <= max(seen)
            label = label.format(rows=f"{self.noun}s")
            span = f"{_figure(min(seen), percent)} to {_figure(max(seen), percent)}"
            shown = _figure(real, percent), _figure(mean, percent), span
            rows.append(Comparison(label[0].upper() + label[1:], *shown, key in targets, off))
        return rows

    def cautions(self) -> list[str]:
        real, fit, cautions = self.real, self.fit, []
        if "attraction.base" not in fit.left and real["clicks"] < FEW_CLICKS:
            margin = 1.96 / math.sqrt(real["clicks"])
            cautions.append(
                f"CTR rests on {real['clicks']:,.0f} clicks, so it is known only to ±{margin:.0%}."
            )
        if self.size.catalogue > 1.1 * self.size.traffic:
            times = self.size.catalogue / self.size.traffic
            cautions.append(
                f"To keep the catalogue usable, each item gets {number(times)} times fewer {self.noun}s "
                "than in the log."
            )
        for knob in fit.ranges:
            if (value := fit.changes[knob.key]) in [knob.value(knob.place(limit)) for limit in knob.limits]:
                cautions.append(
                    f"{knob.key} stopped at its limit, {value:g}: the log asks for more than it can give."
                )
        if off := [
            f"{row.label} ({row.real} against {row.simulated})" for row in self.comparisons() if row.off
        ]:
            cautions.append(
                f"The log differs from the fitted world by over {MISMATCH:.0%} in: {'; '.join(off)}."
            )
        return cautions


def _figure(value: float, percent: bool) -> str:
    return f"{number(value * 100)}%" if percent else number(value)


def _as_yaml(value: object) -> str:
    return json.dumps(value).replace('"', "")
