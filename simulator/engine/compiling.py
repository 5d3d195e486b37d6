"""Compiles in the parent what the workers will need, so that each finds it in the cache."""

from collections.abc import Iterable
from dataclasses import replace

from simulator.engine.simulation import run_job
from simulator.recommender.settings import TrainingSettings
from simulator.scenario.job import Job, Setup
from simulator.world.settings import ItemSettings, UserSettings


def compile_kernels(jobs: Iterable[Job]) -> None:
    """Runs a miniature of each setup that uses a component not yet seen."""
    seen: set[object] = set()
    for job in jobs:
        for setup in [*job.timeline.values(), *([job.warmup.setup] if job.warmup else [])]:
            system = setup.system
            kinds = {type(setup.world.clicks), type(system.recall.merge), type(system.explore)}
            used = {*kinds, *((type(stage), stage.enabled) for stage in system.stages().values())}
            if not used <= seen:
                seen |= used
                run_job(replace(job, timeline={0: _miniature(setup)}, days=2, warmup=None))


def _miniature(setup: Setup) -> Setup:
    tiny = {"users": UserSettings(count=20), "items": ItemSettings(count=200), "ticks_per_day": 1}
    return Setup(
        world=setup.world.model_copy(update=tiny),
        system=setup.system.model_copy(update={"training": TrainingSettings()}),
    )
