"""What was understood of a log, in words."""

from dataclasses import dataclass

from simulator.analysis.numbers import counted, number
from simulator.calibration.reading.columns import listing


@dataclass(frozen=True)
class Reading:
    names: dict[str, str]
    """The file's own name for each role that it fills."""
    unused: list[str]
    roles: frozenset[str]
    """The columns of `log`. Time has become `day`, from 0, and positions run from 1."""
    counts: dict[str, int]
    """Of the `row`s in `log`, and of each `click`, `user`, `item`, `position` and `day` that it has."""
    dates: tuple[str, str] | None
    slate: float | None
    """The mean number of items shown at once, where the log shows that and has no positions."""
    notes: list[str]

    @property
    def noun(self) -> str:
        return "impression" if "click" in self.roles else "interaction"

    def account(self) -> list[str]:
        counts = self.counts
        figures = {key: counted(count, self.noun if key == "row" else key) for key, count in counts.items()}
        if "click" in counts:
            figures["click"] += f" (CTR {number(counts['click'] / counts['row'], percent=True)})"
        if self.dates:
            figures["day"] += f" from {self.dates[0]} to {self.dates[1]}"
        columns = ", ".join(role if name == role else f"{role}={name}" for role, name in self.names.items())
        lines = [
            f"Read {', '.join(figures.values())}.",
            f"Columns used: {columns}.",
            f"Columns not used: {listing(self.unused) or 'none'}.",
            *self.notes,
        ]
        return [printable(line) for line in lines]


def printable(text: str) -> str:
    """A file's name must not end a comment, or steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
