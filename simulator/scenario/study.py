"""The schema of a scenario file."""

import math
from typing import Any, Literal, NamedTuple, Self

from pydantic import field_validator, model_validator

from simulator.core.settings import DaySpan, Settings, refusal, setting
from simulator.metrics.segments import Segment

MAX_ARMS = 64
MAX_SEGMENTS = 16
MAX_CLAIMS = 200
MAX_REPLICATES = 1000
PLAIN_DATA = ("world", "system", "arms")


class Margin(NamedTuple):
    size: float
    relative: bool

    @classmethod
    def parse(cls, within: object) -> Self:
        text = str(within).strip()
        relative = text.endswith("%")
        try:
            size = float(text.removesuffix("%"))
        except ValueError:
            size = math.nan
        if not 0 <= size < math.inf:
            raise ValueError(f"needs a margin of 0 or more, like 2% or 0.05, not '{text}'")
        return cls(size / 100 if relative else size, relative)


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
    expect: Literal["higher", "lower", "same", "not_lower", "not_higher"] = setting(
        ..., "What should be seen."
    )
    within: float | str | None = setting(
        None, "Margin of `same`, `not_lower`, `not_higher`: 2% or an amount."
    )

    @property
    def margin(self) -> Margin:
        return Margin.parse(self.within or 0)

    @field_validator("within", mode="before")
    @classmethod
    def _check_margin(cls, within: Any) -> Any:
        if within is not None:
            Margin.parse(within)
        return within

    @model_validator(mode="after")
    def _check_margin_fits(self) -> Self:
        takes_margin = self.expect not in ("higher", "lower")
        if takes_margin and self.within is None:
            raise refusal("expect", f"'{self.expect}' needs a margin, such as `within: 2%`")
        if not takes_margin and self.within is not None:
            raise refusal("within", f"goes with same, not_lower or not_higher, not with '{self.expect}'")
        return self


class Study(Settings):
    """A scenario file. World and system stay plain data, so a stored run opens without its components."""

    title: str = setting(..., "The question that the study asks.")
    notes: list[str] = setting([], "Paragraphs for the report: the set-up, and what the answer rests on.")
    days: int = setting(30, "Days to simulate.", ge=1, le=3650)
    replicates: int = setting(6, "Independent repeats of every arm.", ge=1, le=MAX_REPLICATES)
    seed: int = setting(1, "Keys every draw.", ge=0, lt=2**63)
    same_world: bool = setting(False, "Keeps users and items across replicates, and varies only luck.")
    scale: float = setting(1.0, "Multiplies the counts of users and items in every arm.", gt=0, le=1000)
    world: dict[str, Any] = setting({}, "The hidden world.")
    system: dict[str, Any] = setting({}, "The recommender.")
    arms: dict[str, dict[str, Any]] = setting(
        {"base": {}}, "Changes by name. The first is the baseline.", min_length=1, max_length=MAX_ARMS
    )
    segments: dict[str, Segment] = setting(
        {}, "Parts of the audience or catalogue that are measured apart.", max_length=MAX_SEGMENTS
    )
    claims: list[Claim] = setting([], "What the scenario expects.", max_length=MAX_CLAIMS)

    @property
    def baseline(self) -> str:
        return next(iter(self.arms))

    @model_validator(mode="before")
    @classmethod
    def _check_own_names(cls, data: Any) -> Any:
        for group in ("arms", "segments") if isinstance(data, dict) else ():
            if isinstance(data.get(group), dict) and not all(str(name).strip() for name in data[group]):
                raise refusal(group, "a name cannot be blank")
        return data

    @field_validator("segments")
    @classmethod
    def _reserve_all(cls, segments: dict[str, Segment]) -> dict[str, Segment]:
        if "all" in segments:
            raise refusal("all", "this segment always exists and means everyone; pick another name")
        return segments
