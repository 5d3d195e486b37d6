"""Runs a candidate world under a logging policy, and reads its log as the real one was read."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.calibration.database import Database
from simulator.calibration.moments import Moments, measure
from simulator.calibration.policies import Policy
from simulator.calibration.sizing import Size
from simulator.core.draws import Draws
from simulator.core.errors import InputError
from simulator.engine.simulation import run_job
from simulator.scenario.arms import as_setup
from simulator.scenario.job import Job, Setup, Warmup
from simulator.scenario.merging import expand
from simulator.world.schema import WorldSettings
from simulator.world.world import World

SEED = 0xCA11B8A7E
"""No scenario is likely to have it, so a fit never meets the very world that wrote a simulated log."""
CANDIDATES, GLANCE = 60, 2000

Changes = dict[str, Any]
"""World settings by dotted key."""


@dataclass(frozen=True)
class Twin:
    database: Database
    roles: frozenset[str]
    real: Moments
    size: Size

    def setup(self, changes: Changes, policy: Policy) -> Setup:
        system = policy.system.model_dump(mode="json") | {"slate_size": self.size.slate}
        try:
            return as_setup({"world": expand(changes), "system": system})
        except InputError as error:
            raise InputError(
                f"{policy.name} cannot serve this log's slates and categories: {error}"
            ) from None

    def observe(self, changes: Changes, policy: Policy, replicate: int) -> Moments:
        setup, size = self.setup(changes, policy), self.size
        warmup = Warmup(size.warmup, setup) if size.warmup and policy.learns else None
        job = Job((), {0: setup}, size.days, SEED, replicate, False, {}, warmup, ("impressions",))
        tables = run_job(job)
        log = tables.logs["impressions"]
        if "position" in self.roles:
            # Where the real log shows deep positions less often, so does this one.
            reach = self.real.curves["shown"] / self.real.curves["shown"].max()
            depth = Draws(SEED, replicate).uniform("depth", log["request_id"].astype(np.int64))
            kept = depth < reach[log["position"] - 1]
            if (filled := len(np.unique(log["position"][kept]))) < size.slate:
                raise InputError(
                    f"{policy.name} fills only {filled} of the log's {size.slate} positions in this world"
                )
        elif "click" in self.roles:
            kept = np.ones(len(log["click"]), bool)
        elif not (kept := log["click"].astype(bool)).any():
            raise InputError("the log is too sparse: a world of its size has no interactions")
        # Categories that were of no use in the real log must not help to read this one.
        roles = self.roles - {"propensity"} - (set() if "categories" in self.real else {"category"})
        columns = {role: log[role][kept].astype(bool if role == "click" else np.int64) for role in roles}
        self.database.connection.register("simulated", pa.table(columns))
        moments = measure(self.database, "simulated", roles)
        active = tables.metrics["value"][tables.metrics["metric"] == "active_users"][-1]
        days = size.days + (warmup.days if warmup else 0)
        moments.figures["daily_loss"] = -math.log((active + 1) / (setup.world.users.count + 1)) / days
        return moments


def replicates_by_appeal(world: WorldSettings, seed: int = SEED) -> list[int]:
    """From the world whose random slates get the fewest clicks to that whose get the most.

    That is quick to find and foretells most of how CTR differs between replicates, so a few that are spread
    along the list stand for all.
    """
    users, items = (
        part.model_copy(update={"count": min(part.count, GLANCE)}) for part in (world.users, world.items)
    )
    small = world.model_copy(update={"users": users, "items": items})

    def par(replicate: int) -> float:
        drawn = World(small, Draws(seed, replicate), Draws(seed, replicate), {})
        drawn.begin_day(0)
        return drawn.par

    return sorted(range(CANDIDATES), key=par)
