"""A system: the components of one funnel, and its schedule."""

from typing import Any, Self

import numpy as np
from pydantic import SerializeAsAny, model_validator

from simulator.core.arrays import Ints
from simulator.core.batches import MAX_CHANNELS, MAX_PLACEMENTS, MAX_SLATE
from simulator.core.errors import unknown_name
from simulator.core.registry import register_all
from simulator.core.settings import Settings, refusal, setting
from simulator.recommender.features.duplicates import DuplicateSettings
from simulator.recommender.features.groups import Schema, schema_for
from simulator.recommender.features.statistics import FeatureSettings
from simulator.recommender.stages.roles import (
    Channel,
    DraftPlacement,
    Explorer,
    Merger,
    Objective,
    Preranker,
    Ranker,
    Reranker,
    Stage,
    Turn,
    serving,
)
from simulator.recommender.training.faults import MAX_DELAY_HOURS, LogSettings

register_all("simulator.recommender.stages")


DEFAULT_SYSTEM: dict[str, Any] = {
    "recall": {
        "channels": {
            "two_tower": {"use": "two_tower", "quota": 100},
            "i2i": {"use": "i2i", "quota": 30},
            "hot": {"use": "hot", "quota": 30},
        },
        "merge": {"use": "priority"},
    },
    "prerank": {"use": "light"},
    "rank": {"use": "embedding"},
    "rerank": {"use": "dpp"},
}
"""What a scenario is merged over. It is data, not field defaults, so that `null` can remove a stage."""


class RecallSettings(Settings):
    """The channels that find candidates, and how their finds are joined."""

    channels: dict[str, SerializeAsAny[Channel]] = setting(
        {}, "Channels by name, highest priority first.", max_length=MAX_CHANNELS
    )
    merge: SerializeAsAny[Merger] = setting(..., "Joins the channels' finds.")


class TrainingSettings(Settings):
    """When models learn, and when what they learned is served."""

    enabled: bool = setting(True, "Off freezes every model. Statistics still count.")
    shadow: bool = setting(
        True, "A stage that a launch brings in learns from the log until then. Off starts it untrained."
    )
    every_days: int = setting(1, "Days between trainings, each at the end of a day.", ge=1, le=90)
    every_hours: float | None = setting(
        None, "Hours between trainings, in place of `every_days`.", gt=0, le=90 * 24
    )
    data_delay_hours: float = setting(
        0.0, "Age of the newest data that a training sees.", ge=0, le=MAX_DELAY_HOURS
    )
    takes_hours: float = setting(
        0.0, "Length of a training job. The next one waits for it.", ge=0, le=MAX_DELAY_HOURS
    )
    publish_after_days: float = setting(0.0, "Further delay before a trained model serves.", ge=0, le=30)

    @model_validator(mode="before")
    @classmethod
    def _check_whole_days(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(days := data.get("every_days"), float) and days % 1:
            raise refusal("every_days", f"needs whole days; write `every_hours: {24 * days:g}`")
        return data

    @model_validator(mode="after")
    def _check_one_interval(self) -> Self:
        if self.every_hours and self.every_days > 1:
            raise refusal("every_days", "does not go with `every_hours`; set one, with `null` for the other")
        return self

    @property
    def interval_days(self) -> float:
        return max(self.every_hours / 24 if self.every_hours else self.every_days, self.takes_hours / 24)

    @property
    def days_to_serve(self) -> float:
        """From the start of a job."""
        return self.takes_hours / 24 + self.publish_after_days


class SystemSettings(Settings):
    """The recommender. A stage that is `null` or has `enabled: false` is skipped."""

    slate_size: int = setting(10, "Items on a page.", ge=1, le=MAX_SLATE)
    hide_clicked_days: int = setting(14, "Days for which a clicked item is not shown again.", ge=0, le=3650)
    hide_seen_days: int = setting(
        0,
        "The seen-filter: the same for an item that was shown, if it is among the user's latest 512.",
        ge=0,
        le=3650,
    )
    features: FeatureSettings = FeatureSettings()
    recall: RecallSettings
    prerank: SerializeAsAny[Preranker] | None = setting(None, "Cuts the candidates down for the ranker.")
    rank: SerializeAsAny[Ranker] | None = setting(None, "Scores and orders the candidates.")
    objective: SerializeAsAny[Objective] | None = setting(None, "Orders by more than the ranker's score.")
    rerank: SerializeAsAny[Reranker] | None = setting(None, "Picks the slate from the ranked candidates.")
    explore: SerializeAsAny[Explorer] | None = setting(None, "Favours items that little is known of.")
    placement: dict[str, SerializeAsAny[DraftPlacement]] = setting(
        {}, "Pins, random traffic and floors, by name. They act in that order.", max_length=MAX_PLACEMENTS
    )
    duplicates: DuplicateSettings = DuplicateSettings()
    training: TrainingSettings = TrainingSettings()
    logs: LogSettings = LogSettings()
    bad_models: tuple[str, ...] = setting(
        (),
        "Stages that serve untrained, as after a botched export: `prerank`, `rank` or a channel's name.",
    )

    @model_validator(mode="after")
    def _check_bad_models(self) -> Self:
        known = [path.removeprefix("recall.") for path, stage in self.stages().items() if stage.trains()]
        for name in self.bad_models:
            if name not in known:
                raise refusal("bad_models", unknown_name("trained stage", name, known))
        return self

    @model_validator(mode="after")
    def _check_teachers(self) -> Self:
        if serving(self.objective) and not serving(self.rank):
            raise refusal("objective", "needs a ranker, whose score it builds on")
        if (objective := serving(self.objective)) and (ranker := serving(self.rank)):
            known = ranker.prediction_names()
            for name in (objective.predictions_used() or ()) if known else ():
                if name not in known:
                    raise refusal(
                        "objective",
                        f"weighs '{name}', which '{ranker.use}' does not predict; use `multi_task`, "
                        "or switch the objective off",
                    )
        for name, channel in self.recall.channels.items():
            if channel.enabled and not self.teaches(channel):
                raise refusal(
                    "recall", f"'{name}' learns the pre-ranker's order, so pre-rank and rank must serve"
                )
        return self

    @model_validator(mode="after")
    def _check_serving_position(self) -> Self:
        if (ranker := serving(self.rank)) and ranker.serving_position() > self.slate_size:
            raise refusal(
                "rank",
                f"`serve_at` is {ranker.serving_position()}, but a slate has {self.slate_size} positions, so "
                f"no weight is learned for it; use {self.slate_size} or less",
            )
        return self

    @model_validator(mode="after")
    def _check_placements(self) -> Self:
        for name, placement in self.placement.items():
            if name in self.recall.channels:
                raise refusal("placement", f"'{name}' is a channel's name too; rename one of them")
            last = int(placement.fixed_positions(self.slate_size).max(initial=0)) + 1
            if placement.enabled and last > self.slate_size:
                raise refusal(
                    "placement", f"'{name}' asks for position {last} of a slate of {self.slate_size}"
                )
        bypasses = [
            name for name, each in self.placement.items() if each.enabled and each.turn() == Turn.BYPASS
        ]
        if len(bypasses) > 1:
            raise refusal("placement", f"only one can serve random traffic, not {' and '.join(bypasses)}")
        return self

    def teaches(self, stage: Stage) -> bool:
        """Whether its log holds all that the stage learns from."""
        if stage.training_target() == "ranker_order":
            return bool(serving(self.rank))
        if stage.training_target() == "prerank_order":
            return bool(serving(self.rank) and serving(self.prerank))
        return stage.enabled or not stage.learns_from_scores()

    def stages(self) -> dict[str, Stage]:
        """Every component, by the path under which its state is kept."""
        channels = {f"recall.{name}": channel for name, channel in self.recall.channels.items()}
        placements = {f"placement.{name}": placement for name, placement in self.placement.items()}
        stages = {
            **channels,
            **placements,
            "merge": self.recall.merge,
            "explore": self.explore,
            "prerank": self.prerank,
            "rank": self.rank,
            "objective": self.objective,
            "rerank": self.rerank,
        }
        return {path: stage for path, stage in stages.items() if stage is not None}

    def feature_schema(self) -> Schema:
        """The features that are computed for the candidates."""
        reads = tuple(name for stage in self.stages().values() for name in stage.reads())
        return schema_for(reads + ("seen",) * bool(self.hide_seen_days))

    def placements_by_bit(self) -> dict[int, tuple[str, str]]:
        """The name and `use` of each that serves, by its bit of `Served.sources`."""
        return {
            1 << bit: (name, self.placement[name].use)
            for bit, name in enumerate(self.sources())
            if name in self.placement
        }

    def sources(self) -> list[str]:
        """What can put an item on a slate, in the order of the bits of `Served.sources`."""
        return [name for name, source in {**self.recall.channels, **self.placement}.items() if source.enabled]

    def source_names(self) -> list[str]:
        """Those that do not serve too."""
        return [*self.recall.channels, *self.placement]


def renumbered(bits: Ints, names: list[str], new_names: list[str]) -> Ints:
    """Bits that stand for sources in one list, as those of another."""
    result = np.zeros_like(bits)
    for place, name in enumerate(names):
        result |= (bits >> place & 1) << new_names.index(name)
    return result
