"""The schema of a scenario file."""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from simulator.core.settings import DaySpan, Settings, Share, refusal, setting
from simulator.metrics.segments import Segment
from simulator.scenario.fit_record import FitRecord
from simulator.scenario.scaling import Dashboard

MAX_ARMS = 64
MAX_SEGMENTS = 16
MAX_CLAIMS = 200
MAX_REPLICATES = 1000
MAX_CHARTS = 20
MAX_PANELS = 6
MIN_REPLICATES_FOR_LUCK = 3
HOLDOUT = "holdout"
"""As `versus`, it stands for the untreated users of the claim's own arm."""
PLAIN_DATA = ("world", "system", "arms")

Scalar = bool | int | float | str


def _check_scalar(value: object) -> object:
    if not isinstance(value, Scalar) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("needs a number, a name, true or false; spell a nested key with dots")
    return value


def _check_doses(values: object) -> object:
    if not isinstance(values, list) or not values:
        raise ValueError("needs a list of values, like `system.slate_size: [5, 10]`")
    return values


SweptValue = Annotated[Scalar, BeforeValidator(_check_scalar)]
At = dict[str, SweptValue]
"""Values of swept keys, by dotted key."""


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
    at: At = setting({}, "Swept values that differ from the claim's, for both arms.")
    versus_at: At = setting({}, "Swept values that differ for `versus`.")


class Claim(Settings):
    """What the scenario expects. The run says whether it holds."""

    say: str = setting(..., "The claim in plain words.")
    metric: str = setting(..., "What is compared.")
    arm: str = setting(..., "The arm that is measured.")
    versus: str | None = setting(None, "The arm that it is compared with. Default: the first.")
    at: At = setting({}, "The cell of the sweep.")
    versus_at: At = setting({}, "Swept values that differ for `versus`.")
    minus: Comparison | None = setting(None, "A control comparison, whose gap is subtracted.")
    segment: str = setting("all", "The segment that is measured.")
    versus_segment: str | None = setting(
        None, "Another segment for `versus`, which may then be the arm itself."
    )
    days: DaySpan | None = setting(None, "From the first day up to the second. Default: the whole run.")
    expect: Literal["higher", "lower", "same", "not_lower", "not_higher", "identical"] = setting(
        ..., "What should be seen. `identical`: exactly equal, on every day of every replicate."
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
        takes_margin = self.expect in ("same", "not_lower", "not_higher")
        if takes_margin and self.within is None:
            raise refusal("expect", f"'{self.expect}' needs a margin, such as `within: 2%`")
        if not takes_margin and self.within is not None:
            raise refusal("within", f"goes with same, not_lower or not_higher, not with '{self.expect}'")
        if self.expect == "identical" and self.minus:
            raise refusal("minus", "does not go with 'identical', which compares two arms day by day")
        return self


class ChartRequest(Settings):
    """A chart that the study asks for."""

    kind: Literal["daily", "gaps", "bars", "dose", "frontier", "pair", "life_cycles"] = setting(
        ..., "The kind of chart."
    )
    title: str | None = setting(None, "Its heading.")
    metrics: list[str] = setting(
        [], "A panel each, in `daily`, `gaps`, `bars` and `dose`.", max_length=MAX_PANELS
    )
    x: str | None = setting(None, "The metric across a `frontier`.")
    y: str | None = setting(None, "The metric up a `frontier`. Default: clicks_per_user.")
    over: str | None = setting(None, "The swept key along a line. Default: the first that matters.")
    arms: list[str] = setting([], "The arms that are shown. Default: all.")
    at: At = setting({}, "Shows only the cells with these swept values.")
    versus: str | None = setting(None, "The baseline of paired intervals. Default: the chart's first arm.")
    versus_at: At = setting({}, "The baseline's cell. Default: its first.")
    segment: str = setting("all", "The segment that is measured.")
    days: DaySpan | None = setting(None, "From the first day up to the second. Default: the whole run.")

    @property
    def named_metrics(self) -> dict[tuple[str | int, ...], str]:
        """By where the chart names them."""
        if self.x is not None:
            return {("x",): self.x, ("y",): self.y or "clicks_per_user"}
        return {("metrics", index): metric for index, metric in enumerate(self.metrics)}

    @model_validator(mode="after")
    def _check_fits_kind(self) -> Self:
        paired = ("segment", "versus", "versus_at")
        takes = {
            "daily": ("metrics", "segment"),
            "gaps": ("metrics", *paired),
            "bars": ("metrics", *paired),
            "dose": ("metrics", "over", *paired),
            "frontier": ("x", "y", "over", *paired),
            "pair": (),
            "life_cycles": (),
        }[self.kind]
        for key in ("metrics", "x", "y", "over", *paired):
            if key not in takes and getattr(self, key) != type(self).model_fields[key].default:
                raise refusal(key, f"does not go with a {self.kind} chart")
        if takes and not getattr(self, takes[0]):
            raise refusal("kind", f"a {self.kind} chart needs `{takes[0]}`")
        return self


class AbTest(Settings):
    """What the report needs to know of an arm whose rollout splits its users."""

    launched: str = setting(..., "The arm in which everyone gets the change when the test starts.")
    withheld: str = setting(..., "The arm in which nobody does, with the same sides.")
    shares: dict[Annotated[str, StringConstraints(pattern=r"^\d+$")], float] = setting(
        ..., "The share of users that is treated from each day on."
    )

    changes_system: bool = setting(False, "False for an A/A test.")

    def share_on(self, day: int) -> float:
        return self.shares.get(
            str(max((int(since) for since in self.shares if int(since) <= day), default=0)), 0
        )

    def days(self, run_days: int) -> list[int]:
        """Those on which both sides have a share."""
        return [day for day in range(run_days) if 0 < self.share_on(day) < 1]


class WarmupSettings(Settings):
    days: int = setting(0, "Days that the base runs before day 0.", ge=0, le=3650)


class Study(Settings):
    """A scenario file. World and system stay plain data, so a stored run opens without its components."""

    title: str = setting(..., "The question that the study asks.")
    notes: list[str] = setting([], "Paragraphs for the report: the set-up, and what the answer rests on.")
    days: int = setting(30, "Days to simulate.", ge=1, le=3650)
    replicates: int = setting(6, "Independent repeats of every arm.", ge=1, le=MAX_REPLICATES)
    seed: int = setting(1, "Keys every draw.", ge=0, lt=2**63)
    same_world: bool = setting(False, "Keeps users and items across replicates, and varies only luck.")
    scale: float = setting(1.0, "Multiplies the counts of users and items in every arm.", gt=0, le=1000)
    fewest_items: int = setting(1, "`scale` leaves at least so many items, or all that there are.", ge=1)
    quick: bool = setting(
        False, "Marks the report as a quick run's. `--quick` sets it; it changes no number."
    )
    real_platform: Dashboard | None = setting(
        None,
        "Figures that the report sets the world beside. `world.scale_from` sets them; they change no number.",
    )
    fit: FitRecord | None = setting(None, "Where the world comes from. A fitted world's file sets it.")
    warmup: WarmupSettings = setting(WarmupSettings(), "Starts every arm from a mature system.")
    measure: list[str] = setting([], "Optional metrics or their groups, beyond those of claims and charts.")
    regret_sample: Annotated[Share, Field(gt=0)] = setting(
        1.0, "Share of the requests on which regret is measured. Less is faster, and has no bias."
    )
    world: dict[str, Any] = setting({}, "The hidden world.")
    system: dict[str, Any] = setting({}, "The recommender.")
    arms: dict[str, dict[str, Any]] = setting(
        {"base": {}}, "Changes by name. The first is the baseline.", min_length=1, max_length=MAX_ARMS
    )
    sweep: dict[str, Annotated[list[SweptValue], BeforeValidator(_check_doses)]] = setting(
        {}, "A grid: the values of each dotted key."
    )
    segments: dict[str, Segment] = setting(
        {}, "Parts of the audience or catalogue that are measured apart.", max_length=MAX_SEGMENTS
    )
    claims: list[Claim] = setting([], "What the scenario expects.", max_length=MAX_CLAIMS)
    charts: list[ChartRequest] = setting([], "Charts that come first in the report.", max_length=MAX_CHARTS)
    tests: dict[str, AbTest] = setting(
        {}, "By arm. It is worked out from the rollouts, never read from a file."
    )

    @property
    def isolates_luck(self) -> bool:
        """Whether `unpredictability` can be measured."""
        return self.same_world and self.replicates >= MIN_REPLICATES_FOR_LUCK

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
