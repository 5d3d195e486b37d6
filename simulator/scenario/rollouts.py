"""An arm's `rollout`: a change for a share of its users."""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator

from simulator.core.batches import MAX_SOURCES
from simulator.core.settings import Settings, Share, refusal, setting
from simulator.metrics.definitions import METRICS
from simulator.scenario.arms import (
    MAX_TIMELINE_ENTRIES,
    Timeline,
    apply_changes,
    inherited,
    system_change,
)
from simulator.scenario.events import MAX_RULES, Rule
from simulator.scenario.job import Setup, Split
from simulator.scenario.keys import KeyPath, Tree, error_at, trace
from simulator.scenario.validation import validate


def _by_day(share: object) -> object:
    for day in share if isinstance(share, dict) else ():
        if not re.fullmatch(r"0|[1-9][0-9]{0,8}", day):
            raise refusal(day, "shares are given by whole days, counted from 0, like `{0: 1%, 7: 50%}`")
    return share if isinstance(share, dict) else {"0": share}


class RolloutSettings(Settings):
    """A change to the system for a share of an arm's users."""

    enabled: bool = setting(True, "Off gives nobody the change, but still measures both sides.")
    change: dict[str, Any] = setting({}, "What the treated get, under `system`. Nothing makes an A/A test.")
    share: Annotated[dict[str, Share], BeforeValidator(_by_day)] = setting(
        ..., "Of users: one share, or one from each of some days.", max_length=MAX_TIMELINE_ENTRIES
    )
    training: Literal["shared", "apart"] = setting(
        "shared", "Whether each system learns from both sides' log, or from its own."
    )
    guardrails: tuple[Rule, ...] = setting(
        (),
        "Rules that are read every morning. One that fails rolls the change back for good.",
        max_length=MAX_RULES,
    )


class Rollout(NamedTuple):
    settings: RolloutSettings
    change: Tree
    """As written, for its line numbers."""
    at: KeyPath
    days: int
    """Of the run."""

    @property
    def shares(self) -> dict[int, float]:
        """From day 0, on the days when it changes."""
        given, shares = {int(day): share for day, share in self.settings.share.items()}, {0: 0.0}
        for day in sorted(given):
            if given[day] != shares[max(shares)]:
                shares[day] = given[day]
        return shares

    @property
    def splits_users(self) -> bool:
        return any(0 < share < 1 for share in self.shares.values())

    def over(self, timeline: Timeline) -> Timeline:
        """The timeline with the treated system and the share in each of its setups."""
        shares, settings = self.shares, self.settings
        treated = {day: self._treated(setup) for day, setup in timeline.items()}
        # Nothing is there to share in a plain launch, so launches are equal whatever their `training`.
        in_turns = list(shares.values()) not in ([1], [0, 1])
        shared = settings.enabled and settings.training == "shared" and in_turns
        steps = pairwise([*shares, self.days])
        looks = sum(min(end, self.days - 1) - first for first, end in steps if 0 < shares[first] < 1)
        guarded = (
            {"guardrails": settings.guardrails, "looks": looks}
            if looks and settings.enabled and settings.guardrails
            else {}
        )
        split = {}
        for day in sorted({*timeline, *shares}):
            since = max(earlier for earlier in timeline if earlier <= day)
            rollout = Split(
                share=shares[max(earlier for earlier in shares if earlier <= day)],
                shared=shared,
                system=treated[since].system if settings.enabled else None,
            ).model_copy(update=guarded)
            split[day] = timeline[since].model_copy(update={"rollout": rollout})
            check_rules(rollout.guardrails, split[day], self.at)
            if len(split[day].sources()) > MAX_SOURCES:
                raise error_at(
                    self.at, f"the two systems may have {MAX_SOURCES} channels and placements in all"
                )
        return split

    def _treated(self, setup: Setup) -> Setup:
        return apply_changes(setup, [((*self.at, "change"), self.change)])


def check_rules(rules: tuple[Rule, ...], setup: Setup, at: KeyPath) -> None:
    for rule in rules:
        if (mechanism := METRICS[rule.metric].mechanism) and not setup.world.is_on(mechanism):
            raise error_at(at, f"a rule reads {rule.metric}, which needs `world.{mechanism}.enabled: true`")


def rollout_of(arms: Tree, name: str, days: int) -> Rollout | None:
    """An arm's own is merged over that of the arm that it is like."""
    data, at = inherited(arms, name, "rollout")
    if data == {}:
        raise error_at(at, "needs `share`")
    if data is None:
        return None
    if isinstance(data.get("share"), dict):
        data = data | {"share": {day: share for day, share in data["share"].items() if share is not None}}
    settings = validate(RolloutSettings, data, at, raw=("change",))
    change = system_change(data, at, "both sides share one world, so a rollout changes only `system`")[1]
    for day in settings.share:
        if int(day) >= days:
            where = (*at, *trace(data, ("share", day)))
            raise error_at(where, f"day {day} is outside the run, whose days are 0 to {days - 1}")
    return Rollout(settings, change, at, days)
