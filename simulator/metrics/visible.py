"""The metrics that a team can work out from its own log, user by user. A rule may read only these."""

from simulator.metrics.definitions import RATES

FEWEST_USERS = 30
"""On a side with fewer, one heavy user can decide the reading."""

VISIBLE: dict[str, tuple[str, str]] = {
    "clicks_per_user": ("click", "users"),
    "watch_time_per_user": ("watch", "users"),
    "revenue_per_user": ("bids", "users"),
    "gmv_per_user": ("sale", "users"),
    "dau": ("days", "users"),
    "requests": ("requests", "users"),
    "ctr": ("click", "exposures"),
    "clicks_per_request": ("click", "requests"),
    "time_spent": ("watch", "days"),
    **{rate: (signal, "exposures") for signal, rate in RATES.items()},
}
"""Each is the ratio of two of a user's totals."""
