"""From an arm's changes to the whole setup in force on each day."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from simulator.core.errors import unknown_name
from simulator.recommender.settings import DEFAULT_SYSTEM
from simulator.scenario.job import Setup
from simulator.scenario.keys import KeyPath, Tree, error_at, leaves, trace
from simulator.scenario.merging import ARM_KEYS, merge
from simulator.scenario.study import Study
from simulator.scenario.validation import NEEDS_MAPPING, validate
from simulator.world.schema import FOUNDING

DEFAULTS: Tree = {"world": {"clicks": {"use": "position_based"}}, "system": DEFAULT_SYSTEM}
MAX_TIMELINE_ENTRIES = 50
MISPLACED = {
    "tests": "belongs in an arm's timeline, like `arms.NAME.timeline.10.tests`",
    "incidents": "belongs directly under an arm, like `arms.NAME.incidents`",
}

Timeline = dict[int, Setup]
Change = tuple[KeyPath, Tree]
"""A partial setup, and where in the scenario it lies."""


class State(NamedTuple):
    """An arm from one day on."""

    day: int
    setup: Setup
    own: Tree
    """All that the arm itself has set by then."""
    change: Change
    """The latest."""


def as_setup(data: Tree, at: KeyPath = ()) -> Setup:
    """A world or system that was removed whole goes back to the default one."""
    given = {key: value for key, value in data.items() if key in DEFAULTS and value is not None}
    return validate(Setup, given | {key: DEFAULTS[key] for key in DEFAULTS if key not in given}, at)


def resolve_states(base: Setup, arms: Tree, name: str, days: int) -> list[State]:
    """Arms' own changes apply first, then timelines by day; in both, an arm follows the one it is like."""
    own: list[Change] = []
    dated: dict[int, list[Change]] = defaultdict(list)
    for ancestor in lineage(arms, name):
        at = ("arms", *trace(arms, (ancestor,)))
        arm = arms[ancestor]
        own.append((at, {key: arm[key] for key in arm if key in DEFAULTS}))
    for day, entries in timeline_entries(arms, name).items():
        dated[day] = [(at, {key: entry[key] for key in entry if key in DEFAULTS}) for at, entry in entries]

    dated[0] = own + dated[0]
    states: list[State] = []
    setup, so_far = base, Tree()
    for day, changes in sorted(dated.items()):
        if day >= days:
            raise error_at(changes[-1][0], f"day {day} is outside the run, whose days are 0 to {days - 1}")
        setup = apply_changes(setup, changes)
        for _, change in changes:
            so_far = merge(so_far, change)
        states.append(State(day, setup, so_far, changes[-1]))
    return states


def timeline_entries(arms: Tree, name: str) -> dict[int, list[Change]]:
    """By day, those of the arms that it is like, and then its own."""
    dated: dict[int, list[Change]] = defaultdict(list)
    for ancestor in lineage(arms, name):
        _add_entries(dated, arms[ancestor], ("arms", *trace(arms, (ancestor,))))
    return dict(sorted(dated.items()))


def inherited(arms: Tree, name: str, key: str) -> tuple[Tree | None, KeyPath]:
    """An arm's entry, merged over that of the arm that it is like, and where it was last written."""
    data: Tree | None = None
    at: KeyPath = ()
    for ancestor in lineage(arms, name):
        if key in arms[ancestor]:
            own, at = arms[ancestor][key], ("arms", *trace(arms, (ancestor, key)))
            if not isinstance(own, dict | None):
                raise error_at(at, NEEDS_MAPPING)
            data = own and merge(data or {}, own, at)
    return data, at


def system_change(data: Tree, at: KeyPath, why: str) -> Change:
    """The `change` of a rollout, a test or an incident."""
    change = data.get("change") or {}
    if "world" in change:
        raise error_at((*at, *trace(data, ("change", "world"))), why)
    check_keys(change, ("system",), (*at, "change"))
    return (*at, *trace(data, ("change",))), change


def as_timeline(states: list[State]) -> Timeline:
    """Leaves out the days on which nothing changes."""
    timeline = {0: states[0].setup}
    for before, state in pairwise(states):
        _refuse_refounding(before.setup, state.setup, state.change)
        if state.setup.model_dump_json() != before.setup.model_dump_json():
            timeline[state.day] = state.setup
    return timeline


def lineage(arms: Tree, name: str) -> list[str]:
    """The arm, after the arms that it is like."""
    chain = [name]
    while True:
        arm = arms[chain[0]]
        check_keys(arm, ARM_KEYS, ("arms", *trace(arms, (chain[0],))))
        if arm.get("like") is None:
            return chain
        parent, at = str(arm["like"]), ("arms", *trace(arms, (chain[0], "like")))
        if parent not in arms:
            raise error_at(at, unknown_name("arm", parent, arms))
        if parent in chain:
            raise error_at(
                at, f"arms are like each other in a circle: {' -> '.join([*reversed(chain), parent])}"
            )
        chain.insert(0, parent)


def _add_entries(dated: dict[int, list[Change]], arm: Tree, at: KeyPath) -> None:
    entries = arm.get("timeline", {})
    at = (*at, *trace(arm, ("timeline",)))
    if entries is None:
        dated.clear()
        return
    if not isinstance(entries, dict):
        raise error_at(at, "needs changes by day, like `15: {system.slate_size: 5}`")
    for day, change in entries.items():
        if not re.fullmatch(r"0|[1-9][0-9]{0,8}", day):
            raise error_at((*at, day), "a timeline's keys are whole days, counted from 0")
        if change is None:
            dated.pop(int(day), None)
        else:
            check_keys(change, (*DEFAULTS, "tests"), (*at, day))
            dated[int(day)].append(((*at, day), change))
    if len(dated) > MAX_TIMELINE_ENTRIES:
        raise error_at(at, f"has {len(dated)} entries, over the limit of {MAX_TIMELINE_ENTRIES}")


def check_keys(change: object, allowed: tuple[str, ...], at: KeyPath) -> None:
    if not isinstance(change, dict):
        raise error_at(at, NEEDS_MAPPING)
    for key in change:
        if key in allowed:
            continue
        if key in MISPLACED:
            raise error_at((*at, key), MISPLACED[key])
        if key in Study.model_fields:
            raise error_at((*at, key), "holds for the whole study, and cannot change here")
        raise error_at((*at, key), unknown_name("setting", key, allowed))


def apply_changes(setup: Setup, changes: list[Change]) -> Setup:
    """Only the end state is validated: the states between changes of one day are never in force."""
    state = setup.model_dump(mode="json")
    for at, change in changes:
        if len(where := trace(change, ("world", "scale_from"))) == 2:
            raise error_at((*at, *where), "holds for the whole study, and cannot change here")
        state = DEFAULTS | merge(state, change)
    return as_setup(state, changes[-1][0])


def _refuse_refounding(before: Setup, after: Setup, change: Change) -> None:
    at, patch = change
    old, new = (dict(leaves(setup.world.model_dump(include=set(FOUNDING)))) for setup in (before, after))
    for own, setup in ((old, before), (new, after)):
        own["attraction", "from"] = setup.world.attraction.table
    for path in old:
        if old[path] != new[path]:
            raise error_at(
                (*at, *trace(patch, ("world", *path))),
                f"cannot change after day 0, as the world is made of its tables, {', '.join(FOUNDING)}",
            )
