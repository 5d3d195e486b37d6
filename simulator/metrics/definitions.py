"""The one definition of each metric, for claims, captions and the docs."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Metric:
    title: str
    definition: str
    percent: bool = False
    scope: Literal["users", "items", "both"] = "users"
    """The kinds of segment that it can be split by. Every metric exists for `all`."""


METRICS: dict[str, Metric] = {
    "requests": Metric("Requests", "Pages asked for in a day."),
    "exposures": Metric("Exposures", "Items shown in a day.", scope="both"),
    "clicks": Metric("Clicks", "Clicks in a day.", scope="both"),
    "ctr": Metric("CTR", "Clicks over exposures. It counts only users who still come.", True, "both"),
    "clicks_per_request": Metric("Clicks per request", "Clicks over requests.", scope="both"),
    "clicks_per_user": Metric(
        "Clicks per user",
        "Clicks in a day over all users who ever joined. It sinks over time even in a healthy system, "
        "so compare arms, not dates.",
        scope="both",
    ),
    "watch_time_per_user": Metric(
        "Watch time per user", "Seconds watched in a day over all users who ever joined.", scope="both"
    ),
    "active_users": Metric("Active users", "Users who have joined and not left for good."),
    "retention": Metric("Retention", "Active users over all users who ever joined.", True),
    "exposure_gini": Metric(
        "Exposure Gini",
        "Gini coefficient of a day's exposures over live items, counting those that got none. "
        "0 is even; 1 is all on one item.",
        scope="both",
    ),
    "quality_correlation": Metric(
        "Exposure follows quality",
        "Rank correlation (Spearman) of a day's exposures with true quality, over live items.",
        scope="both",
    ),
    "regret": Metric(
        "Regret",
        "Expected clicks a request lost against the best slate from the live catalogue. "
        "It counts clicks alone, and only users who still come.",
    ),
    "regret_recall": Metric(
        "Recall regret",
        "Expected clicks of the best slate from the catalogue, less the best from the recalled.",
    ),
    "regret_prerank": Metric(
        "Pre-rank regret",
        "Expected clicks of the best slate from the recalled, less the best from the pre-ranked.",
    ),
    "regret_rank": Metric(
        "Rank regret",
        "Expected clicks of the best slate from the pre-ranked, less those of the ranker's top.",
    ),
    "regret_policy": Metric(
        "Policy regret",
        "Expected clicks of the ranker's top, less those of the slate shown: the price of what follows "
        "the ranker. Negative when it helps.",
    ),
}

CHANNEL_METRICS: dict[str, Metric] = {
    "channel_share": Metric(
        "Share of what was shown",
        "Exposures credited to the channel over all exposures. An item that several channels found "
        "is split equally between them.",
        True,
        "both",
    ),
    "channel_ctr": Metric(
        "CTR of its items", "Clicks over exposures, of the items that the channel found.", True, "both"
    ),
}
"""Measured for each channel, and named like `channel_share.hot`."""


def describe(name: str) -> Metric:
    family, _, channel = name.partition(".")
    if channel:
        return replace(CHANNEL_METRICS[family], title=f"{CHANNEL_METRICS[family].title}: {channel}")
    return METRICS[name]
