"""Shadow training: a stage that is yet to launch learns from the log of the system that serves."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.recommender.features.groups import width_of
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import Stage
from simulator.recommender.training.attribution import Attribution
from simulator.recommender.training.learner import Learner
from simulator.recommender.training.log import Log


class ShadowPlan(NamedTuple):
    stages: dict[str, Stage]
    funnel: SystemSettings | None
    """For a stage that learns from its own funnel's scores. It ranks each request, and shows nothing."""
    trains_while_frozen: bool
    """Whether it learns even while the serving system's training is off."""

    @property
    def key(self) -> str:
        return repr(self)


class Upcoming(NamedTuple):
    """What a recommender must prepare for the launches that lie ahead."""

    shadows: dict[str, ShadowPlan]
    width: int
    """Of the row of features that must be logged."""


NOTHING_UPCOMING = Upcoming({}, 0)


@dataclass
class Shadow:
    plan: ShadowPlan
    learners: dict[str, Learner]
    log: Log = field(default_factory=Log)
    attribution: Attribution = field(default_factory=Attribution)
    """These two are used only with a funnel of its own."""


def upcoming(launches: Iterable[tuple[SystemSettings, SystemSettings]]) -> Upcoming:
    """Each launch is the system before it, and the system after."""
    shadows: dict[str, ShadowPlan] = {}
    width = 0
    for before, after in launches:
        shadows |= {plan.key: plan for plan in brought_in(before, after).values()}
        width = max(width, feature_width(after))
    return Upcoming(shadows, width)


def feature_width(system: SystemSettings) -> int:
    return width_of(name for stage in system.stages().values() for name in stage.reads())


def brought_in(before: SystemSettings, after: SystemSettings) -> dict[str, ShadowPlan]:
    """By path, the stages that a launch would otherwise start untrained."""
    plans, known, learns = {}, before.stages(), after.training.enabled
    for path, stage in after.stages().items() if after.training.shadow else ():
        old = known.get(path)
        carried = old is not None and old.carries_over_to(stage)
        gains_teacher = old is not None and after.teaches(stage) and not before.teaches(old)
        if stage.trains_before_serving() and (gains_teacher or not carried):
            if stage.learns_from_scores() and after.teaches(stage):
                funnel = after.model_copy(update={"placement": {}, "rerank": None})
                plans[path] = ShadowPlan(funnel.stages(), funnel, learns)
            else:
                plans[path] = ShadowPlan({path: stage}, None, learns)
    return plans
