"""The method of simulated moments: moves each setting until the simulated log agrees with the real one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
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
from simulator.calibration.tastes.learning import Tastes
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


def tastes_alone(tastes: Tastes) -> Fit:
    counts = {"users.count": tastes.pairs.shape[0], "items.count": tastes.pairs.shape[1]}
    return Fit(
        tastes.settings() | counts, tastes.files(), None, {}, None, {"visits": "the log has no times"}, [], []
    )


def first_attention(real: Moments, slate: int) -> Doubles:
    """By position, before any simulation. A log with no positions gets the mean of a slate."""
    if why_no_curve(real):
        usual = DEFAULT.clicks.click_chances(np.ones(slate))
        return usual if "positions" in real else usual.mean(keepdims=True) ** ("clicks" in real)
    assert real.by_item
    curve = real.by_taste or real.by_item._replace(logs=real.by_item.logs * _POLICY_FREE)
    return np.asarray(np.exp([0, *smooth(curve)[0]]), np.float64)


def fit(twin: Twin, named: Policy | None, tastes: Tastes | None, on_run: Callable[[str], None]) -> Fit:
    real = twin.real
    learned = tastes.settings() if tastes else {}
    verdicts = [
        each
        for each in knobs_for(real, twin.size)
        if each[0].key != "attraction.quality" or each[0].key not in learned
    ]
    twin = twin.with_tables(tastes.files()) if tastes else twin
    reasons = {knob.key: reason for knob, reason in verdicts}
    reasons |= {"clicks": why_no_curve(real), "topics": why_no_topics(real)}
    policies = [named] if named else stock_policies(real)
    fixed = _read_off(real, twin.size.slate, policies[0])
    knobs = [knob for knob, reason in verdicts if not reason]
    fixed |= learned | {f"{knob.mechanism}.enabled": True for knob in knobs if knob.mechanism}
    if "enjoyment.enabled" in fixed and tastes:  # The items' bait is part of their learned quality.
        fixed["bait.spread"] = 0.0
    guess = _first_guess(twin, knobs, not reasons["clicks"], learned)
    replicates = replicates_by_appeal(twin.setup(fixed | guess.changes(), policies[0]).world, twin.tables)

    def run(stage: str, guess: Guess, policy: Policy, quantile: float, held_days: int = 0) -> list[Moments]:
        on_run(stage)
        return twin.observe(
            fixed | guess.changes(), policy, replicates[int(quantile * len(replicates))], held_days
        )

    def observe(stage: str, guess: Guess, policy: Policy, quantile: float) -> Moments:
        return run(stage, guess, policy, quantile)[0]

    trials = [observe("Trying the logging policy", guess, policy, SEARCH_AT) for policy in policies]
    chosen = int(np.argmin([unlikeness(real, seen) + HEAD_START * bool(i) for i, seen in enumerate(trials)]))
    policy, trial = policies[chosen], trials[chosen]
    # Random slates get no warm-up, so their run may be too short to show that they leave users unhappy.
    loss = trial["daily_loss"] if policy.learns else DEFAULT.churn.unhappy / 2
    if loss > max(DWINDLING, 2 * real.figures.get("traffic_loss", 0)):
        # Users who get few clicks a request would leave the default world in droves, as the log's do not.
        fixed["churn.unhappy"] = round(DEFAULT.newcomers.daily_share - DEFAULT.churn.base, 6)
        trial = observe("Searching", guess, policy, SEARCH_AT)

    # One replicate throughout, so that a change in the moments comes from the settings and not from luck.
    better = _improve(guess, trial, twin, policy)
    for _ in range(MAX_SEARCHES):
        guess, better = (
            better,
            _improve(better, observe("Searching", better, policy, SEARCH_AT), twin, policy),
        )
        if _distance(guess, better) < SETTLED:
            break
    # A scenario draws a new world for each replicate, so the settings must be right on average.
    # The first round brings them close, so that the last leans little on the rough slopes.
    answers = [
        better,
        *(_improve(better, observe("Averaging", better, policy, at), twin, policy) for at in NEAR_AT),
    ]
    near = _mean(answers)
    answers = [_improve(near, observe("Averaging", near, policy, at), twin, policy) for at in AVERAGE_AT]
    best = _mean(answers)
    files = tastes.files(best.changes().get("users.activity_spread")) if tastes else {}
    twin = twin.with_tables(files)
    checks = [run("Checking", best, policy, at, twin.held_days) for at in CHECK_AT]
    return Fit(
        changes=fixed | best.changes(),
        files=files,
        policy=policy,
        ranges={knob: _range(knob, answers) for knob in best.places},
        attention=best.attention,
        left={key: reason for key, reason in reasons.items() if reason},
        checks=[each[0] for each in checks],
        held_checks=[held for each in checks for held in each[1:]],
    )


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


def _first_guess(twin: Twin, knobs: list[Knob], has_curve: bool, learned: Changes) -> Guess:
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
    values |= _BEHAVIOUR_STARTS | learned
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
    return max(moves)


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
