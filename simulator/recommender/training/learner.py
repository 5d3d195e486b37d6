"""The life cycle of every stage: what it has learned, the snapshots that serve, and the log behind them."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.core.errors import divergence
from simulator.core.tables import Vacancies, reset
from simulator.core.threads import side_by_side
from simulator.recommender.serving.view import View
from simulator.recommender.stages.roles import Stage
from simulator.recommender.training.attribution import Attribution
from simulator.recommender.training.log import Log


@dataclass
class Learner:
    stage: Stage
    learning: Any
    published: Any
    waiting: list[tuple[int, Any]] = field(default_factory=list)
    """Trained snapshots, each with the tick from which it serves."""

    @classmethod
    def start(cls, stage: Stage, view: View) -> "Learner":
        state = reset(stage.blank(view), view.no_vacancies)
        users, items = (np.arange(len(table.id), dtype=np.int32) for table in (view.audience, view.catalogue))
        stage.reset_slots(state, users, items, view)
        return cls(stage, state, state if stage.keeps_live_state else deepcopy(state))

    def train(self, path: str, log: Log, view: View) -> None:
        if self.stage.trains():
            self.stage.train(self.learning, log, view)
            if _diverged(self.learning):
                raise divergence(path, self.stage.use, view.day)

    def release(self, serve_from: int) -> None:
        if self.stage.trains() and not self.stage.keeps_live_state:
            self.waiting.append((serve_from, deepcopy(self.learning)))

    def publish(self, tick: int) -> None:
        # The newest wins even if a shortened delay made it due before an older one.
        due = [place for place, (serve_from, _) in enumerate(self.waiting) if serve_from <= tick]
        if due:
            self.published = self.waiting[due[-1]][1]
            del self.waiting[: due[-1] + 1]

    def begin_day(self, vacancies: Vacancies, view: View) -> None:
        live = self.stage.keeps_live_state
        self.learning = reset(self.learning, vacancies._replace(heirs=None) if live else vacancies)
        self.published = self.learning if live else reset(self.published, vacancies)
        self.waiting = [(serve_from, reset(state, vacancies)) for serve_from, state in self.waiting]
        for state in (
            [self.learning]
            if live
            else [self.learning, self.published, *(state for _, state in self.waiting)]
        ):
            self.stage.reset_slots(state, vacancies.users, vacancies.items, view)
            self.stage.begin_day(state, view)


@dataclass
class Course:
    """Stages that learn from one log."""

    learners: dict[str, Learner]
    """By path."""
    log: Log = field(default_factory=Log)
    attribution: Attribution = field(default_factory=Attribution)


def train_all(learners: dict[str, Learner], log: Log, view: View) -> None:
    """The shipped stages train side by side. A plug-in need not be safe for threads, so it trains alone."""
    own = {path: each for path, each in learners.items() if each.stage.trains()}
    shipped = [
        path for path, each in own.items() if type(each.stage).__module__.startswith("simulator.recommender.")
    ]
    side_by_side(lambda path: own[path].train(path, log, view), shipped)
    for path in (path for path in own if path not in shipped):
        own[path].train(path, log, view)


def _diverged(state: object) -> bool:
    """-inf is a score like any other. A weight cannot get there without its sum of squares reaching +inf."""
    if isinstance(state, np.ndarray):
        return state.dtype.kind == "f" and not state.max(initial=0) < np.inf
    return isinstance(state, tuple) and any(map(_diverged, state))
