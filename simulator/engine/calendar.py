"""The SimPy calendar. Each tick is cut into phases, so the events of one tick have a stated order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from enum import IntEnum
from typing import Any

import simpy

Process = Generator[simpy.Event, Any, Any]
Action = Callable[[int], None]
"""Gets the tick."""


class Phase(IntEnum):
    DECISIONS, DEPLOYMENT, PUBLISHING, CATALOGUE, LATE_SIGNALS, LATE_LOGS, TRAFFIC, TRAINING, MEASURING = (
        range(9)
    )


class Calendar:
    """A running process cannot be copied. So each keeps its state outside, and can start anew at any dawn."""

    def __init__(self, first_tick: int, ticks_per_day: int) -> None:
        self.environment, self.ticks_per_day = simpy.Environment(first_tick * len(Phase)), ticks_per_day
        self._booked: set[tuple[int, Phase]] = set()

    @property
    def tick(self) -> int:
        return int(self.environment.now) // len(Phase)

    @property
    def day(self) -> int:
        return self.tick // self.ticks_per_day

    def until(self, tick: int, phase: Phase) -> simpy.Timeout:
        """No wait if that is past."""
        return self.environment.timeout(max(tick * len(Phase) + phase - self.environment.now, 0))

    def start(self, process: Process) -> simpy.Process:
        return self.environment.process(process)

    def repeat(self, phase: Phase, ticks: Iterable[int], action: Action) -> None:
        def process() -> Process:
            for tick in ticks:
                yield self.until(tick, phase)
                action(tick)

        self.start(process())

    def book(self, phase: Phase, ticks: Iterable[int], action: Action) -> None:
        """Once in each of those ticks, however often it is asked for."""
        for tick in ticks:
            if (tick, phase) not in self._booked:
                self._booked.add((tick, phase))
                self.repeat(phase, [tick], action)

    def steps(self, end_tick: int) -> Iterator[None]:
        """Runs the events before that tick, pausing after each."""
        while self.environment.peek() < end_tick * len(Phase):
            self.environment.step()
            yield
