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
    mechanism: str | None = None
    """The part of the world that must be enabled."""


MEASURES = {
    "diversity": "Variety inside slates, and what becomes of users' interests.",
    "ranker": "How well the ranker foresees clicks.",
    "stages": "Counts through the funnel, and how well each stage foretells the next.",
    "position": "CTR by position: logged, learned and true.",
    "returns": "Who comes back the next day.",
    "item_days": "Each item's exposures and clicks by day, in item_days.parquet.",
}


_OF_THE_RANKER = {
    "auc": ("AUC", "Chance that the ranker scored a clicked exposure above an unclicked one that day."),
    "gauc": ("GAUC", "Each user's AUC for the day, weighted by their exposures."),
    "gauc_clicks": ("GAUC by clicks", "Each user's AUC for the day, weighted by their clicks."),
    "gauc_left_out": (
        "Left out of GAUC",
        "Users whose exposures that day were all clicked or all unclicked.",
    ),
    "log_loss": ("Log loss", "Mean cross-entropy of the ranker's chance of a click at the slot shown."),
    "calibration": ("Calibration", "Clicks that the ranker foresaw over clicks that came; 1 is right."),
}
_OF_A_STAGE = {
    "ndcg": (
        "NDCG",
        "NDCG@K of a stage's scores, with gains K down to 1 for the top K of the next stage that serves. "
        "K is the slate size, and after the ranker comes the slate shown.",
    ),
    "overlap": ("Top-K overlap", "Share of the next stage's top K that is in this stage's top K."),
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
    "revenue_per_user": Metric(
        "Revenue per user", "Bids of the items clicked in a day over all users who ever joined.", scope="both"
    ),
    **{
        name: Metric(title, definition, percent, "both", mechanism=mechanism)
        for mechanism, name, title, definition, percent in (
            (
                "commerce",
                "gmv_per_user",
                "GMV per user",
                "Spend that a day's clicks led to, over all users who ever joined.",
                False,
            ),
            (
                "commerce",
                "sales_per_user",
                "Sales per user",
                "Sales that a day's clicks led to, over all users who ever joined.",
                False,
            ),
            ("commerce", "cvr", "CVR", "Sales over clicks.", True),
            ("commerce", "conversion", "Conversion", "Sales over exposures.", True),
            (
                "commerce",
                "premium_share",
                "Premium share",
                "Share of exposures that were of premium items.",
                True,
            ),
            (
                "search",
                "relevance",
                "Relevance",
                "Mean true level, from 0 to 3, of the items shown for a query.",
                False,
            ),
            ("search", "irrelevant_share", "Irrelevant share", "Share of those items at level 0.", True),
        )
    },
    "next_day_return": Metric(
        "Next-day return", "Share of yesterday's visitors who came today.", True, measure="returns"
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
            f"{title}, {where}", f"{definition} {which}", False, "both", "ranker"
        )
        for suffix, where, which in (
            ("", "own traffic", "On requests that were not random."),
            ("_random", "random traffic", "On random requests."),
        )
        for name, (title, definition) in _OF_THE_RANKER.items()
    },
    **{
        f"candidates_{name}": Metric(
            f"Candidates {name}", f"Mean items a request that {what}.", measure="stages"
        )
        for name, what in (
            ("recalled", "left the merge"),
            ("ranked", "reached the ranker"),
            ("shown", "were shown"),
        )
    },
    **{
        f"{name}_{stage}": Metric(f"{title}, {stage}", definition, measure="stages")
        for name, (title, definition) in _OF_A_STAGE.items()
        for stage in ("recall", "prerank", "rank")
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
    "pass_through": Metric(
        "Pass-through", "Share of exposures that the channel found, shared finds too.", True, "both"
    ),
    "pass_through_own": Metric(
        "Own pass-through", "Share of exposures that no other channel found.", True, "both"
    ),
    "channel_ctr": Metric(
        "CTR of its items", "Clicks over exposures, of the items that the channel found.", True, "both"
    ),
}
"""Measured for each channel and placement, and named like `channel_share.hot`."""


POSITION_METRICS: dict[str, Metric] = {
    f"position_{name}": Metric(title, definition, True, measure="position")
    for name, title, definition in (
        ("logged", "As logged", "The position's CTR over the first position's."),
        (
            "true",
            "As it truly is",
            "Expected clicks at the position over those that the same items would get at the top. "
            "It holds satiation as well as attention.",
        ),
        ("learned", "As learned", "The same ratio, as the ranker foresees it."),
        (
            "shift_bid",
            "Reversed under bid × CTR",
            "Share of pairs of candidates whose order by bid × CTR is reversed when they are scored at this "
            "position and not at the first, on a sample of requests.",
        ),
        ("shift_ctr", "Reversed under CTR alone", "The same for the order by CTR."),
        ("shift_sum", "Reversed under a weighted sum", "The same for the order by CTR + weight × bid."),
    )
}
"""Measured for each position, and named like `position_true.3`."""


def describe(name: str) -> Metric:
    family, _, member = name.partition(".")
    metric = METRICS.get(family) or CHANNEL_METRICS.get(family) or POSITION_METRICS[family]
    return replace(metric, title=f"{metric.title}: {member}") if member else metric
