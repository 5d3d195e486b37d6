"""Checks that what a claim names will exist in the run."""

from collections.abc import Iterator

from simulator.core.errors import unknown_name
from simulator.metrics.definitions import CHANNEL_METRICS, METRICS, describe
from simulator.scenario.arms import Timeline
from simulator.scenario.keys import KeyPath, Tree, error_at, trace
from simulator.scenario.study import Claim, Study


def check_claims(study: Study, timelines: dict[str, Timeline], data: Tree) -> None:
    """`data` is the scenario as written, for its line numbers."""
    for index, claim in enumerate(study.claims):
        for path, message in _faults(claim, study, timelines):
            raise error_at(trace(data, ("claims", index, *path)), message)


def channels_of(timeline: Timeline) -> list[str]:
    """Every channel that the arm has at any time."""
    return list(dict.fromkeys(name for setup in timeline.values() for name in setup.system.recall.channels))


def metrics_of(timeline: Timeline) -> list[str]:
    return [*METRICS, *(f"{family}.{name}" for family in CHANNEL_METRICS for name in channels_of(timeline))]


def _faults(claim: Claim, study: Study, timelines: dict[str, Timeline]) -> Iterator[tuple[KeyPath, str]]:
    """Only the first is used, so each check may rely on those before it."""
    versus = study.baseline if claim.versus is None else claim.versus
    arms: dict[KeyPath, str] = {("arm",): claim.arm, ("versus",): versus}
    if claim.minus:
        arms |= {("minus", "arm"): claim.minus.arm, ("minus", "versus"): claim.minus.versus}
    for path, arm in arms.items():
        if arm not in timelines:
            yield path, unknown_name("arm", arm, timelines)
    if claim.arm == versus:
        yield ("arm",), f"compares '{versus}' with itself; name another arm in `versus` (default: the first)"
    if claim.minus and claim.minus.arm == claim.minus.versus:
        yield ("minus",), f"compares '{claim.minus.arm}' with itself"

    lacking = [arm for arm in arms.values() if claim.metric not in metrics_of(timelines[arm])]
    if len(lacking) == len(arms):
        yield ("metric",), unknown_name("metric", claim.metric, metrics_of(timelines[claim.arm]))
    if lacking:
        yield ("metric",), f"arm '{lacking[0]}' never has the channel '{claim.metric.partition('.')[2]}'"

    if claim.segment != "all":
        if claim.segment not in study.segments:
            yield ("segment",), unknown_name("segment", claim.segment, ["all", *study.segments])
        other = {"users": "items", "items": "users"}.get(describe(claim.metric).scope)
        if other and getattr(study.segments[claim.segment], other) is not None:
            yield (
                ("segment",),
                f"{claim.metric} cannot be split by {other}, and '{claim.segment}' picks {other}",
            )

    if claim.days and claim.days[1] > study.days:
        yield ("days",), f"ends at {claim.days[1]}, after the run's {study.days} days"
