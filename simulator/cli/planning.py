"""Loads a scenario, and says what running it will take."""

from collections.abc import Sequence
from pathlib import Path

from simulator.analysis.numbers import counted
from simulator.cli.terminal import say
from simulator.experiment.plan import Plan, plan_study
from simulator.scenario.load import Scenario, load_scenario


def prepare(
    source: str, overrides: Sequence[str], world: Path | None, quick: bool, workers: int | None
) -> tuple[Scenario, Plan]:
    scenario = load_scenario(source, overrides, world, quick)
    plan = plan_study(scenario, workers)
    study = scenario.study
    worlds = [timeline[0].world for timeline in scenario.timelines.values()]
    users = _span([world.users.count for world in worlds], "user")
    items = _span([world.items.count for world in worlds], "item")

    say(study.title, "bold")
    universes = counted(len(scenario.timelines), "universe" if study.sweep else "arm")
    warmup = f" after a warm-up of {study.warmup.days:,}" if study.warmup.days else ""
    say(
        f"{universes} × {counted(study.replicates, 'replicate')} × "
        f"{counted(study.days, 'day')}{warmup}; {users}, {items}; {counted(len(study.claims), 'claim')}."
    )
    if quick:
        say(
            f"Quick run: {counted(study.replicates, 'replicate')} at scale {study.scale:.3g}. "
            "It tries the scenario out; its verdicts may differ at full size.",
            "yellow",
        )
    for arm, twin in plan.twins.items():
        if arm != twin:
            say(f"Arm {arm} is identical to {twin}, so they share one simulation.")
    say(
        f"Estimated time {_duration(plan.seconds)} on {counted(plan.workers, 'core')}, "
        f"and memory {plan.bytes / 1e9:.1f} GB."
    )
    return scenario, plan


def _span(counts: list[int], noun: str) -> str:
    smallest = f"{min(counts):,} to " if min(counts) < max(counts) else ""
    return smallest + counted(max(counts), noun)


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
