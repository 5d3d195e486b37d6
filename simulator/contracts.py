"""The contract that every component keeps, as a check that a plug-in's own tests can call."""

import pickle
from typing import Any

import numpy as np

from simulator.core.arrays import EMPTY
from simulator.core.registry import Component
from simulator.engine.simulation import Simulation, run_job
from simulator.recommender.stages.roles import Stage
from simulator.scenario.job import Job
from simulator.scenario.load import load_scenario
from simulator.world.behaviour.click_models import ClickModel

PATHS = {
    "click model": "world.clicks",
    "channel": "system.recall.channels.tried",
    "merge": "system.recall.merge",
    "pre-ranker": "system.prerank",
    "ranker": "system.rank",
    "objective": "system.objective",
    "re-ranker": "system.rerank",
    "explorer": "system.explore",
    "placement": "system.placement.tried",
}
"""Where a scenario puts a component of each role."""

_DAYS = 4
_WORLDS: dict[str, dict[str, Any]] = {
    "an ordinary world": {"world.users.count": 40, "world.items.count": 300, "world.turnover.life_days": 5},
    "a catalogue smaller than the slate": {"world.users.count": 5, "world.items.count": 3},
    "a world with next to no clicks": {
        "world.users.count": 3,
        "world.items.count": 30,
        "world.attraction.base": -15,
    },
}


def check_component(component: type[Component], **settings: Any) -> None:
    """Runs it in some small, awkward worlds. Raises AssertionError with the first thing that is wrong."""
    built = component.model_validate(settings)
    undocumented = [name for name, field in component.model_fields.items() if not field.description]
    _require(
        bool(component.__doc__) and not undocumented,
        "it needs a docstring, and a description of each setting",
    )
    chosen: dict[str, Any] = {"measure": [component.name]}
    if component.role in PATHS:
        chosen = {PATHS[component.role]: {"use": component.name, **settings}}
    chosen |= {f"world.{name}.enabled": True for name in (built.needs() if isinstance(built, Stage) else ())}
    for name, world in _WORLDS.items():
        job = load_scenario(
            {
                "title": name,
                "days": _DAYS,
                "world.ticks_per_day": 1,
                "world.visits.max_per_day": 1,
                **world,
                **chosen,
            }
        ).job("base", 0)
        try:
            _check_run(job)
        except Exception as error:
            raise AssertionError(f"{component.role} '{component.name}', in {name}: {error}") from error
    if isinstance(built, ClickModel):
        _check_click_model(built)


def _check_run(job: Job) -> None:
    simulation = Simulation(job)
    simulation.run(0, _DAYS // 2)
    simulation = pickle.loads(pickle.dumps(simulation))
    for current in simulation.rounds(_DAYS // 2, _DAYS):
        served = current.system.serve(current.requests).served
        for slate in served.slates:
            shown = slate[slate != EMPTY]
            _require(len(set(shown)) == len(shown), "a slate repeats an item")
            _require(simulation.world.population.catalogue.live[shown].all(), "a slate holds a retired item")
    _require(
        np.array_equal(simulation.tables().metrics["value"], run_job(job).metrics["value"], equal_nan=True),
        "two runs differ; keep what it learns in its state, and take random numbers from `batch.keys`",
    )


def _check_click_model(model: ClickModel) -> None:
    random = np.random.default_rng(0)
    slates = random.random((200, 6))
    if model.best_first:
        best = model.click_chances(np.sort(slates)[:, ::-1]).sum(axis=1)
        _require(
            (model.click_chances(slates).sum(axis=1) <= best + 1e-9).all(), "`best_first` is not true of it"
        )
    repeated = np.repeat(slates[:1], 40_000, axis=0)
    clicks = model.clicks(repeated, lambda purpose: random.random(repeated.shape)).mean(axis=0)
    _require(
        np.allclose(clicks, model.click_chances(slates[:1])[0], atol=0.015),
        "`clicks` and `click_chances` disagree",
    )


def _require(condition: bool | np.bool_, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)
