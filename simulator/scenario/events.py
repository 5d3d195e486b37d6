"""What may happen in a run besides its timeline: tests that decide a launch, and incidents."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from simulator.core.errors import unknown_name
from simulator.core.settings import Settings, Share, refusal, setting
from simulator.metrics.definitions import METRICS
from simulator.metrics.visible import VISIBLE
from simulator.recommender.settings import SystemSettings

MAX_RULES = 10
ROLLOUT = ""
"""Stands for a rollout's change among those of tests."""
Names = tuple[str, ...]


class Rule(Settings):
    """What a team asks of a test's reading."""

    metric: str = setting("clicks_per_user", "One that a team can see.")
    expect: Literal["higher", "lower", "not_lower", "not_higher"] = setting(
        "higher", "What the treated should show against the holdout."
    )
    within: Share | None = setting(None, "The relative margin of `not_lower` and `not_higher`.")
    error_rate: Share = setting(
        0.05,
        "How often it ships, or a guardrail trips, if the true change is just the margin, or else 0.",
        gt=0,
        le=0.5,
    )

    @property
    def sign(self) -> int:
        """Of a good change."""
        return 1 if self.expect in ("higher", "not_lower") else -1

    @field_validator("metric")
    @classmethod
    def _check_metric(cls, metric: str) -> str:
        if metric in METRICS and metric not in VISIBLE:
            raise ValueError(
                f"a test cannot read {metric} from its users' log; use one of: {', '.join(VISIBLE)}"
            )
        if metric not in VISIBLE:
            raise ValueError(unknown_name("metric", metric, VISIBLE))
        return metric

    @model_validator(mode="after")
    def _check_margin(self) -> Self:
        if self.expect.startswith("not_") and self.within is None:
            raise refusal("expect", f"'{self.expect}' needs a margin, such as `within: 2%`")
        if self.within is not None and not self.expect.startswith("not_"):
            raise refusal("within", f"goes with not_lower or not_higher, not with '{self.expect}'")
        return self


class Holdback(Settings):
    """After the launch, some of the test's holdout stay without the change."""

    share: Share = setting(0.1, "Of all users.", gt=0)
    days: int = setting(
        28, "Until the review, which rolls the launch back if a rule then fails.", ge=1, le=3650
    )


class TestSettings(Settings):
    """A change that ships if it wins its test. An arm's tests run one after another."""

    change: dict[str, Any] = setting({}, "What the treated get, under `system`. Nothing makes an A/A test.")
    share: Share = setting(0.5, "Of users who are treated.")
    days: int = setting(7, "Until the decision.", ge=1, le=3650)
    ship_if: tuple[Rule, ...] = setting(
        (Rule(),), "Rules that must all hold. An empty list always ships.", max_length=MAX_RULES
    )
    guardrails: tuple[Rule, ...] = setting(
        (), "Rules that are read every morning. One that fails ends the test.", max_length=MAX_RULES
    )
    holdback: Holdback | None = setting(None, "Keeps some users without the change after it ships.")
    what_if: bool = setting(True, "Also runs each decision the other way, to the end of the run.")

    @property
    def goal(self) -> str:
        return (self.ship_if or (Rule(),))[0].metric

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if (self.ship_if or self.guardrails) and self.share in (0, 1):
            raise refusal("share", "leaves nobody on one side, so no rule could be read")
        if self.holdback and self.holdback.share + self.share > 1 + 1e-9:
            raise refusal(
                "holdback", f"takes its users from the holdout, which is {1 - self.share:.0%} of them"
            )
        return self


class Test(Settings):
    name: str
    day: int
    """From which it waits for its turn."""
    settings: TestSettings


class IncidentSettings(Settings):
    """A change to the system that is undone after a time."""

    start: float = setting(..., "The day on which it begins. 10.5 is noon of day 10.", ge=0)
    days: float = setting(0.0, "Its length.", ge=0, le=3650)
    hours: float = setting(0.0, "Added to its length.", ge=0, le=3650 * 24)
    change: dict[str, Any] = setting({}, "What goes wrong, under `system`.")


class Incident(Settings):
    name: str
    first_tick: int
    end_tick: int


class Events(Settings):
    """As they stand from one day on."""

    tests: tuple[Test, ...] = ()
    """All that the timeline has entered so far."""
    incidents: tuple[Incident, ...] = ()
    """Those that touch that day."""
    systems: dict[tuple[Names, Names], SystemSettings] = Field(default={})
    """Every system that they can lead to, by the changes that it has and the incidents that strike it."""

    def striking(self, tick: int) -> Names:
        return tuple(each.name for each in self.incidents if each.first_tick <= tick < each.end_tick)
