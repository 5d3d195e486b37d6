"""Shadow training: a stage that is yet to launch learns from the log of the system that serves."""

from collections.abc import Iterable
from typing import NamedTuple

from simulator.recommender.features.groups import BASIC, Schema
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import Stage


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
    schema: Schema
    """The features that must be logged."""


NOTHING_UPCOMING = Upcoming({}, BASIC)


def upcoming(launches: Iterable[tuple[SystemSettings, SystemSettings]]) -> Upcoming:
    """Each launch is the system before it, and the system after."""
    shadows: dict[str, ShadowPlan] = {}
    schema = BASIC
    for before, after in launches:
        shadows |= {plan.key: plan for plan in brought_in(before, after).values()}
        schema |= after.feature_schema()
    return Upcoming(shadows, schema)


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
