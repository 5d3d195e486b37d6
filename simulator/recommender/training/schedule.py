"""When a recommender's trainings fall. Times count ticks, so the end of tick 3 is at 4."""

import math

from simulator.recommender.settings import TrainingSettings


class Schedule:
    def __init__(self, ticks_per_day: int, first_tick: int) -> None:
        self._ticks_per_day = ticks_per_day
        self._last_start = self._job_end = float(first_tick)
        self._log_emptied = first_tick

    def next_tick(self, settings: TrainingSettings, tick: int) -> int:
        """At whose end the next job starts: this one, or a later one."""
        step = 1 if settings.every_hours else self._ticks_per_day
        return step * math.ceil(max(self._due(settings), tick + 1) / step - 1e-9) - 1

    def start_job(self, settings: TrainingSettings, tick: int) -> int:
        """Returns the tick from which its models serve."""
        due = self._due(settings)
        # An interval that is no whole number of ticks keeps its mean.
        self._last_start = due if settings.every_hours and due > tick else tick + 1
        self._job_end = self._last_start + settings.takes_hours / 24 * self._ticks_per_day
        return tick + 1 + math.ceil(settings.days_to_serve * self._ticks_per_day - 1e-9)

    def empty_log(self, tick: int) -> float:
        """Returns the days since that was last done."""
        ticks, self._log_emptied = tick + 1 - self._log_emptied, tick + 1
        return ticks / self._ticks_per_day

    def _due(self, settings: TrainingSettings) -> float:
        days = settings.every_hours / 24 if settings.every_hours else settings.every_days
        return max(self._last_start + days * self._ticks_per_day, self._job_end)
