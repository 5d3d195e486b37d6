"""The one definition of each metric, for claims, captions and the docs."""

import math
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
    "creators": "The creators' funnel, and what becomes of them. It is on wherever they are.",
    "reuploads": "The traffic of re-uploads, and how well they are spotted. It is on wherever they are.",
    "impressions": "Every impression, and the truth behind it, as `--export-logs` writes them.",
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

_OF_CREATORS = {
    "creator_audience": (
        "Audience per creator",
        "Users who were shown an active creator's items in a day.",
        False,
    ),
    "creator_clicks": ("Clicks per creator", "Clicks in a day on an active creator's items.", False),
    "creator_conversions": ("Conversions per creator", "Sales that those clicks led to.", False),
    "creator_deep_conversions": ("Deep conversions per creator", "Those of the sales that went deep.", False),
    "creator_income": ("Income per creator", "An active creator's income in a day, a click paying 1.", False),
    "income_gini": ("Income Gini", "Gini coefficient of a day's income over active creators.", False),
    "active_creators": ("Active creators", "Creators who have joined and not left.", False),
    "creator_retention": ("Creator retention", "Active creators over all who ever joined.", True),
    "creator_skill": ("Creators' skill", "Mean true skill of the active creators; a newcomer's is 0.", False),
    "creator_topics": (
        "Topics of creators",
        "The effective number of topics that they work in, 1 / Σ share².",
        False,
    ),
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
            ("commerce", "deep_cvr", "Deep CVR", "Deep conversions over sales.", True),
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
    "live_items": Metric("Live items", "Items in the catalogue.", scope="items"),
    "exposures_per_item": Metric("Exposures per item", "Exposures in a day over live items.", scope="both"),
    **{
        name: Metric(title, definition, percent, "none", "creators", "creators")
        for name, (title, definition, percent) in _OF_CREATORS.items()
    },
    "income_per_item": Metric(
        "Income per item",
        "Creators' income in a day over live items.",
        False,
        "items",
        "creators",
        "creators",
    ),
    "reupload_traffic": Metric(
        "Traffic on re-uploads",
        "Share of exposures that went to works which had already flopped.",
        True,
        "both",
        "reuploads",
    ),
    "reupload_ctr": Metric(
        "CTR of re-uploads", "Their clicks over their exposures.", True, "both", "reuploads"
    ),
    "reupload_arrivals": Metric(
        "Re-uploads among arrivals",
        "Share of the day's new ids that are re-uploads.",
        True,
        "items",
        "reuploads",
    ),
    "reuploads_caught": Metric(
        "Re-uploads caught",
        "Share of arriving re-uploads that `system.duplicates` took for a copy.",
        True,
        "items",
        "reuploads",
    ),
    "honest_caught": Metric(
        "Honest items caught",
        "Share of arriving first postings that `system.duplicates` took for a copy.",
        True,
        "items",
        "reuploads",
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
    "floor_delivered": Metric(
        "Floor delivered so far",
        "Exposures delivered over exposures promised, of the items whose deadline is still to come.",
        True,
        "none",
    ),
    "floor_on_pace": Metric(
        "Floor on pace",
        "Of what an even pace would have given those items by that night, the share that they have had.",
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


_GROW_WITH_USERS = (
    *(
        "requests",
        "exposures",
        "clicks",
        "active_users",
        "ranker_gauc_left_out",
        "ranker_gauc_left_out_random",
    ),
    *("exposure_gini", "quality_correlation", "coverage", "buried_gems", "exposures_per_item"),
)
_RANGES = {
    **dict.fromkeys(("regret_policy", "creator_skill"), (-math.inf, math.inf)),
    **dict.fromkeys(("position_logged", "position_true", "position_learned"), (0, math.inf)),
    **dict.fromkeys(("exposure_gini", "income_gini"), (0, 1)),
    **{name: (0, 1) for name in METRICS if "auc" in name and "left_out" not in name},
    **{name: (0, 1) for name in METRICS if name.startswith(("ndcg", "overlap"))},
    "quality_correlation": (-1, 1),
    "relevance": (0, 3),
    "slate_diversity": (0, 2),
}
_BUILT_IN = frozenset({*METRICS, *CHANNEL_METRICS, *POSITION_METRICS})
_GONE = "A plug-in defined it, and is not loaded."


def describe(name: str) -> Metric:
    family, _, member = name.partition(".")
    known = METRICS.get(family) or CHANNEL_METRICS.get(family) or POSITION_METRICS.get(family)
    metric = known or Metric(family, _GONE, scope="both")
    return replace(metric, title=f"{metric.title}: {member}") if member else metric


def value_range(name: str) -> tuple[float, float]:
    """The least and the most that a metric can be."""
    family = name.partition(".")[0]
    if describe(name).percent:
        return _RANGES.get(family, (0, 1))
    return _RANGES.get(family, (0 if family in _BUILT_IN else -math.inf, math.inf))


def compares_sides(name: str) -> bool:
    """Whether it means the same for a few users as for many."""
    return describe(name).scope in ("users", "both") and name not in _GROW_WITH_USERS


def is_taken(name: str) -> bool:
    return any(name in names for names in (METRICS, CHANNEL_METRICS, POSITION_METRICS, MEASURES))


def add(name: str, definition: str, percent: bool) -> None:
    """A plug-in's metric is an optional group of its own."""
    METRICS[name], MEASURES[name] = Metric(name, definition, percent, "both", name), definition
