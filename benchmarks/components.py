"""Microseconds a request of every component, inside a running funnel, in a small world and a large one."""

import cProfile
import inspect
import json
import os
import pstats
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks.throughput import SCENARIO
from simulator.contracts import PATHS
from simulator.core.registry import COMPONENTS, Component
from simulator.engine.simulation import Simulation
from simulator.recommender.stages.roles import Stage
from simulator.scenario.load import load_scenario

WORLDS = ((2000, 1000), (5000, 20_000))
"""Users and items."""

ENTRIES = (
    *("prepare", "train", "recall", "merge", "score", "predict", "value", "rerank"),
    *("bonus", "begin_day", "apply", "click_chances", "clicks"),
)
"""The methods through which a component is called."""


def variants(component: type[Component]) -> Iterator[dict[str, Any]]:
    """The defaults, then each other choice of algorithm."""
    yield {}
    for name, field in component.model_fields.items():
        if get_origin(field.annotation) is Literal:
            yield from ({name: choice} for choice in get_args(field.annotation) if choice != field.default)


def _needs(component: type[Component], given: dict[str, Any]) -> set[str]:
    built = component.model_validate(given)
    return built.needs() if isinstance(built, Stage) else set()


def microseconds(
    role: str, component: type[Component], settings: dict[str, Any], users: int, items: int
) -> float:
    given = {"use": component.name, **settings, **({"quota": 100} if role == "channel" else {})}
    changes = [
        f"world.users.count={users}",
        f"world.items.count={items}",
        f"{PATHS[role]}={json.dumps(given)}",
    ]
    changes += [f"world.{mechanism}.enabled=true" for mechanism in _needs(component, given)]
    if role == "channel":  # Another instance of the class would be timed with it.
        others = ("two_tower", "i2i", "hot")
        changes += [f"system.recall.channels.{name}=null" for name in others]
    [job] = load_scenario(SCENARIO, [*changes, "days=4"]).jobs.values()
    simulation, profile = Simulation(job), cProfile.Profile(builtins=False)
    simulation.run(0, 2)
    profile.runcall(simulation.run, 2, 4)

    methods = [
        inspect.unwrap(getattr(component, name)).__code__ for name in ENTRIES if hasattr(component, name)
    ]
    own = {(code.co_filename, code.co_firstlineno, code.co_name) for code in methods}
    stats: dict[Any, Any] = vars(pstats.Stats(profile))["stats"]
    seconds = sum(
        times[3]
        for method in own & stats.keys()
        for caller, times in stats[method][4].items()
        if caller not in own
    )
    metrics = simulation.tables().metrics
    return float(
        1e6 * seconds / metrics["value"][(metrics["metric"] == "requests") & (metrics["day"] >= 2)].sum()
    )


def main() -> None:
    print(f"| Role | Component | {' | '.join(f'{items:,} items' for _, items in WORLDS)} |")
    print("| --- | --- |" + " ---: |" * len(WORLDS))
    for role in sorted(COMPONENTS, key=list(PATHS).index):
        for name, component in sorted(COMPONENTS[role].items()):
            for settings in variants(component):
                label = ", ".join([f"`{name}`", *(f"`{key}: {value}`" for key, value in settings.items())])
                times = (f"{microseconds(role, component, settings, *world):.2f}" for world in WORLDS)
                print(f"| {role} | {label} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
