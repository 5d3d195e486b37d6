"""A fit in words and figures, for the terminal, the world file and the page."""

import json
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.analysis.numbers import counted, number
from simulator.calibration.attention import smooth
from simulator.calibration.fitting import Fit
from simulator.calibration.knobs import MIN_COHORT
from simulator.calibration.moments import Moments
from simulator.calibration.reading.account import Reading, printable
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.sizing import Size
from simulator.calibration.spans import Split
from simulator.calibration.tastes.learning import RATING_SPREAD, Tastes

MISMATCH = 0.15
_NO_EFFECT_AT = {
    "repeats.penalty": 0,
    "satiation.keep": 1,
    "attraction.freshness": 0,
    "lapsing.fragility": 0,
    "churn.base": 0,
}
"""Such a limit is a finding, and no misfit."""
FEW_CLICKS = 1500
"""Below this, sampling alone leaves CTR open by more than 5%."""
NEVER = "The rest are never fitted, such as fatigue, drift, satisfaction, watch time, search and creators."
PRIVACY = (
    "The ids in the tables are hashed, but each row still describes a real person or item. "
    "Keep the tables, and the run folders that copy them, as safe as the log."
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
    "co_clicks": ("How far the same users choose the same items", False),
    "repeat_ctr": ("CTR of an item that was passed over, against at first", True),
    "run_ctr": ("CTR below an item of the same category, against without", True),
    "young_clicks": ("Clicks of a new item in its first week, against other items'", True),
    "newcomers": ("Users first seen on a later day, against the first week's", True),
    "newcomer_return": ("Days of their first week on which they return", True),
    "weekly_hold": ("Visits of the first week's users, against a week before", True),
    **{role: (f"Clicks that led to a {signal}", True) for role, signal in AFTER_CLICK.items()},
}


class Fitted(NamedTuple):
    key: str
    value: str
    """As YAML."""
    basis: str
    interval: tuple[float, float] | None = None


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
    split: Split
    real: Moments
    held: Moments | None
    size: Size
    fit: Fit
    tastes: Tastes | None
    why_no_tastes: str

    @property
    def noun(self) -> str:
        return self.reading.noun

    def about(self) -> list[str]:
        return [*self.reading.account(), *self.method()]

    def method(self) -> list[str]:
        size, policy, spans = self.size, self.fit.policy, int(self.real["spans"])
        if policy is None:
            return ["The log has no times, so only tastes were learned, and nothing was simulated."]
        age = f", after a warm-up of {size.warmup} days" if size.warmup else ", untrained on the first day"
        how = "" if policy.named else " It is a stand-in; --policy SCENARIO names your own."
        lines = [
            f"Logging policy: {policy.name}{age if policy.learns else ''}.{how}",
            f"Simulated {counted(size.days, 'day')} with system.slate_size={size.slate}, which a study "
            "must set for itself.",
        ]
        if spans > 1:
            lines.append(
                f"All {self.split.fitted_days:,} fitted days count, as {spans} spans of about "
                f"{size.days} days. The log's figures below are those of an average span."
            )
        if not math.isclose(size.traffic * spans, 1):
            lines.append(
                f"The world has {number(size.traffic * spans * 100)}% of the users "
                f"and {number(size.catalogue * spans * 100)}% of the items{' of one span' * (spans > 1)}."
            )
        lines.append(
            f"The fit never saw the log's last {counted(self.split.held_days, 'day')}."
            if self.held
            else "The log is too short to hold days out of the fit."
        )
        return [printable(line) for line in lines]

    def of_tastes(self) -> list[str]:
        if not self.tastes:
            return [f"Tastes were not learned: {self.why_no_tastes}. They are the default world's."]
        pairs, spreads, axes = self.tastes.pairs, self.tastes.spreads, self.tastes.factors.axes
        who = f"{counted(pairs.shape[0], 'user')} and {counted(pairs.shape[1], 'item')}"
        lines = [
            f"The {pairs.kind} of {who} show no difference in what users prefer."
            if not axes
            else f"From the {pairs.kind} of {who}, tastes have {axes} {'axis' if axes == 1 else 'axes'} "
            f"and a spread of {spreads['taste']:.2f} in log-odds. The log pins down "
            f"{(spreads['known'] / spreads['taste']) ** 2:.0%} of that variance, "
            "and each replicate draws the rest anew."
        ]
        if peaks := len(self.tastes.peaks.users):
            lines.append(f"It shows a second peak of interest in {counted(peaks, 'user')}.")
        if pairs.kind != "impressions":
            lines.append(
                f"A standard deviation of the ratings is taken to be {RATING_SPREAD} in a click's log-odds."
                if pairs.kind == "ratings"
                else "The log does not say what was shown, so its recommender's choices count as taste too."
            )
        if foretold := self.tastes.foretold:
            held = "On the held-out days" if self.held else "On a held-out fifth of the pairs"
            lines.append(
                f"{held}, they put {foretold[1]:.1%} of a user's pairs of items in the right order; "
                f"the items' quality alone puts {foretold[0]:.1%}."
            )
        return lines

    def match(self) -> tuple[str, list[str]]:
        """How well the world matches the log, and the figures that it misses."""
        rows = self.comparisons(held_out=bool(self.held))
        days = "the held-out days" if self.held else "the days that it was fitted to"
        matched = sum(not row.off for row in rows)
        sentence = f"On {days}, it matches {matched} of {len(rows)} figures within {MISMATCH:.0%}."
        misses = [f"{row.label} ({row.real} against {row.simulated})" for row in rows if row.off]
        return sentence if rows else "Only its tastes were learned.", misses

    def fitted(self) -> list[Fitted]:
        bases = dict.fromkeys(self.fit.changes, "the logging policy needs it")
        bases |= {"topics.count": "the number of categories", "topics.skew": "the items in each category"}
        bases["visits.max_pages"] = "raised, as users who come do more than the default's longest visit holds"
        intervals: dict[str, tuple[float, float]] = {}
        if self.tastes:
            intervals |= self.tastes.intervals()
            bases |= dict.fromkeys(self.tastes.settings(), "the tables hold this instead")
            bases |= {
                "dimensions": "room for the tables' vectors",
                "bait.spread": "the tables hold this instead",
            }
            bases |= dict.fromkeys(("users.count", "items.count"), "the rows of the table")
            bases["attraction.base"] = "assumed, so that a random item attracts as in the default world"
            for key, what in (("match", "tastes"), ("quality", "the spread of the items' quality")):
                span = intervals.get(f"attraction.{key}")
                bases[f"attraction.{key}"] = f"from {what}, as learned" + (
                    f"; likely {span[0]:g} to {span[1]:g}" if span else ""
                )
        bases["churn.unhappy"] = (
            "not measured, but lowered so that the audience holds; the default would drain it"
        )
        for knob, (low, high) in self.fit.ranges.items():
            intervals[knob.key] = low, high
            bases[knob.key] = f"from {knob.evidence}; likely {low:g} to {high:g}"
            bases |= {f"{knob.mechanism}.enabled": f"{knob.key} needs it"} if knob.mechanism else {}
        if curve := self.fit.attention:
            last, margin = math.exp(smooth(curve)[0][-1]), math.exp(1.96 * curve.error())
            weights = ", and by propensities" if self.real.by_propensity else ""
            bases["clicks"] = (
                f"from CTR by position, corrected for the policy{weights}; position {self.size.slate} gets "
                f"{last:.1%} of the top's attention "
                f"(likely {last / margin:.1%} to {min(last * margin, 1):.1%})"
            )
            if self.fit.changes["clicks"]["use"] == "position_based":
                step, decay = margin ** (1 / len(curve.logs)), self.fit.changes["clicks"]["decay"]
                intervals["clicks"] = round(decay / step, 4), round(min(decay * step, 1), 4)
        changes = sorted(self.fit.changes.items())
        return [Fitted(key, _as_yaml(value), bases[key], intervals.get(key)) for key, value in changes]

    def comparisons(self, held_out: bool = False) -> list[Comparison]:
        logged, checks = (
            (self.held, self.fit.held_checks) if held_out and self.held else (self.real, self.fit.checks)
        )
        targets = {knob.moment for knob in self.fit.ranges}
        if {"users", "rows_per_user_day"} <= targets:
            targets.add("rows_per_user")
        if "rows" in targets or "rows_per_user" in targets:
            targets.add("rows_per_item")
        unreliable = {"item_spread": "attraction.quality", "leaders_gone": "turnover.life_days"}
        rows = []
        for key, (label, percent) in _FIGURES.items():
            seen = [check[key] for check in checks if key in check]
            if key not in logged or not seen or unreliable.get(key) in self.fit.left:
                continue
            if f"{key}_count" in logged and logged[f"{key}_count"] < MIN_COHORT:
                continue
            real, mean = logged[key], float(np.mean(seen))
            off = abs(mean - real) > MISMATCH * real and not min(seen) <= real <= max(seen)
            label = label.format(rows=f"{self.noun}s")
            span = f"{_figure(min(seen), percent)} to {_figure(max(seen), percent)}"
            shown = _figure(real, percent), _figure(mean, percent), span
            rows.append(
                Comparison(label[0].upper() + label[1:], *shown, key in targets and not held_out, off)
            )
        return rows

    def cautions(self) -> list[str]:
        real, fit, cautions = self.real, self.fit, []
        if "clicks" in real and "attraction.base" not in fit.left and real["clicks"] < FEW_CLICKS:
            margin = 1.96 / math.sqrt(real["clicks"])
            cautions.append(
                f"CTR rests on {real['clicks']:,.0f} clicks, so it is known only to ±{margin:.0%}."
            )
        if fit.policy and self.size.catalogue > 1.1 * self.size.traffic:
            times = self.size.catalogue / self.size.traffic
            cautions.append(
                f"To keep the catalogue usable, each item gets {number(times)} times fewer {self.noun}s "
                "than in the log."
            )
        for knob in fit.ranges:
            is_none = knob.key in _NO_EFFECT_AT and fit.changes[knob.key] == _NO_EFFECT_AT[knob.key]
            if not is_none and (value := fit.changes[knob.key]) in [
                knob.value(knob.place(limit)) for limit in knob.limits
            ]:
                cautions.append(
                    f"{knob.key} stopped at its limit, {value:g}: the log asks for more than it can give."
                )
        if off := [
            f"{row.label} ({row.real} against {row.simulated})" for row in self.comparisons() if row.off
        ]:
            cautions.append(
                f"The log differs from the fitted world by over {MISMATCH:.0%} in: {'; '.join(off)}."
            )
        if self.held and (misses := self.match()[1]):
            cautions.append(
                f"Its held-out days differ from that world by over {MISMATCH:.0%} in: {'; '.join(misses)}."
            )
        return cautions


def _figure(value: float, percent: bool) -> str:
    return f"{number(value * 100)}%" if percent else number(value)


def _as_yaml(value: object) -> str:
    return json.dumps(value).replace('"', "")
