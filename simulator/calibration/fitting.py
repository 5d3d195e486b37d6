"""The method of simulated moments: moves each setting until the simulated log agrees with the real one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from simulator.analysis.paired import t_critical
from simulator.calibration.attention import Curve, smooth
from simulator.calibration.knobs import (
    MAX_STEP,
    MIN_DAYS_FOR_VISITS,
    Knob,
    gap,
    knobs_for,
    why_no_curve,
    why_no_topics,
)
from simulator.calibration.moments import SATIATION, Moments
from simulator.calibration.policies import HEAD_START, Policy, stock_policies, unlikeness
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.sizing import CTR, REQUESTS_A_DAY, SELDOM, longest_visit
from simulator.calibration.twin import Changes, Twin, replicates_by_appeal
from simulator.core.arrays import Doubles
from simulator.world.schema import WorldSettings

MAX_SEARCHES = 4
SETTLED = 0.1
"""The search ends when no setting's place, and no position's log, would move by more."""
SEARCH_AT, NEAR_AT, CHECK_AT = 0.5, (0.21, 0.79), (0.17, 0.52, 0.83)
AVERAGE_AT = (0.08, 0.25, 0.42, 0.58, 0.75, 0.92)
"""Quantiles of the replicates, by appeal."""
MOST_RUNS = 4 + MAX_SEARCHES + len(NEAR_AT + AVERAGE_AT + CHECK_AT)
DOUBTS = {"by_item": (0.06, 0.15), "by_taste": (0.03, 0.07)}
"""How far each curve's log at the last position differs between worlds, and between policies too."""
DWINDLING = 0.008
"""A world that loses this share of its users a day is not a steady platform."""
DEFAULT = WorldSettings()
_POLICY_FREE = 0.75
"""Roughly, the part of a logged curve's steepness that is attention."""
_BEHAVIOUR_STARTS = {"repeats.penalty": 0.2, "lapsing.fragility": 0.3}


class Guess(NamedTuple):
    places: dict[Knob, float]
    attention: Curve | None
    """Before smoothing."""

    def changes(self) -> Changes:
        changes: Changes = {knob.key: knob.value(place) for knob, place in self.places.items()}
        return changes | ({"clicks": smooth(self.attention)[1]} if self.attention else {})


@dataclass(frozen=True)
class Fit:
    changes: Changes
    files: dict[str, bytes]
    """The world's tables, by part."""
    policy: Policy | None
    """None if nothing was simulated."""
    ranges: dict[Knob, tuple[float, float]]
    """95% intervals, from how far what single simulated logs ask for scatters."""
    attention: Curve | None
    left: dict[str, str]
    """Why the log cannot determine a setting, by its key."""
    checks: list[Moments]
    """Of runs of the fitted world, in replicates that the fit did not use."""
    held_checks: list[Moments]
    """Of the same runs, on the days that are held out."""


@dataclass(frozen=True)
class Draft:
    """A world under a logging policy, part of the way through a fit."""

    twin: Twin
    policy: Policy
    fixed: Changes
    guess: Guess
    """Of the settings that still move."""
    on_run: Callable[[str], None]
    left: dict[str, str]
    ranges: dict[Knob, tuple[float, float]] = field(default_factory=dict)
    attention: Curve | None = None
    replicates: list[int] = field(default_factory=list)
    """By appeal."""

    def changes(self) -> Changes:
        return self.fixed | self.guess.changes()

    def with_replicates(self) -> "Draft":
        world = self.twin.setup(self.changes(), self.policy).world
        return replace(self, replicates=replicates_by_appeal(world, self.twin.tables))

    def observe(self, stage: str, quantile: float, held_days: int = 0) -> list[Moments]:
        self.on_run(stage)
        replicate = self.replicates[int(quantile * len(self.replicates))]
        return self.twin.observe(self.changes(), self.policy, replicate, held_days)

    def answer(self, simulated: Moments) -> Guess:
        return _improve(self.guess, simulated, self.twin, self.policy)

    def searched(self, trial: Moments) -> "Draft":
        """In one replicate throughout, so that a change in the moments comes from the settings."""
        draft, loss = self, trial["daily_loss"] if self.policy.learns else DEFAULT.churn.unhappy / 2
        # Users who get few clicks a request would leave the default world in droves, as the log's do not.
        # Random slates get no warm-up, so their run may be too short to show that.
        if "churn.unhappy" not in self.fixed and loss > max(
            DWINDLING, 2 * self.twin.real.figures.get("traffic_loss", 0)
        ):
            unhappy = round(DEFAULT.newcomers.daily_share - DEFAULT.churn.base, 6)
            draft = replace(self, fixed=self.fixed | {"churn.unhappy": unhappy})
            [trial] = draft.observe("Searching", SEARCH_AT)
        draft = replace(draft, guess=draft.answer(trial))
        for _ in range(MAX_SEARCHES):
            before = draft.guess
            draft = replace(draft, guess=draft.answer(*draft.observe("Searching", SEARCH_AT)))
            if _distance(before, draft.guess) < SETTLED:
                break
        return draft

    def averaged(self, quantiles: Sequence[float], *others: Guess) -> "Draft":
        """A scenario draws a new world for each replicate, so the settings must be right on average."""
        answers = [*others, *(self.answer(*self.observe("Averaging", at)) for at in quantiles)]
        best = _mean(answers)
        ranges = {knob: _range(knob, answers) for knob in best.places}
        return replace(
            self, guess=best, ranges=self.ranges | ranges, attention=best.attention or self.attention
        )

    def checked(self, files: dict[str, bytes]) -> Fit:
        checks = [self.observe("Checking", at, self.twin.held_days) for at in CHECK_AT]
        return Fit(
            changes=self.changes(),
            files=files,
            policy=self.policy,
            ranges=self.ranges,
            attention=self.attention,
            left=self.left,
            checks=[each[0] for each in checks],
            held_checks=[held for each in checks for held in each[1:]],
        )


def fit_rates(twin: Twin, named: Policy | None, on_run: Callable[[str], None]) -> Draft:
    """Fits a world of generated users and items."""
    real = twin.real
    verdicts = knobs_for(real, twin.size)
    reasons = {knob.key: reason for knob, reason in verdicts}
    reasons |= {"clicks": why_no_curve(real), "topics": why_no_topics(real)}
    policies = [named] if named else stock_policies(real)
    knobs = [knob for knob, reason in verdicts if not reason]
    fixed = _read_off(real, twin.size.slate, policies[0])
    fixed |= {f"{knob.mechanism}.enabled": True for knob in knobs if knob.mechanism}
    guess = _first_guess(twin, knobs, not reasons["clicks"])
    left = {key: reason for key, reason in reasons.items() if reason}
    first = Draft(twin, policies[0], fixed, guess, on_run, left).with_replicates()

    drafts = [replace(first, policy=policy) for policy in policies]
    trials = [draft.observe("Trying the logging policy", SEARCH_AT)[0] for draft in drafts]
    chosen = int(np.argmin([unlikeness(real, seen) + HEAD_START * bool(i) for i, seen in enumerate(trials)]))
    draft = drafts[chosen].searched(trials[chosen])
    # The first round brings the settings close, so that the last leans little on the rough slopes.
    return draft.averaged(NEAR_AT, draft.guess).averaged(AVERAGE_AT)


def _read_off(real: Moments, slate: int, policy: Policy) -> Changes:
    """What needs no search."""
    needs = {need for stage in policy.system.stages().values() if stage.enabled for need in stage.needs()}
    changes: Changes = {f"{mechanism}.enabled": True for mechanism in sorted(needs)}
    if (pages := longest_visit(real, slate)) != DEFAULT.visits.max_pages:
        changes["visits.max_pages"] = pages
    if "categories" in real:
        changes |= {
            "topics.count": int(real["categories"]),
            "topics.skew": round(min(real["category_skew"], 5), 2),
        }
    return changes


def _first_guess(twin: Twin, knobs: list[Knob], has_curve: bool) -> Guess:
    real, size, defaults = twin.real, twin.size, DEFAULT.model_dump()
    values = {"users.count": size.users, "items.count": real["items"] * size.catalogue}
    if "users" in real:
        impressions = real["rows_per_user"] / (1 if "clicks" in real else CTR)
        values["visits.per_day"] = (
            DEFAULT.visits.per_day * impressions / size.slate / size.days / REQUESTS_A_DAY
        )
    if real.figures.get("days", 0) >= MIN_DAYS_FOR_VISITS and real.figures.get("return_rate", 1) <= SELDOM:
        values["visits.per_day"] = real["return_rate"]
    if "clicks" in real:
        values["attraction.base"] = DEFAULT.attraction.base + math.log(real["ctr"] / CTR) / 2
    values |= {f"reactions.{signal}": real[role] for role, signal in AFTER_CLICK.items() if role in real}
    values |= _BEHAVIOUR_STARTS
    places = {}
    for knob in knobs:
        group, name = knob.key.split(".")
        places[knob] = _within(knob, knob.place(values.get(knob.key, defaults[group][name])))
    attention = real.by_item if has_curve else None
    return Guess(places, attention and attention._replace(logs=attention.logs * _POLICY_FREE))


def _within(knob: Knob, place: float) -> float:
    return min(max(place, knob.place(knob.limits[0])), knob.place(knob.limits[1]))


def _improve(guess: Guess, simulated: Moments, twin: Twin, policy: Policy) -> Guess:
    """One step of Newton's method. Each knob allows for what those before it will do to its moment."""
    real = twin.real
    gaps = {knob.moment: gap(knob.moment, real, simulated, twin.size) for knob in guess.places}
    attention = None
    if guess.attention:
        used = smooth(guess.attention)[0]
        attention = _attention(used, real, simulated, policy)
        if "ctr" in gaps:
            clicks = simulated.curves["ctr"] * simulated.curves["shown"] + 0.5
            gaps["ctr"] -= math.log(np.average(np.exp([0, *(smooth(attention)[0] - used)]), weights=clicks))
    places = {}
    for knob, place in guess.places.items():
        step = float(np.clip(gaps[knob.moment] / knob.slope, -MAX_STEP, MAX_STEP))
        places[knob] = _within(knob, place + step)
        for moment in knob.side_effects.keys() & gaps.keys():
            gaps[moment] -= knob.side_effects[moment] * (places[knob] - place)
    return Guess(places, attention)


def _attention(used: Doubles, real: Moments, simulated: Moments, policy: Policy) -> Curve:
    """The real curve, less the steepness that the policy added to the simulated one."""
    curves = []
    for way, doubts in DOUBTS.items():
        if (ours := getattr(simulated, way)) and (theirs := getattr(real, way)):
            noise = theirs.covariance + ours.covariance / len(AVERAGE_AT)
            curves.append(Curve(theirs.logs - (ours.logs - used), noise).doubted(doubts[not policy.named]))
    curve = min(curves, key=Curve.error)
    if real.by_propensity is None:
        return curve
    # Weighting takes the policy out, but not the satiation that low positions meet on any slate.
    sizes = np.arange(1.0, real.figures.get("categories", DEFAULT.topics.count) + 1)
    sizes **= -real.figures.get("category_skew", DEFAULT.topics.skew)
    satiation = math.log1p(-(1 - SATIATION) * float(sizes @ sizes / sizes.sum() ** 2))
    return curve.joined(real.by_propensity._replace(logs=real.by_propensity.logs - satiation * curve.depths))


def _distance(first: Guess, second: Guess) -> float:
    """Turnover is left out: it is noisy, and moves little else."""
    moves = [
        abs(place - second.places[knob]) * min(abs(knob.slope), 1)
        for knob, place in first.places.items()
        if knob.moment != "leaders_gone"
    ]
    if first.attention and second.attention:
        moves.append(np.abs(smooth(first.attention)[0] - smooth(second.attention)[0]).max())
    return max(moves, default=0)


def _mean(guesses: list[Guess]) -> Guess:
    places = {knob: float(np.mean([guess.places[knob] for guess in guesses])) for knob in guesses[0].places}
    curves = [guess.attention for guess in guesses if guess.attention]
    return Guess(
        places, Curve(*(np.mean(part, axis=0) for part in zip(*curves, strict=True))) if curves else None
    )


def _range(knob: Knob, guesses: list[Guess]) -> tuple[float, float]:
    """The real log is one more draw like these."""
    places = np.array([guess.places[knob] for guess in guesses])
    reach = float(t_critical(len(places))) * places.std(ddof=1) * math.sqrt(1 + 1 / len(places))
    return knob.value(places.mean() - reach), knob.value(places.mean() + reach)
