"""The components of a study that are not funnelsim's own."""

import sys
from collections.abc import Iterator
from pathlib import Path

from simulator.core.registry import COMPONENTS, Component
from simulator.core.settings import Settings
from simulator.execution.orders import goes_by_value, packed
from simulator.execution.software import digest
from simulator.scenario.job import Job
from simulator.scenario.load import Scenario


def plugin_digests(scenario: Scenario) -> dict[str, str | None]:
    """Of the file that defines each. One from a notebook has none."""
    loaded = {plugin.path: plugin.source for plugin in scenario.plugins}

    def digest_of(kind: type[Component]) -> str | None:
        path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        if path in loaded:
            return digest(loaded[path])
        return digest(Path(path).read_bytes()) if Path(path).is_file() else None

    return {name: digest_of(kind) for name, kind in _in_use(scenario).items()}


def unimportable(job: Job) -> list[type[Component]]:
    """Those of a job that no import would register in a worker."""
    parts = [job.timeline, job.warmup and job.warmup.setup, job.own_metrics]
    return [kind for kind in _outside(parts) if goes_by_value(kind)]


def bound_to_this_process(scenario: Scenario) -> list[str]:
    """Those that can be neither imported nor sent, such as one that uses its notebook's database; and why."""
    bound = []
    for name, kind in _in_use(scenario).items():
        try:
            packed(kind)
        except Exception as error:  # Each object refuses in its own way.
            bound.append(f"{name} ({error})")
    return bound


def _in_use(scenario: Scenario) -> dict[str, type[Component]]:
    own_metrics = scenario.job(next(iter(scenario.timelines)), 0).own_metrics
    used = _outside([scenario.base, scenario.timelines, own_metrics])
    return {f"{kind.role} '{kind.name}'": kind for kind in used}


def _outside(parts: object) -> list[type[Component]]:
    outside = {
        kind
        for by_name in COMPONENTS.values()
        for kind in by_name.values()
        if not kind.__module__.startswith("simulator.")
    }
    return [kind for kind in dict.fromkeys(_kinds(parts)) if kind in outside] if outside else []


def _kinds(part: object) -> Iterator[type[Component]]:
    if isinstance(part, Component):
        yield type(part)
    if isinstance(part, Settings | dict):
        part = list(dict(part).values())
    for each in part if isinstance(part, list | tuple) else ():
        yield from _kinds(each)
