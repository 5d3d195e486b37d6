"""Where each test and guarded rollout stands, and what was decided. It is plain data."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from simulator.engine.readout import Reading, Readout
from simulator.scenario.events import ROLLOUT
from simulator.scenario.job import Setup

Stage = Literal["test", "holdback", "rollout"]
Outcome = Literal["shipped", "rejected", "stopped", "kept", "rolled back"]
IN_FORCE = ("shipped", "kept")


@dataclass
class Trial:
    """A change that some users have, and that is being read."""

    stage: Stage
    since: int
    """The day."""
    readout: Readout


class Decision(NamedTuple):
    name: str
    stage: Stage
    since: int
    day: int
    outcome: Outcome
    reading: Reading | None
    """The one that decided. A test with no rule has none."""


@dataclass
class Launches:
    trials: dict[str, Trial] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    """Of users who have each change, once its test has begun. A rollout is here once it is rolled back."""
    decisions: list[Decision] = field(default_factory=list)
    overruled: tuple[str, Stage] | None = None
    """The decision that goes the other way, in a run that asks what if."""

    def shares_in(self, setup: Setup) -> dict[str, float]:
        """In the order in which the changes are merged."""
        if setup.rollout:
            return {ROLLOUT: self.shares.get(ROLLOUT, setup.rollout.share)}
        return {test.name: self.shares[test.name] for test in setup.events.tests if test.name in self.shares}
