"""The schema of a scenario file."""

from typing import Any, Literal

from simulator.core.settings import DaySpan, Settings, setting
from simulator.metrics.segments import Segment


class Comparison(Settings):
    arm: str = setting(..., "The arm that is measured.")
    versus: str = setting(..., "The arm that it is compared with.")


class Claim(Settings):
    """What the scenario expects. The run says whether it holds."""

    say: str = setting(..., "The claim in plain words.")
    metric: str = setting(..., "What is compared.")
    arm: str = setting(..., "The arm that is measured.")
    versus: str | None = setting(None, "The arm that it is compared with. Default: the first.")
    minus: Comparison | None = setting(None, "A control comparison, whose gap is subtracted.")
    segment: str = setting("all", "The segment that is measured.")
    days: DaySpan | None = setting(None, "From the first day up to the second. Default: the whole run.")
    expect: Literal["higher", "lower", "same", "not_lower", "not_higher"] = setting(..., "What should be seen.")
    within: float | str | None = setting(None, "Margin of `same`, `not_lower`, `not_higher`: 2% or an amount.")


class Study(Settings):
    """A scenario file. World and system stay plain data here, so a stored run opens without its components."""

    title: str = setting(..., "The question that the study asks.")
    notes: list[str] = setting([], "Paragraphs for the report: the set-up, and what the answer rests on.")
    days: int = setting(30, "Days to simulate.", ge=1, le=3650)
    replicates: int = setting(6, "Independent repeats of every arm.", ge=1, le=1000)
    seed: int = setting(1, "Keys every draw.", ge=0, lt=2**63)
    same_world: bool = setting(False, "Keeps users and items across replicates, and varies only luck.")
    scale: float = setting(1.0, "Multiplies the counts of users and items in every arm.", gt=0, le=1000)
    world: dict[str, Any] = setting({}, "The hidden world.")
    system: dict[str, Any] = setting({}, "The recommender.")
    arms: dict[str, dict[str, Any]] = setting({"base": {}}, "Changes by name. The first is the baseline.")
    segments: dict[str, Segment] = setting({}, "Parts of the audience or catalogue that are measured apart.")
    claims: list[Claim] = setting([], "What the scenario expects.")
