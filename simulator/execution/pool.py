"""The one interface to workers, local or remote."""

from typing import Any, Protocol

from simulator.core.errors import Fault
from simulator.execution.processor import Processor

POLL_SECONDS = 0.1


class Outage(Fault):
    """The machinery failed and not the study, so the same job may well succeed next time."""


class Pool(Protocol):
    @property
    def days_done(self) -> int:
        """Simulated by all of its tasks so far."""

    @property
    def size(self) -> int:
        """How many tasks can run at once, as of now."""

    @property
    def processor(self) -> Processor | None:
        """The one kind that its tasks run on. It is known by the time that one has run."""

    def submit(self, key: int, order: bytes, *state: Any, stays: bool = False) -> None:
        """Starts `tasks.perform` on an idle worker. A result that `stays` is good only as another's state."""

    def finished(self) -> list[tuple[int, Any]]:
        """Waits a moment, and gives the keys and results of the tasks that ended. Raises what they raised."""
