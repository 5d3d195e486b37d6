"""Puts learned tastes into a fitted world, and fits again the few settings that they disturb."""

from dataclasses import replace

import numpy as np

from simulator.calibration.fitting import MAX_SEARCHES, NEAR_AT, SEARCH_AT, Draft, Fit, Guess
from simulator.calibration.knobs import Knob
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.tastes.learning import Tastes
from simulator.core.arrays import Doubles

AVERAGE_AT = (0.125, 0.375, 0.625, 0.875)
MOST_RUNS = 3 + MAX_SEARCHES + len(NEAR_AT + AVERAGE_AT)
DISTURBED = ("ctr", "repeat_ctr", "run_ctr", *AFTER_CLICK)
"""The figures that depend on how users differ."""
MATCH = Knob(
    "attraction.match",
    "co_clicks",
    1.5,
    (0.5, 2),
    "how far the same users click the same items",
    {"ctr": 0.7},
)
"""A personal policy hides what a user would dislike, so the tastes that its log shows are too faint.

Past the upper limit the figure hardly grows, so a search would run away.
"""


def attention_in(draft: Draft) -> Doubles:
    """By position. A log with no positions gets the mean of a slate, and one of interactions gets 1."""
    real = draft.twin.real
    curve = draft.twin.setup(draft.changes(), draft.policy).world.clicks.click_chances(
        np.ones(draft.twin.size.slate)
    )
    return curve if "positions" in real else curve.mean(keepdims=True) ** ("clicks" in real)


def tastes_alone(tastes: Tastes) -> Fit:
    counts = {"users.count": tastes.pairs.shape[0], "items.count": tastes.pairs.shape[1]}
    left = {"visits": "the log has no times"}
    return Fit(tastes.settings() | counts, tastes.files(), None, {}, None, left, [], [])


def fit_tables(draft: Draft, tastes: Tastes) -> Fit:
    rates = draft.changes()
    files, learned = tastes.files(rates.get("users.activity_spread")), tastes.settings()
    fixed = rates | learned
    if "enjoyment.enabled" in fixed:  # The items' bait is part of their learned quality.
        fixed["bait.spread"] = 0.0
    is_biased = draft.policy.personalises and "co_clicks" in draft.twin.real
    knobs = [MATCH] if tastes.factors.axes and is_biased else []
    knobs += [knob for knob in draft.guess.places if knob.moment in DISTURBED]
    own = replace(
        draft,
        twin=draft.twin.with_tables(files),
        fixed=fixed,
        guess=Guess({knob: knob.place(fixed[knob.key]) for knob in knobs}, None),
        ranges={knob: span for knob, span in draft.ranges.items() if knob.key not in learned},
        left={key: reason for key, reason in draft.left.items() if key not in learned},
    ).with_replicates()
    own = own.searched(*own.observe("Searching", SEARCH_AT))
    if MATCH in knobs:  # Its figure is noisy, so it is fixed first. Its last step would throw CTR off.
        own = own.averaged(NEAR_AT, own.guess)
        rest = {knob: place for knob, place in own.guess.places.items() if knob is not MATCH}
        own = replace(own, fixed=own.changes(), guess=Guess(rest, None))
        own = replace(own, guess=own.answer(*own.observe("Searching", SEARCH_AT)))
    return own.averaged(AVERAGE_AT).checked(files)
