"""Compiles in the parent what the workers will need, so that each finds it in the cache."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simulator.core.settings import Settings
from simulator.engine.simulation import run_job
from simulator.recommender.settings import TrainingSettings
from simulator.scenario.job import Job, Setup
from simulator.world.settings import ItemSettings, UserSettings


def compile_kernels(jobs: Iterable[Job]) -> None:
    """Runs a miniature of each setup that makes a choice not yet seen."""
    seen: set[object] = set()
    for job in jobs:
        for setup in [*job.timeline.values(), *([job.warmup.setup] if job.warmup else [])]:
            used = {*_kinds(setup.world), *_kinds(setup.system)}
            if not used <= seen:
                seen |= used
                run_job(replace(job, timeline={0: _miniature(setup)}, days=2, warmup=None))


def _kinds(part: object) -> Iterator[object]:
    """Each component with each of its choices: what can change the kernels that a setup calls."""
    if isinstance(part, dict):
        for each in part.values():
            yield from _kinds(each)
    elif isinstance(part, Settings):
        for name, value in part:
            yield from [(type(part), name, value)] if isinstance(value, str | bool) else _kinds(value)


def _miniature(setup: Setup) -> Setup:
    tiny = {"users": UserSettings(count=20), "items": ItemSettings(count=200), "ticks_per_day": 1}
    return Setup(
        world=setup.world.model_copy(update=tiny),
        system=setup.system.model_copy(update={"training": TrainingSettings()}),
    )
