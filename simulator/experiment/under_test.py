"""The recall channels that a study puts to the test."""

from simulator.scenario.load import Scenario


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
