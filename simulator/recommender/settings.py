"""A system: the components of one funnel, and its schedule."""

from typing import Any

from pydantic import SerializeAsAny

from simulator.core.batches import MAX_SLATE
from simulator.core.registry import register_all
from simulator.core.settings import Settings, setting
from simulator.recommender.features import FeatureSettings
from simulator.recommender.roles import Channel, Merger, Preranker, Ranker, Reranker, Stage

register_all(
    *(f"simulator.recommender.{stage}" for stage in ("recall", "merge", "prerank", "rank", "rerank"))
)

MAX_CHANNELS = 12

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
    every_days: int = setting(1, "Days between trainings, each at the end of a day.", ge=1, le=90)
    publish_after_days: float = setting(0.0, "Delay before a trained model serves.", ge=0, le=30)


class SystemSettings(Settings):
    """The recommender. A stage that is `null` or has `enabled: false` is skipped."""

    slate_size: int = setting(10, "Items on a page.", ge=1, le=MAX_SLATE)
    hide_clicked_days: int = setting(14, "Days for which a clicked item is not shown again.", ge=0, le=3650)
    features: FeatureSettings = FeatureSettings()
    recall: RecallSettings
    prerank: SerializeAsAny[Preranker] | None = setting(None, "Cuts the candidates down for the ranker.")
    rank: SerializeAsAny[Ranker] | None = setting(None, "Scores and orders the candidates.")
    rerank: SerializeAsAny[Reranker] | None = setting(None, "Picks the slate from the ranked candidates.")
    training: TrainingSettings = TrainingSettings()

    def stages(self) -> dict[str, Stage]:
        """Every component that can hold state, by the path under which it is kept."""
        channels = {f"recall.{name}": channel for name, channel in self.recall.channels.items()}
        stages = {**channels, "prerank": self.prerank, "rank": self.rank, "rerank": self.rerank}
        return {path: stage for path, stage in stages.items() if stage is not None}

    def sources(self) -> list[str]:
        """What can put an item on a slate, in the order of the bits of `Served.sources`."""
        return [name for name, channel in self.recall.channels.items() if channel.enabled]
