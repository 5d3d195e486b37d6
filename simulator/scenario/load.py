"""From a file and the changes to it, to validated jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.core.errors import InputError, unknown_name
from simulator.scenario.arms import DEFAULTS, Timeline, as_setup, resolve_states
from simulator.scenario.grid import Cell, Grid
from simulator.scenario.job import Job, Setup, Warmup
from simulator.scenario.keys import KeyPath, Tree, error_at, top_of, trace
from simulator.scenario.merging import expand, merge
from simulator.scenario.reading import read_file, read_override
from simulator.scenario.references import check_references, needed_measures
from simulator.scenario.shipped import find_scenario
from simulator.scenario.study import MIN_REPLICATES_FOR_LUCK, PLAIN_DATA, Study
from simulator.scenario.sweep import build_grid
from simulator.scenario.validation import validate
from simulator.world.settings import FOUNDING

MAX_JOBS = 10_000
QUICK_REPLICATES = 2
QUICK_USERS = 300
QUICK_TICKS = 1
CHANNELS = ("system", "recall", "channels")


@dataclass(frozen=True)
class Scenario:
    name: str
    study: Study
    """With every default of world and system filled in, and counts as they are before `scale`."""
    base: Setup
    cells: list[Cell]
    timelines: dict[str, Timeline]
    """By universe, with counts scaled. With no sweep, the universes are the arms."""

    @property
    def grid(self) -> Grid:
        return Grid(self.study, self.cells)

    def job(self, universe: str, replicate: int) -> Job:
        study, timeline = self.study, self.timelines[universe]
        return Job(
            *(timeline, study.days, study.seed, replicate, study.same_world, study.segments),
            warmup=self._warmup(timeline[0]),
            measure=tuple(study.measure),
        )

    @property
    def jobs(self) -> dict[tuple[str, int], Job]:
        replicates = range(self.study.replicates)
        return {
            (name, replicate): self.job(name, replicate)
            for name in self.timelines
            for replicate in replicates
        }

    def _warmup(self, first: Setup) -> Warmup | None:
        """The base, in a world made as the universe's own: what founds a world cannot change on day 0."""
        if not self.study.warmup.days:
            return None
        world = self.base.world.model_copy(update={key: getattr(first.world, key) for key in FOUNDING})
        return Warmup(self.study.warmup.days, self.base.model_copy(update={"world": world}))


def load_scenario(
    source: str | Path | dict[str, Any],
    overrides: Sequence[str] = (),
    world_file: str | Path | None = None,
    quick: bool = False,
) -> Scenario:
    """Validates every state of every arm. `source` is a file, a shipped scenario's name, or data."""
    path = None if isinstance(source, dict) else find_scenario(source)
    data = _over_defaults(expand(read_file(path) if path else source))
    if world_file:
        data = merge(data, _read_world(Path(world_file)))
    for override in overrides:
        data = merge(data, expand(read_override(override)))

    top = top_of(path or "the scenario")
    study = _as_study(data, top)
    base = as_setup(data, top)
    if quick and base.world.ticks_per_day > QUICK_TICKS:  # In a small world, ticks cost more than users.
        base = as_setup(merge(data, {"world": {"ticks_per_day": QUICK_TICKS}}), top)
    arms = data.get("arms") or study.arms
    states = {arm: resolve_states(base, arms, arm, study.days) for arm in study.arms}
    grid, timelines = build_grid(study, states, data)
    check_references(grid, timelines, data)

    study = study.model_copy(update=base.model_dump(mode="json") | {"measure": needed_measures(study)})
    if quick:
        study = _quicken(study, timelines)
    if (jobs := len(timelines) * study.replicates) > MAX_JOBS:
        message = f"arms × replicates is {jobs:,} jobs, over the limit of {MAX_JOBS:,}"
        raise error_at(trace(data, ("replicates",)), message)
    scaled = {
        arm: {day: _scale(setup, study.scale, data) for day, setup in timeline.items()}
        for arm, timeline in timelines.items()
    }
    return Scenario(path.stem if path else "scenario", study, base, grid.cells, scaled)


def _over_defaults(file: Tree) -> Tree:
    defaults = DEFAULTS
    if trace(file, CHANNELS) == CHANNELS:
        defaults = merge(DEFAULTS, expand({".".join(CHANNELS): None}))
    data = merge(defaults, {key: file[key] for key in file if not (key in DEFAULTS and file[key] is None)})
    if data.get("arms") is None:
        data["arms"] = Study.model_fields["arms"].default
    elif isinstance(data["arms"], dict):
        # A bare `control:` is an arm with no changes. Dropping it would silently move the baseline.
        data["arms"] = {name: {} if arm is None else arm for name, arm in data["arms"].items()}
    return data


def _read_world(path: Path) -> Tree:
    data: Tree = expand(read_file(path))
    if "world" not in data:
        return {"world": data}
    for key in data:
        if key != "world":
            raise error_at((key,), "a --world file holds only the world's settings")
    return data


def _as_study(data: Tree, top: KeyPath) -> Study:
    arms = data.get("arms")
    for name in arms if isinstance(arms, dict) else ():
        if data["arms"][name] is None:
            known = [other for other, arm in data["arms"].items() if arm is not None]
            raise error_at(("arms", name), f"nothing to remove: {unknown_name('arm', name, known)}")
    return validate(Study, data, top, raw=PLAIN_DATA)


def _quicken(study: Study, timelines: dict[str, Timeline]) -> Study:
    largest = max(timeline[0].world.users.count for timeline in timelines.values())
    smaller = {
        "replicates": min(
            study.replicates, MIN_REPLICATES_FOR_LUCK if study.same_world else QUICK_REPLICATES
        ),
        "scale": min(study.scale, QUICK_USERS / largest),
    }
    return study.model_copy(update=smaller)


def _scale(setup: Setup, scale: float, data: Tree) -> Setup:
    if scale == 1:
        return setup
    state = setup.model_dump(mode="json")
    for part in ("users", "items"):
        state["world"][part]["count"] = max(1, round(state["world"][part]["count"] * scale))
    try:
        return as_setup(state)
    except InputError as error:
        raise error_at(trace(data, ("scale",)), f"once scaled, {error}") from None
