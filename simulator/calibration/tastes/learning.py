"""From a log's pairs to a world's tables and settings, with how well they foretell what was held out."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from scipy.optimize import brentq
from scipy.special import expit, ndtri
from scipy.stats import rankdata

from simulator.calibration.tastes.cells import Pairs, traits_of, with_unchosen
from simulator.calibration.tastes.factors import AXES, Cells, Factors, factorise
from simulator.calibration.tastes.peaks import Peaks, log_odds, second_peaks
from simulator.core.arrays import Floats
from simulator.world.population.tables import by_size

MIN_USERS, MIN_CHOICES = 50, 3
"""It takes so many users with so many clicks, interactions or ratings each."""
MIN_ITEMS = 10
RATING_SPREAD = 1.5
"""The log-odds of a click for which a standard deviation of the ratings is taken to stand."""
USUAL_ATTRACTION = 0.04
"""Of a random item in the default world. It sets the level where a log has no CTR."""
_PAIRS_JUDGED = 400_000


@dataclass(frozen=True)
class Tastes:
    pairs: Pairs
    factors: Factors
    """In log-odds of a click."""
    peaks: Peaks
    foretold: tuple[float, float] | None
    """The AUC within users on what is held out: of the items' quality alone, and with tastes."""

    @property
    def spreads(self) -> dict[str, float]:
        """Standard deviations, in log-odds. `known` is the part of `taste` that the tables' means hold."""
        users, items = self.factors
        return {
            "taste": math.sqrt(np.trace(users.second_moment()[:-1, :-1] @ items.second_moment()[:-1, :-1])),
            "known": math.sqrt((users.means.var(axis=0) * items.means.var(axis=0))[:-1].sum()),
            "quality": math.sqrt(items.means[:, -1].var() + np.mean(items.spreads[:, -1] ** 2)),
        }

    def settings(self) -> dict[str, Any]:
        """What makes a world with the tables follow the fit, and nothing else."""
        own = {"attraction.match": 1.0 * bool(self.factors.axes), "dimensions": AXES}
        own |= {
            "topics.appeal_spread": 0.0,
            "users.taste_spread": 0.0,
            "attraction.base": round(self._level(), 3),
        }
        return own | (
            {}
            if self.pairs.kind == "interactions"
            else {"attraction.quality": round(min(self.spreads["quality"], 5), 3)}
        )

    def intervals(self) -> dict[str, tuple[float, float]]:
        """Roughly: a spread is known as well as from so many exact values as the posteriors are worth."""
        users, items = (
            side.means.var(axis=0) / (side.means.var(axis=0) + (side.spreads**2).mean(axis=0))
            for side in self.factors
        )
        worth = {
            "attraction.match": min(
                len(side.means) * (share[:-1] ** 2).sum()
                for side, share in zip(self.factors, (users, items), strict=True)
            ),
            "attraction.quality": len(self.factors.items.means) * items[-1] ** 2,
        }
        own, factors = (
            self.settings(),
            {key: math.exp(1.96 / math.sqrt(2 * count + 1)) for key, count in worth.items()},
        )
        return {
            key: (round(own[key] / by, 3), min(round(own[key] * by, 3), 5))
            for key, by in factors.items()
            if own.get(key)
        }

    def files(self, activity_spread: float | None = None) -> dict[str, bytes]:
        """As Parquet. With a spread, each user's activity keeps its rank in the log."""
        pairs, (users, items) = self.pairs, self.factors
        has_two = np.isin(np.arange(len(users.means)), self.peaks.users)
        rows = np.repeat(np.arange(len(has_two)), 1 + has_two)
        means, spreads = users.means[rows], users.spreads[rows]
        for values, own in ((means, self.peaks.means), (spreads, self.peaks.spreads)):
            values[has_two[rows]] = own.reshape(-1, values.shape[1])
        of_users = {"user_id": _names(pairs.user_ids[rows]), **_vectors(means, spreads)}
        if pairs.kind != "interactions":  # There a user's bias is only their activity.
            of_users |= {"bias": means[:, -1], "bias_noise": spreads[:, -1]}
        if activity_spread is not None:
            ranks = rankdata(pairs.activity, "ordinal") / (len(pairs.activity) + 1)
            of_users["activity"] = np.exp(activity_spread * ndtri(ranks[rows])).astype(np.float32)
        unit, quality = np.float32(max(self.spreads["quality"], 1e-6)), items.means[:, -1]
        of_items = {"item_id": _names(pairs.item_ids), **_vectors(items.means, items.spreads)}
        of_items |= {
            "quality": (quality - quality.mean()) / unit,
            "quality_noise": items.spreads[:, -1] / unit,
        }
        if pairs.categories is not None:
            of_items["category"] = by_size(pairs.categories)
        return {"users": _as_parquet(of_users), "items": _as_parquet(of_items)}

    def _level(self) -> float:
        if self.pairs.kind == "impressions":
            return float(np.clip(self.factors.items.means[:, -1].mean(), -15, 5))
        spreads = self.spreads
        terms = math.hypot(spreads["taste"], spreads["quality"] if self.pairs.kind == "ratings" else 0.6)
        draws = terms * ndtri((np.arange(1000) + 0.5) / 1000)
        return max(float(brentq(lambda base: expit(base + draws).mean() - USUAL_ATTRACTION, -100, 5)), -15)


def why_no_tastes(pairs: Pairs) -> str | None:
    seen = pairs.seen
    choices = np.bincount(seen.users, seen.values > 0 if pairs.kind == "impressions" else None)
    if (choices >= MIN_CHOICES).sum() < MIN_USERS or pairs.shape[1] < MIN_ITEMS:
        noun = "clicks" if pairs.kind == "impressions" else pairs.kind
        return f"it takes {MIN_ITEMS} items, and {MIN_USERS} users with {MIN_CHOICES} {noun} each"
    if (choices >= MIN_CHOICES) @ choices < choices.sum() / 2:
        return (
            f"most of what is chosen is chosen by users who are seen to choose fewer than {MIN_CHOICES} items"
        )
    if pairs.kind == "ratings" and not seen.values.std():
        return "all ratings are the same; --column rating= reads them as interactions"
    return None


def learn_tastes(pairs: Pairs, on_round: Callable[[], None] = lambda: None) -> Tastes:
    cells = pairs.seen
    if pairs.kind == "interactions":
        cells = with_unchosen(cells, pairs.shape)
    elif pairs.kind == "ratings":
        cells = cells._replace(
            values=(cells.values - cells.values.mean()) * (RATING_SPREAD / cells.values.std())
        )
    traits, rated = traits_of(pairs), pairs.kind == "ratings"
    factors = factorise(cells, traits, rated, on_round)
    peaks = second_peaks(cells, factors, traits[0], rated)
    return Tastes(pairs, factors, peaks, _foretold(pairs, factors, peaks))


def _foretold(pairs: Pairs, factors: Factors, peaks: Peaks) -> tuple[float, float] | None:
    """An interaction is set against an item that the user never chose, and any other row against theirs."""
    held, rng = pairs.held_out, np.random.default_rng(0)
    if not len(held.users):
        return None
    first = rng.integers(len(held.users), size=_PAIRS_JUDGED)
    users = held.users[first]
    if pairs.kind == "interactions":
        others = rng.integers(pairs.shape[1], size=len(first))
        wins = ~np.isin(
            _keys(users, others),
            np.concatenate([_keys(each.users, each.items) for each in (pairs.seen, held)]),
        )
    else:
        start, end = (np.searchsorted(held.users, users, side) for side in ("left", "right"))
        second, rates = rng.integers(start, end), _rates(held, pairs.kind == "ratings")
        others, wins = held.items[second].astype(np.int64), rates[first] > rates[second]
    if len(np.unique(first[wins])) < 30:
        return None
    users, better, worse = users[wins], held.items[first[wins]], others[wins].astype(np.int32)
    alone = factors.items.means[better, -1] - factors.items.means[worse, -1]
    personal = log_odds(factors, peaks, users, better) - log_odds(factors, peaks, users, worse)
    return float((alone > 0).mean()), float((personal > 0).mean())


def _rates(cells: Cells, rated: bool) -> Floats:
    return cells.values if rated else (cells.values > 0).astype(np.float32)


def _keys(users: Any, items: Any) -> Any:
    return users.astype(np.int64) << 32 | items


def _names(ids: Any) -> list[str]:
    return [f"{each:016x}" for each in ids.tolist()]


def _vectors(means: Floats, spreads: Floats) -> dict[str, Any]:
    axes = means.shape[1] - 1
    columns = {"vector": means, "vector_noise": spreads} if axes else {}
    return {
        name: pa.FixedSizeListArray.from_arrays(values[:, :-1].ravel().clip(-100, 100), axes)
        for name, values in columns.items()
    }


def _as_parquet(columns: dict[str, Any]) -> bytes:
    with io.BytesIO() as file:
        parquet.write_table(pa.table(columns), file)
        return file.getvalue()
