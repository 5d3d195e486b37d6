"""A recommender's learners: those that serve, those in the shadow, and those that an incident displaced."""

from copy import deepcopy

from simulator.recommender.serving.view import View
from simulator.recommender.settings import SystemSettings
from simulator.recommender.training.learner import Course, Learner
from simulator.recommender.training.shadows import Upcoming, brought_in

SERVING, PARKED = "serving", "parked"
"""Keys of courses. The others are shadows'."""


class Courses:
    def __init__(self, planned: SystemSettings) -> None:
        self.by_key = {SERVING: Course({}), PARKED: Course({})}
        self._planned = planned
        self._regulars: set[str] = set()
        """The paths whose serving learner is the planned one, and no stand-in."""

    def __getitem__(self, key: str) -> Course:
        return self.by_key[key]

    def learners(self) -> list[Learner]:
        return [learner for course in self.by_key.values() for learner in course.learners.values()]

    def deploy(
        self, planned: SystemSettings, serving: SystemSettings, upcoming: Upcoming, view: View
    ) -> None:
        """A new stage takes over from its shadow. Shadows that `upcoming` does not name are dropped.

        `serving` is what an incident has made of `planned`. A learner that it displaces goes on learning.
        """
        at_work = self[SERVING].learners
        before = {path: at_work[path] for path in self._regulars} | self[PARKED].learners
        regulars = self._take_over(before, self._planned, planned, view)
        stand_ins = {path: each for path, each in at_work.items() if path not in self._regulars}
        at_work = {}
        for path, stage in serving.stages().items():
            for learner in (regulars.get(path), stand_ins.get(path)):
                if learner and path not in at_work and learner.stage.carries_over_to(stage):
                    at_work[path] = learner
        at_work = self._take_over(at_work, planned, serving, view, keep=True)
        self._planned, self._regulars = (
            planned,
            {path for path in at_work if at_work[path] is regulars.get(path)},
        )
        self[SERVING].learners = at_work
        self[PARKED].learners = {path: each for path, each in regulars.items() if path not in self._regulars}

        shadows = {
            key: self.by_key.get(key)
            or Course({path: Learner.start(stage, view) for path, stage in plan.stages.items()})
            for key, plan in upcoming.shadows.items()
        }
        self.by_key = {SERVING: self[SERVING], PARKED: self[PARKED], **shadows}

    def _take_over(
        self,
        before: dict[str, Learner],
        old: SystemSettings,
        new: SystemSettings,
        view: View,
        keep: bool = False,
    ) -> dict[str, Learner]:
        """With `keep`, no shadow replaces a learner."""
        plans, learners = brought_in(old, new), {}
        for path, stage in new.stages().items():
            carried = path in before and before[path].stage.carries_over_to(stage)
            if path in plans and plans[path].key in self.by_key and not (keep and carried):
                learners[path] = deepcopy(self[plans[path].key].learners[path])
            else:
                learners[path] = before[path] if carried else Learner.start(stage, view)
            learners[path].stage = stage
        return learners
