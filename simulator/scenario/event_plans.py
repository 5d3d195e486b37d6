"""An arm's tests and incidents, and every system that they can lead to, checked before anything runs."""

import math
from itertools import combinations
from typing import NamedTuple, TypeVar

from simulator.core.batches import MAX_SOURCES
from simulator.core.errors import InputError
from simulator.core.settings import Settings
from simulator.recommender.settings import SystemSettings
from simulator.scenario.arms import (
    Change,
    Timeline,
    apply_changes,
    inherited,
    system_change,
    timeline_entries,
)
from simulator.scenario.events import (
    ROLLOUT,
    Events,
    Incident,
    IncidentSettings,
    Names,
    Test,
    TestSettings,
)
from simulator.scenario.job import Setup
from simulator.scenario.keys import KeyPath, Tree, error_at, leaves, trace
from simulator.scenario.merging import merge
from simulator.scenario.rollouts import Rollout, check_rules
from simulator.scenario.validation import validate

MAX_TESTS, MAX_INCIDENTS = 6, 10
Entry = TypeVar("Entry", bound=Settings)


class EventPlan(NamedTuple):
    tests: dict[str, tuple[Test, Change]]
    incidents: dict[str, tuple[IncidentSettings, Change]]
    days: int
    """Of the run."""

    def size(self, timeline_days: int) -> int:
        """At most, the systems that must be checked."""
        return int(2 ** len(self.tests)) * (timeline_days + 3 * len(self.incidents))

    def over(self, timeline: Timeline) -> Timeline:
        ticks_per_day = timeline[0].world.ticks_per_day
        incidents = [each for name in self.incidents if (each := self._in_ticks(name, ticks_per_day))]
        edges = [test.day for test, _ in self.tests.values()]
        for each in incidents:
            edges += [each.first_tick // ticks_per_day, math.ceil(each.end_tick / ticks_per_day)]
        days = sorted(day for day in {*timeline, *edges} if day < self.days)
        planned = {}
        for day, end in zip(days, [*days[1:], self.days], strict=True):
            setup = timeline[max(since for since in timeline if since <= day)]
            first, last = day * ticks_per_day, end * ticks_per_day
            events = Events(
                tests=tuple(test for test, _ in self.tests.values() if test.day <= day),
                incidents=tuple(
                    each for each in incidents if each.first_tick < last and first < each.end_tick
                ),
            )
            moments = {
                first,
                *(tick for each in events.incidents for tick in (each.first_tick, each.end_tick)),
            }
            struck = dict.fromkeys(
                [(), *(events.striking(tick) for tick in sorted(moments) if first <= tick < last)]
            )
            systems = self._systems(setup, events.tests, [*struck])
            planned[day] = setup.model_copy(update={"events": events.model_copy(update={"systems": systems})})
            self._check(planned[day])
        return planned

    def _in_ticks(self, name: str, ticks_per_day: int) -> Incident | None:
        """None if it has no length."""
        settings, (at, _) = self.incidents[name]
        days = settings.days + settings.hours / 24
        first, ticks = round(settings.start * ticks_per_day), round(days * ticks_per_day)
        if abs(first - settings.start * ticks_per_day) + abs(ticks - days * ticks_per_day) > 0.02:
            message = f"must start and end with a tick, of which a day has {ticks_per_day}"
            raise error_at(at[:-1], f"{message}; raise `world.ticks_per_day`")
        return Incident(name=name, first_tick=first, end_tick=first + ticks) if ticks else None

    def _systems(
        self, setup: Setup, tests: tuple[Test, ...], struck: list[Names]
    ) -> dict[tuple[Names, Names], SystemSettings]:
        planned: dict[Names, Setup] = {(): setup.model_copy(update={"rollout": None})}
        if setup.rollout and setup.rollout.system:
            planned[ROLLOUT,] = planned[()].model_copy(update={"system": setup.rollout.system})
        for count in range(1, len(tests) + 1):
            for names in combinations([test.name for test in tests], count):
                planned[names] = _changed(planned[()], [self.tests[name][1] for name in names], names[:-1])
        systems = {(names, struck[0]): each.system for names, each in planned.items() if names and tests}
        for incidents in struck[1:]:
            changes = [self.incidents[name][1] for name in incidents]
            systems |= {
                (names, incidents): _changed(each, changes, names).system for names, each in planned.items()
            }
        return systems

    def _check(self, setup: Setup) -> None:
        if len(setup.sources()) > MAX_SOURCES:
            at = [change[0] for _, change in (*self.tests.values(), *self.incidents.values())][-1]
            raise error_at(at, f"the arm's systems may have {MAX_SOURCES} channels and placements in all")
        for test in setup.events.tests:
            check_rules(
                test.settings.ship_if + test.settings.guardrails, setup, self.tests[test.name][1][0][:-1]
            )


def events_of(arms: Tree, name: str, days: int, rollout: Rollout | None) -> EventPlan | None:
    tests, incidents = _tests_of(arms, name, days), {}
    if tests and rollout:
        raise error_at(rollout.at, "an arm can have a `rollout` or `tests`, but not both")
    data, at = inherited(arms, name, "incidents")
    for key, settings, change in _entries(IncidentSettings, data or {}, at, MAX_INCIDENTS):
        if settings.start >= days:
            raise error_at(change[0][:-1], f"starts outside the run, whose days are 0 to {days - 1}")
        if not {"days", "hours"} & settings.model_fields_set:
            raise error_at(change[0][:-1], "needs its length, in `days` or `hours`")
        if "change" not in settings.model_fields_set:
            raise error_at(change[0][:-1], "needs `change`, which says what goes wrong")
        incidents[key] = settings, change
    return EventPlan(tests, incidents, days) if tests or incidents else None


def _tests_of(arms: Tree, name: str, days: int) -> dict[str, tuple[Test, Change]]:
    tests: dict[str, tuple[Test, Change]] = {}
    free_from = 0
    for day, entries in timeline_entries(arms, name).items():
        data: Tree = {}
        for where, entry in entries:
            _refuse_overlap(entry, where, tests)
            if "tests" in entry:
                at = (*where, *trace(entry, ("tests",)))
                if not isinstance(entry["tests"], dict | None):
                    raise error_at(at, "needs tests by name, like `wider: {change: {system.slate_size: 20}}`")
                data = {} if entry["tests"] is None else merge(data, entry["tests"], at)
        for key, settings, change in _entries(TestSettings, data, at, MAX_TESTS - len(tests)) if data else ():
            if key in tests:
                raise error_at(change[0][:-1], f"day {tests[key][0].day} has a test of this name too")
            free_from = max(free_from, day) + settings.days
            held = f" with its holdback of {settings.holdback.days} days" if settings.holdback else ""
            if (last := free_from + (settings.holdback.days if settings.holdback else 0)) >= days:
                raise error_at(
                    change[0][:-1],
                    f"may be decided on day {last}{held}, but the run's days are 0 to {days - 1}",
                )
            tests[key] = Test(name=key, day=day, settings=settings), change
    return tests


def _entries(kind: type[Entry], data: Tree, at: KeyPath, most: int) -> list[tuple[str, Entry, Change]]:
    entries: list[tuple[str, Entry, Change]] = []
    for key, entry in data.items():
        if entry is None:
            continue
        if not isinstance(entry, dict) or not key.strip() or (key == "change" and "system" in entry):
            raise error_at(
                (*at, key), "each needs a name with its settings under it, like `mine: {change: …}`"
            )
        if len(entries) == most:
            raise error_at((*at, key), f"an arm can have {MAX_TESTS} tests and {MAX_INCIDENTS} incidents")
        settings = validate(kind, entry, (*at, key), raw=("change",))
        where, change = system_change(
            entry, (*at, key), "only `system` can change here; a timeline changes the world"
        )
        entries.append((str(key), settings, (where if "change" in entry else (*where, "change"), change)))
    return entries


def _refuse_overlap(entry: Tree, at: KeyPath, tests: dict[str, tuple[Test, Change]]) -> None:
    """A shipped change is merged over the timeline, so it would hide a later entry."""
    for path, _ in leaves({"system": entry["system"]} if "system" in entry else {}):
        for name, (_, (_, change)) in tests.items():
            if any(path[: len(own)] == own[: len(path)] for own, _ in leaves(change)):
                raise error_at((*at, *path), f"the earlier test '{name}' sets this too, and may have shipped")


def _changed(setup: Setup, changes: list[Change], shipped: Names) -> Setup:
    try:
        return apply_changes(setup, changes)
    except InputError as error:
        beside = " and ".join(f"'{name}'" if name else "the rollout" for name in shipped)
        raise InputError(
            f"{error} (together with the change of {beside})" if shipped else str(error)
        ) from None
