"""What the manifest tells of a study's arms: their launches, incidents and channels under test."""

from itertools import pairwise
from typing import Any

from simulator.results.run import Incident, Launch
from simulator.scenario.job import incidents_of
from simulator.scenario.keys import leaves
from simulator.scenario.load import Scenario


def find_launches(scenario: Scenario) -> list[Launch]:
    return [
        Launch(
            arm,
            day,
            _changes(before.model_dump(mode="json"), after.model_dump(mode="json")),
            [name for name in after.system.sources() if name not in before.system.sources()],
        )
        for arm, timeline in scenario.timelines.items()
        for (_, before), (day, after) in pairwise(timeline.items())
        if before.model_dump_json() != after.model_dump_json()  # Otherwise only its events differ.
    ]


def find_incidents(scenario: Scenario) -> list[Incident]:
    grid, found = scenario.grid, []
    for universe, timeline in scenario.timelines.items():
        arm = grid.universes[universe].arm
        for each in (
            incidents_of(timeline) if arm in scenario.unharmed else ()
        ):  # A test's own arms have none.
            start, end = (tick / timeline[0].world.ticks_per_day for tick in (each.first_tick, each.end_tick))
            unharmed = grid.counterpart(universe, scenario.unharmed[arm])
            found.append(Incident(universe, each.name, start, end, unharmed))
    return found


def _changes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    return {".".join(path): value for path, value in leaves(_difference(before, after))}


def _difference(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Null for what is gone. A component that is new or swapped is named by its `use` alone."""
    difference: dict[str, Any] = {}
    for key in after | before:
        old, new = before.get(key), after.get(key)
        if isinstance(new, dict):
            old = old or {}
            swapped = isinstance(new.get("use"), str) and new["use"] != old.get("use")
            difference[key] = {"use": new["use"]} if swapped else _difference(old, new)
        elif old != new:
            difference[key] = new
    return difference


def channels_under_test(scenario: Scenario) -> dict[str, dict[str, list[int]]]:
    """By universe, the channels that the baseline does not start with, or has set otherwise.

    Each has the days from when it first serves as such to when it last does.
    """
    usual = next(iter(scenario.timelines.values()))[0].system.recall.channels
    found: dict[str, dict[str, list[int]]] = {}
    for universe, timeline in scenario.timelines.items():
        for day, end in zip(timeline, [*list(timeline)[1:], scenario.study.days], strict=True):
            for name, channel in timeline[day].system.recall.channels.items():
                if channel.enabled and channel != usual.get(name):
                    found.setdefault(universe, {}).setdefault(name, [day, end])[1] = end
    return found
