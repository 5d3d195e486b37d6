"""The settings that a log can fix: the moment that each answers to, and when the log is too thin for it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from simulator.calibration.attention import against_top
from simulator.calibration.behaviour import MIN_DAYS_FOR_AGEING, MIN_DAYS_FOR_COHORTS
from simulator.calibration.moments import MAX_CATEGORIES, TELLING_CLICKS, Moments
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.sizing import RAREST, USUAL_PAGES, Size, longest_visit, requests_in

MIN_CLICKS, MIN_TELLING_ITEMS, MIN_USERS, MIN_LEADERS = 10, 50, 50, 30
MIN_DAYS_FOR_VISITS, MIN_DAYS_FOR_TURNOVER = 3, 6
MIN_RETURNS = 1.5
MIN_COHORT, MIN_CONTRAST = 50, 300
MAX_CURVE_ERROR = 0.15
"""The standard error of the log of the last position's attention."""
MAX_STEP = 1.2


def _rate(share: float) -> float:
    """The log of the rate of events that gives this chance of at least one."""
    return math.log(-math.log1p(-share))


_SCALES: dict[str, Callable[[float], float]] = {
    "return_rate": _rate,
    "leaders_gone": _rate,
    "item_spread": float,
}


@dataclass(frozen=True, eq=False)
class Knob:
    """It moves in logs, or as it is if `linear`. A rough slope only slows the search."""

    key: str
    moment: str
    slope: float
    limits: tuple[float, float]
    evidence: str
    side_effects: dict[str, float] = field(default_factory=dict)
    """Its slopes on the moments of later knobs."""
    linear: bool = False
    mechanism: str | None = None
    """The one that must be on for it."""

    def place(self, value: float) -> float:
        return value if self.linear else math.log(value)

    def value(self, place: float) -> float:
        value = min(max(place if self.linear else math.exp(place), self.limits[0]), self.limits[1])
        return round(value) if self.key.endswith(".count") else float(f"{value:.4g}")


def gap(moment: str, real: Moments, simulated: Moments, size: Size) -> float:
    """How far the simulated moment is below the real one, on the scale that slopes refer to."""
    if moment not in simulated:
        return 0.0
    share = {"users": size.traffic, "rows": size.traffic, "items": size.catalogue}.get(moment, 1)
    floor = 0.5 / simulated["rows"] if moment == "ctr" else 1e-6
    scale = _SCALES.get(moment, math.log)
    return scale(max(real[moment] * share, 1e-9)) - scale(max(simulated[moment], floor))


Verdict = tuple[Knob, str | None]
"""A knob, and why the log cannot fix it, if it cannot."""


def knobs_for(real: Moments, size: Size) -> list[Verdict]:
    """In the order in which they are moved."""
    return [*_audience(real, size), *_catalogue(real, size), *_behaviour(real), *_clicks(real)]


def _audience(real: Moments, size: Size) -> Iterator[Verdict]:
    no_users = _first(
        ("users" not in real, "the log has no user ids"),
        (real.figures.get("known_users", 0) < MIN_USERS, f"the log has fewer than {MIN_USERS} users"),
    )
    no_days = _no_days(real, 1)
    rarest, assumed = RAREST / size.days, ", if CTR is as in the default world"
    visit = size.slate if "clicks" in real else 1
    seldom = real.figures.get("rows_per_user", 0) < MIN_RETURNS * visit
    yield (
        Knob(
            "users.activity_spread",
            "activity_gini",
            0.65,
            (0, 2.5),
            "how unequal users' activity is",
            linear=True,
        ),
        no_users or _first((seldom, "most users are seen only once")),
    )
    too_short = _no_days(real, MIN_DAYS_FOR_VISITS)
    if "clicks" in real or not too_short:
        # How often users come is one thing, and how much they do then is another: a binge is not a habit.
        # Where users return more or less than any world's do, the traffic is kept and the return rate is not.
        requests = real.figures.get("rows_per_user_day", 0) * requests_in(real, size.slate) / real["rows"]
        most = float(np.clip(1.5 * requests, 1, 12))
        busy = min(real.figures.get("return_rate", 0), 0.5)
        effects = {"rows_per_user_day": busy}
        visits = Knob(
            "visits.per_day", "return_rate", 1 - busy / 2, (rarest, most), "how often users return", effects
        )
        yield visits, no_users or too_short
        rows = "impressions" if "clicks" in real else "interactions"
        evidence = f"a user's {rows} on a day that they come{'' if 'clicks' in real else assumed}"
        slope = 1.4 * math.sqrt(longest_visit(real, size.slate) / USUAL_PAGES)
        pages = Knob("visits.next_page", "rows_per_user_day", slope, (0, 1), evidence, linear=True)
        yield pages, no_users or no_days
    else:
        yield (
            Knob("visits.per_day", "rows_per_user", 0.9, (rarest, 12), f"interactions a user{assumed}"),
            no_users,
        )
    limits = (max(size.users / 4, 1), max(size.users * 4, 4))
    if "users" in real:
        yield Knob("users.count", "users", 1, limits, "the users who are seen"), None
    else:
        yield (
            Knob("users.count", "rows", 1, limits, "the traffic, if users visit as in the default world"),
            None,
        )


def _catalogue(real: Moments, size: Size) -> Iterator[Verdict]:
    few = real.figures.get("leaders", 0) < MIN_LEADERS, "too few items are seen often"
    evidence = "the early leaders that are gone by the end"
    yield (
        Knob("turnover.life_days", "leaders_gone", -0.9, (2, 3650), evidence),
        _no_days(real, MIN_DAYS_FOR_TURNOVER) or _first(few),
    )
    seen = real["items"] * size.catalogue
    limits = (max(seen / 20, size.slate), max(seen * 3, size.slate))
    yield Knob("items.count", "items", 0.9, limits, "the items that are seen"), None


def _behaviour(real: Moments) -> Iterator[Verdict]:
    def verdict(knob: Knob, least: int, what: str, needs: str) -> Verdict:
        count = real.figures.get(f"{knob.moment}_count")
        reason = (
            f"it takes {needs}" if count is None else f"the log has {count:,.0f} {what}, and it takes {least}"
        )
        return knob, None if (count or 0) >= least else reason

    weeks = f"users, and {MIN_DAYS_FOR_COHORTS} days before the held-out ones"
    evidence = "how fast the first week's users fall away"
    yield verdict(
        Knob("churn.base", "weekly_hold", -7, (0, 0.2), evidence, linear=True),
        200,
        "users in its first week",
        weeks,
    )
    evidence = "the users who are first seen after the first week"
    yield verdict(
        Knob("newcomers.daily_share", "newcomers", 0.8, (1e-4, 0.3), evidence), MIN_COHORT, "newcomers", weeks
    )
    evidence = "how often those return in their first week"
    fragility = Knob(
        "lapsing.fragility", "newcomer_return", -0.9, (0, 10), evidence, linear=True, mechanism="lapsing"
    )
    yield verdict(fragility, MIN_COHORT, "newcomers or returns of theirs", weeks)

    clicks, evidence = "clicks to compare", "the CTR of an item that was passed over before"
    penalty = Knob("repeats.penalty", "repeat_ctr", -1.2, (0, 5), evidence, {"ctr": -0.25}, True, "repeats")
    yield verdict(penalty, MIN_CONTRAST, clicks, "clicks, users, times and items that are shown again")
    keep = Knob(
        "satiation.keep",
        "run_ctr",
        1.6,
        (0.2, 1),
        "the CTR of an item below one of its category",
        {"ctr": 0.7},
    )
    yield verdict(keep, MIN_CONTRAST, clicks, "positions, users, requests and categories")
    fresh = Knob(
        "attraction.freshness", "young_clicks", 1.4, (0, 4), "the clicks of new items", {"ctr": 0.25}, True
    )
    yield verdict(
        fresh,
        MIN_CONTRAST,
        clicks,
        f"clicks, new items, and {MIN_DAYS_FOR_AGEING} days before the held-out ones",
    )

    for role, signal in AFTER_CLICK.items():
        if role in real:
            evidence = f"the share of clicks that led to a {signal}"
            knob = (
                Knob("commerce.base", role, 0.85, (-15, 5), evidence, linear=True, mechanism="commerce")
                if signal == "sale"
                else Knob(f"reactions.{signal}", role, 0.85, (1e-6, 0.99), evidence, mechanism="enjoyment")
            )
            yield verdict(knob, MIN_CLICKS, "of them", "")


def _clicks(real: Moments) -> Iterator[Verdict]:
    blind = "clicks" not in real
    few = real.figures.get("telling_items", 0) < MIN_TELLING_ITEMS
    evidence = "how items' CTRs differ, and how far traffic leans to the best"
    yield (
        Knob("attraction.quality", "item_spread", 0.85, (0, 3), evidence, {"ctr": 0.6}, linear=True),
        _first(
            (blind, "popularity is not quality, and the log does not say what was shown"),
            (few, f"fewer than {MIN_TELLING_ITEMS} items are shown enough to expect {TELLING_CLICKS} clicks"),
        ),
    )
    slope = 1.0 if blind else max(1 - float(real.curves["ctr"].max()), 0.3)
    yield (
        Knob("attraction.base", "ctr", slope, (-15, 5), "CTR", linear=True),
        _first(
            (blind, "the log does not say what was shown, so it has no CTR"),
            (real.figures.get("clicks", 0) < MIN_CLICKS, f"the log has fewer than {MIN_CLICKS} clicks"),
        ),
    )


def why_no_curve(real: Moments) -> str | None:
    if real.by_item is None:
        return "the log has no positions"
    if real["positions"] == 1:
        return "the log has only one position"
    if real.by_item.error() <= MAX_CURVE_ERROR:
        return None
    clicks = real.curves["ctr"] * real.curves["shown"]
    plain = against_top(clicks + 0.5, 1 / (clicks + 0.5)).error()
    if plain <= MAX_CURVE_ERROR:
        return "items seldom change position, so position cannot be told from item"
    needed = float(f"{real['clicks'] * (plain / MAX_CURVE_ERROR) ** 2:.1g}")
    return f"too few clicks for a position curve: {real['clicks']:,.0f}, where it takes about {needed:,.0f}"


def why_no_topics(real: Moments) -> str | None:
    return None if "categories" in real else f"the log has no column of 2 to {MAX_CATEGORIES} categories"


def _no_days(real: Moments, least: int) -> str | None:
    return _first(
        ("days" not in real, "the log has no times"),
        (real.figures.get("days", 0) < least, f"the log covers fewer than {least} days"),
    )


def _first(*reasons: tuple[bool, str]) -> str | None:
    return next((reason for applies, reason in reasons if applies), None)
