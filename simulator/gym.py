"""A Gymnasium environment, in which an agent makes each slate from the funnel's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Ints, ints
from simulator.core.batches import VISITS_AT_ONCE
from simulator.core.errors import InputError, unknown_name
from simulator.engine.simulation import Round, Simulation, warm_up
from simulator.recommender.features.basic import FEATURES
from simulator.scenario.job import Job
from simulator.scenario.load import load_scenario

Observation = dict[str, NDArray[Any]]
_LARGEST = float(np.finfo(np.float32).max)


class _Request(NamedTuple):
    """A row of a round. The agent is given only copies of its arrays."""

    round: Round
    row: int
    slots: Ints
    observation: Observation


class FunnelEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """A step is one request, and its reward is the clicks. An episode is the scenario's days.

    The action scores each candidate, and the slate is the highest first. The funnel goes on learning from it.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": []}  # type: ignore[misc]

    def __init__(
        self,
        scenario: str | Path | dict[str, Any] | None = None,
        overrides: Sequence[str] = (),
        arm: str | None = None,
        candidates: int = 50,
        visits_at_once: int = VISITS_AT_ONCE,
        render_mode: str | None = None,
    ) -> None:
        """With `visits_at_once=1` a visit's pages are consecutive steps, which is slower.

        `render_mode` is ignored, not refused: Stable-Baselines3 asks every environment for pictures.
        """
        loaded = load_scenario({"title": "An agent's world"} if scenario is None else scenario, overrides)
        arm = loaded.grid.baseline if arm is None else arm
        if arm not in loaded.timelines:
            raise InputError(unknown_name("arm", arm, loaded.timelines))
        if min(candidates, visits_at_once) < 1:
            raise InputError("`candidates` and `visits_at_once` must be 1 or more")
        self._job, self._candidates, self._visits_at_once = loaded.job(arm, 0), candidates, visits_at_once
        for setup in self._job.timeline.values():
            if (
                setup.rollout
                or setup.events.tests
                or any(placement.enabled for placement in setup.system.placement.values())
            ):
                raise InputError(
                    f"the agent makes every slate, so '{arm}' can have no placement, rollout or test"
                )
        # Vector environments stack `info`, so its arrays keep one length.
        largest_slate = max(setup.system.slate_size for setup in self._job.timeline.values())
        self._positions = min(largest_slate, candidates)

        def numbers(*shape: int) -> spaces.Box:
            return spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)

        def whole(*shape: int, low: int = 0) -> spaces.Box:
            return spaces.Box(low, 2**62, shape, np.int64)

        self.action_space = spaces.Box(-1, 1, (candidates,), np.float32)
        self.observation_space: Any = spaces.Dict(
            user=whole(1),
            day=whole(1),
            page=whole(1),
            item_ids=whole(candidates, low=EMPTY),
            scores=numbers(candidates),
            features=numbers(candidates, len(FEATURES)),
            content=numbers(candidates, self._job.timeline[0].world.dimensions),
        )
        self._episode: Job | None = None
        self._steps: Iterator[_Request] = iter(())
        self._pending: _Request | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Episodes are replicates. A seed starts them afresh, and the scenario's holds until one is given."""
        if seed is None and self._episode:
            self._episode = replace(self._episode, replicate=self._episode.replicate + 1)
        else:
            seed = self._job.seed if seed is None else seed
            super().reset(seed=seed)
            self._episode = self._first_episode(seed)
        self.simulation: Simulation = warm_up(self._episode)
        """It holds the hidden truth, so it is for judging an agent, not for the agent."""
        self.simulation.visits_at_once = self._visits_at_once
        self._steps = self._requests()
        self._pending = next(self._steps, None)
        if self._pending is None:
            raise InputError("nobody visits in this episode; give it more users or days")
        return _copied(self._pending.observation), {}

    def step(self, action: NDArray[np.float32]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._pending is None:
            raise gymnasium.error.ResetNeeded("there is no request to answer; call reset()")
        scores = np.asarray(action, np.float64)
        if scores.shape != (self._candidates,) or np.isnan(scores).any():
            raise InputError(f"an action is {self._candidates} scores, one for each candidate, and none NaN")
        current, row, slots, observation = self._pending
        assert current.chosen is not None
        picks = np.argsort(-scores[: len(slots)], kind="stable")[: current.chosen.shape[1]]
        current.chosen[row, : len(picks)] = slots[picks]
        request = current.requests.rows(ints(1, fill=row))
        slate = np.full(self._positions, EMPTY, np.int64)
        clicks, shown = np.zeros(self._positions, np.bool_), len(picks)
        slate[:shown] = observation["item_ids"][picks]
        clicks[:shown] = self.simulation.world.clicks_on(request, current.chosen[row : row + 1])[0, :shown]

        self._pending = next(self._steps, None)
        following = _copied(self._pending.observation if self._pending else observation)
        info = {"slate": slate, "clicks": clicks}
        return following, float(clicks.sum()), False, self._pending is None, info

    def render(self) -> None:
        """There is nothing to draw."""

    def _first_episode(self, seed: int) -> Job:
        if self._job.same_world and seed != self._job.seed:
            # Libraries seed each copy differently, and all must meet the scenario's users and items.
            return replace(self._job, replicate=int(self.np_random.integers(2**62)))
        return replace(self._job, seed=seed)

    def _requests(self) -> Iterator[_Request]:
        """The funnel ranks a round at once, and the engine goes on once the agent has answered all of it."""
        for current in self.simulation.rounds(0, self._job.days):
            system, requests = current.system, current.requests
            ranking, view, rows = system.rank(requests), system.view(requests.tick), len(requests.users)
            current.chosen = ints(rows, system.settings.slate_size, fill=EMPTY)
            columns = np.s_[:, : self._candidates]
            slots = ranking.ranked.items[columns]
            found = {
                "item_ids": view.catalogue.id[slots],
                "scores": ranking.ranked.scores[columns].clip(-_LARGEST, _LARGEST),
                "features": ranking.features[
                    np.arange(rows)[:, None], ranking.origins[columns], : len(FEATURES)
                ],
                "content": view.catalogue.content[slots],
            }
            tables = {"user": view.audience.id[requests.users, None]}
            tables |= {
                name: np.full((rows, 1), getattr(requests, name), np.int64) for name in ("day", "page")
            }
            for name, table in found.items():
                tables[name] = np.full(
                    (rows, self._candidates, *table.shape[2:]), EMPTY * (name == "item_ids"), table.dtype
                )
                tables[name][:, : slots.shape[1]][slots != EMPTY] = table[slots != EMPTY]
            for row, count in enumerate((slots != EMPTY).sum(axis=1)):
                observation = {name: table[row] for name, table in tables.items()}
                yield _Request(current, row, slots[row, :count], observation)


def _copied(observation: Observation) -> Observation:
    return {name: array.copy() for name, array in observation.items()}


gymnasium.register("funnelsim/Funnel-v0", f"{__name__}:FunnelEnv")
