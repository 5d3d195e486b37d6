"""What the user says about a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simulator.core.errors import InputError, unknown_name

EVENT_KINDS = ("impression", "click")


@dataclass(frozen=True)
class LogFile:
    path: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    """A column's name or number, by role. An empty one leaves the role out."""
    encoding: str | None = None
    time_format: str | None = None
    events: Mapping[str, list[str]] = field(default_factory=dict)
    """The values that mark an impression and a click, in lower case."""
    guests: Sequence[str] | None = None
    """The user ids that stand for nobody. With None, they are looked for."""
    repeats: str | None = None
    """`keep` or `merge` rows that are alike. With None, the log decides."""


def parse_events(arguments: Sequence[str]) -> dict[str, list[str]]:
    events: dict[str, list[str]] = {}
    for argument in arguments:
        kind, equals, value = (part.strip().lower() for part in argument.partition("="))
        if not equals:
            raise InputError(f"--event {argument}: write it as KIND=VALUE, like click=tap")
        if kind not in EVENT_KINDS:
            raise InputError(f"--event {argument}: {unknown_name('kind', kind, EVENT_KINDS)}")
        events.setdefault(kind, []).extend([value] if value else [])
    if both := set(events.get("impression", ())) & set(events.get("click", ())):
        raise InputError(f"--event makes '{min(both)}' both an impression and a click")
    return events
