"""MusicLab: fits the shuffled list, and predicts the sorted one."""

from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import logit

from simulator.analysis.paired import Values
from simulator.engine.simulation import run_job
from simulator.reporting.chart import Chart
from simulator.reporting.sheet import Sheet, scale
from simulator.reporting.style import nth_look
from simulator.scenario.load import Scenario
from simulator.world.measuring import gini
from tools.validation.section import Row, Section, scenario, table

SONGS, LISTENERS = 48, 715
LISTENS, DOWNLOADED = 3.5, 0.4
GINI = {"shuffled": 0.19, "sorted": 0.50}
UNPREDICTABILITY = {"shuffled": 0.004, "sorted": 0.013}
FIT_WITHIN, PREDICTED_WITHIN = 0.05, 0.2
SHUFFLED_WORLDS = 24
ALL_AT_ONCE = (
    f"world.users.count={LISTENERS}",
    "world.ticks_per_day=1",
    "world.visits.max_per_day=1",
    "days=1",
)
"""Nobody sways a later listener of a shuffled list, so they can all come in one tick."""
OTHER_ATTENTION = {
    "0.95 a position, the flattest that is plausible": "world.clicks.decay=0.95",
    "`position_curve`, which levels off at 0.22": "world.clicks.use=position_curve",
}


class Market(NamedTuple):
    listens: float
    """For each listener."""
    downloaded: float
    shares: Values
    """Of the downloads, by world and song."""

    @property
    def gini(self) -> float:
        return float(np.mean([gini(world) for world in self.shares]))

    @property
    def unpredictability(self) -> float:
        """The mean gap in a song's share between two worlds."""
        return float(np.mean([np.abs(one - other) for one, other in combinations(self.shares, 2)]))


def market(loaded: Scenario, arm: str) -> Market:
    listeners, listens, downloads = 0, 0, []
    for replicate in range(loaded.study.replicates):
        log = run_job(loaded.job(arm, replicate)).logs["impressions"]
        listeners += len(np.unique(log["request_id"]))
        listens += log["click"].sum()
        downloads.append(np.bincount(log["item_id"], log["spend"] > 0, SONGS))
    totals = np.sum(downloads, axis=1, keepdims=True)
    return Market(listens / listeners, totals.sum() / listens, downloads / totals)


def shuffled_market(*overrides: str) -> Market:
    loaded = scenario("musiclab", *ALL_AT_ONCE, f"replicates={SHUFFLED_WORLDS}", *overrides)
    return market(loaded, "shuffled")


def fit_listens(*overrides: str) -> str:
    attention = scenario("musiclab", *overrides).base.world.clicks.click_chances(np.ones(SONGS)).sum()
    return f"world.attraction.base={logit(LISTENS / attention):.3f}"


def fit_downloads(*overrides: str) -> list[str]:
    def settings(values: Values) -> list[str]:
        return [f"world.commerce.base={values[0]:.3f}", f"world.commerce.appeal_spread={values[1]:.3f}"]

    def misses(values: Values) -> list[float]:
        found = shuffled_market(*overrides, *settings(values))
        return [found.downloaded / DOWNLOADED - 1, found.gini / GINI["shuffled"] - 1]

    start = [logit(DOWNLOADED), 0.5]
    return settings(
        least_squares(misses, start, bounds=([-5, 0], 5), diff_step=[0.1, 0.1], xtol=0.01, max_nfev=5).x
    )


def check() -> Section:
    listens = fit_listens()
    downloads = fit_downloads(listens)
    shuffled = shuffled_market(listens, *downloads)
    loaded = scenario("musiclab", listens, *downloads)
    ranked = market(loaded, "sorted")
    others = {
        name: market(scenario("musiclab", change, fit_listens(change), *downloads), "sorted")
        for name, change in OTHER_ATTENTION.items()
    }

    def row(what: str, expected: float, found: float, form: str, within: float = PREDICTED_WITHIN) -> Row:
        agrees = abs(found / expected - 1) <= within
        return Row(what, f"{expected:{form}}", f"{found:{form}}", agrees, binding=within == FIT_WITHIN)

    rises = ranked.gini / shuffled.gini, ranked.unpredictability / shuffled.unpredictability
    reported = (figure["sorted"] / figure["shuffled"] for figure in (GINI, UNPREDICTABILITY))
    rows = [
        row("Fitted: listens for each listener", LISTENS, shuffled.listens, ".2f", FIT_WITHIN),
        row("Fitted: listens that are downloaded", DOWNLOADED, shuffled.downloaded, ".0%", FIT_WITHIN),
        row("Fitted: Gini when shuffled", GINI["shuffled"], shuffled.gini, ".2f", FIT_WITHIN),
        row("Unpredictability when shuffled", UNPREDICTABILITY["shuffled"], shuffled.unpredictability, ".4f"),
        *(
            Row(
                f"Sorting raises {name}", f"yes, × {theirs:.1f}", f"× {ours:.1f}", ours > 1 + PREDICTED_WITHIN
            )
            for name, theirs, ours in zip(("the Gini", "unpredictability"), reported, rises, strict=True)
        ),
        row("Gini when sorted", GINI["sorted"], ranked.gini, ".2f"),
        row("Unpredictability when sorted", UNPREDICTABILITY["sorted"], ranked.unpredictability, ".4f"),
    ]
    fitted = ", ".join(f"`{each.removeprefix('world.')}`" for each in (listens, *downloads))
    markets = {"0.8 a position, the default": ranked, **others}
    method = f"""\
Salganik, Dodds and Watts (2006) offered {SONGS} songs to about {LISTENERS} listeners in each of several
worlds, in a shuffled list or in one sorted by downloads. The expected figures are as quoted from their second
experiment; they were not checked against the paper or its data. The Gini is of the songs' downloads.
Unpredictability is the mean gap in a song's share of downloads between two worlds.

Three settings are fitted to the shuffled list alone ({fitted}), and must come within {FIT_WITHIN:.0%}. The
other rows are predictions, and must come within {PREDICTED_WITHIN:.0%}; a rise must exceed that. They use
{SHUFFLED_WORLDS} shuffled and {loaded.study.replicates} sorted worlds of the same songs. Shuffled,
unpredictability is only the sampling noise of about {round(LISTENERS * LISTENS * DOWNLOADED, -2):,.0f}
downloads, which the fit leaves no room to change.

The shuffled figures say nothing of how attention falls down the list, so the prediction uses the default
click model. Made for a page of ten, it leaves most of the list unseen, and that decides the result. The other
lines below show by how much, and are not predictions:

""" + table(
        ["Attention", "Gini, sorted", "Unpredictability, sorted"],
        [[name, f"{each.gini:.2f}", f"{each.unpredictability:.4f}"] for name, each in markets.items()],
    )
    chart = Chart(
        "musiclab",
        "MusicLab, reported and simulated",
        "Only the shuffled list's Gini is fitted. Attention is the default click model's.",
        "",
        partial(_draw, shuffled, ranked),
    )
    return Section("MusicLab", rows, method, chart)


def _draw(shuffled: Market, ranked: Market, sheet: Sheet) -> None:
    looks = {"reported": nth_look(1).line(), "simulated": nth_look(0).line()}
    panels = sheet.panels(["Gini of downloads", "Unpredictability"], looks, height=2.4)
    for axes, reported, name in zip(
        panels, (GINI, UNPREDICTABILITY), ("gini", "unpredictability"), strict=True
    ):
        axes.plot(list(reported), list(reported.values()), **looks["reported"])
        axes.plot(list(reported), [getattr(shuffled, name), getattr(ranked, name)], **looks["simulated"])
        axes.set(ylim=(0, None), xlim=(-0.3, 1.3))
        scale(axes.yaxis, "")
