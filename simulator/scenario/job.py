"""A job: one universe and one replicate, as plain settings."""

from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from simulator.core.settings import Settings, refusal
from simulator.metrics.segments import Segment
from simulator.recommender.roles import Source
from simulator.recommender.settings import SystemSettings
from simulator.world.settings import WorldSettings


class Setup(Settings):
    """A world and a system, as they stand at one time."""

    world: WorldSettings
    system: SystemSettings

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        for path, stage in self.system.stages().items():
            if isinstance(stage, Source):
                for topic in stage.where.named_topics():
                    if topic >= self.world.topics.count:
                        last = self.world.topics.count - 1
                        raise refusal(
                            "system", f"{path} names topic {topic}, but topics run from 0 to {last}"
                        )
            for mechanism in sorted(stage.needs()) if stage.enabled else ():
                if not getattr(self.world, mechanism).enabled:
                    raise refusal("system", f"{path} ({stage.use}) needs `world.{mechanism}.enabled: true`")
        return self


@dataclass(frozen=True)
class Warmup:
    days: int
    setup: Setup


@dataclass(frozen=True)
class Job:
    timeline: dict[int, Setup]
    """The whole setup in force from each day on. It starts at day 0."""
    days: int
    seed: int
    replicate: int
    same_world: bool
    segments: dict[str, Segment]
    warmup: Warmup | None = None
    measure: tuple[str, ...] = ()
    """The optional groups of metrics."""
