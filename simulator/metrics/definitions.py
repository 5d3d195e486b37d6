"""The one definition of each metric, for claims, captions and the docs."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Metric:
    title: str
    definition: str
    percent: bool = False
    scope: Literal["users", "items", "both", "none"] = "users"
    """The kinds of segment that it can be split by. Every metric exists for `all`."""
    measure: str | None = None
    """The optional group that it belongs to."""


MEASURES = {
    "diversity": "Variety inside slates, and what becomes of users' interests.",
    "ranker": "How well the ranker foresees clicks.",
    "item_days": "Each item's exposures and clicks by day, in item_days.parquet.",
}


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
    "coverage": Metric("Coverage", "Share of the live items that were shown in a day.", True, "both"),
    "buried_gems": Metric(
        "Buried gems",
        "Of the best tenth of live items by true quality, the share shown less in a day than the mean item.",
        True,
        "both",
    ),
    "unpredictability": Metric(
        "Unpredictability",
        "The share of the whole run's clicks that goes to other items when one world is run again: half the "
        "summed difference in items' shares, over pairs of replicates. It needs `same_world`.",
        True,
        "none",
    ),
    "floor_shortfall": Metric(
        "Floor shortfall",
        "Exposures still missing over exposures promised, of the items whose deadline ends that day.",
        True,
        "none",
    ),
    "floor_met": Metric(
        "Floor met",
        "Of the items whose deadline ends that day, the share that had their floor.",
        True,
        "none",
    ),
    "slate_diversity": Metric(
        "Slate diversity",
        "Mean of 1 − cosine of the true vectors, over pairs on a slate.",
        measure="diversity",
    ),
    "slate_topics": Metric("Topics on a slate", "Mean number of topics on a slate.", measure="diversity"),
    "peaks_served": Metric(
        "Peaks served",
        "Share of a user's interest peaks whose topic is on the slate.",
        True,
        measure="diversity",
    ),
    "interest_breadth": Metric(
        "Breadth of interests",
        "An active user's effective number of peaks, 1 / Σ weight². It falls as interests narrow.",
        measure="diversity",
    ),
    "homogenisation": Metric(
        "Homogenisation",
        "Jaccard overlap of the latest 64 clicks, between active users whose first peak is in one topic.",
        True,
        measure="diversity",
    ),
    **{
        f"ranker_{name}{suffix}": Metric(
            f"{title}, {where}", f"{definition} {slice_}", False, "both", "ranker"
        )
        for suffix, where, slice_ in (
            ("", "own traffic", "On requests that were not random."),
            ("_random", "random traffic", "On random requests."),
        )
        for name, title, definition in (
            (
                "auc",
                "AUC",
                "Chance that the ranker scored a clicked exposure above an unclicked one that day.",
            ),
            (
                "calibration",
                "Calibration",
                "Clicks that the ranker foresaw over clicks that came; 1 is right.",
            ),
        )
    },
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
"""Measured for each channel and placement, and named like `channel_share.hot`."""


def describe(name: str) -> Metric:
    family, _, channel = name.partition(".")
    if channel:
        return replace(CHANNEL_METRICS[family], title=f"{CHANNEL_METRICS[family].title}: {channel}")
    return METRICS[name]
