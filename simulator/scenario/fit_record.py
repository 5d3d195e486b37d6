"""What `calibrate` says of a world, which follows that world into every report."""

from collections.abc import Mapping
from typing import Any

from simulator.core.settings import Settings, setting


class FittedSetting(Settings):
    key: str = setting(..., "Under `world`.")
    value: Any = setting(..., "As fitted. A world that has another is no longer the fitted one in this.")
    interval: tuple[float, float] | None = setting(None, "The values that agree with the log.")


class FitRecord(Settings):
    """It changes no number."""

    log: str = setting(..., "The name of the log's file.")
    match: str = setting(..., "How well the world matched it.")
    misses: list[str] = setting([], "The figures that it did not match.")
    settings: list[FittedSetting] = setting([], "Those that were fitted.")

    def sentence(self) -> str:
        misses = f" It missed: {'; '.join(self.misses)}." if self.misses else ""
        return f"The world was fitted to {self.log}. {self.match}{misses}"

    def in_force(self, world: Mapping[str, Any]) -> list[FittedSetting]:
        """Those that the world still has as they were fitted."""

        def value_of(key: str) -> Any:
            found: Any = world
            for part in key.split("."):
                found = found.get(part) if isinstance(found, Mapping) else None
            return found

        return [each for each in self.settings if value_of(each.key) == each.value]
