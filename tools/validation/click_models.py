"""Clicks by position against closed forms that share no code with the click models."""

from collections.abc import Sequence
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from scipy.special import ndtri

from simulator.analysis.paired import Values
from simulator.reporting.chart import Chart
from simulator.reporting.sheet import Sheet, scale
from simulator.reporting.style import ARM_COLOURS, INK
from tools.validation.section import FALSE_ALARMS, Row, Section, attractions, scenario, simulate


def closed_form(model: dict[str, Any], slate: Sequence[float]) -> list[float]:
    """The chance of a click at each position, given the attraction there."""
    chances, looks = [], 1.0
    for position, attraction in enumerate(slate):
        if model["use"] == "position_curve":
            looks = model["attention"][min(position, len(model["attention"]) - 1)]
        chances.append(looks * attraction)
        if model["use"] == "position_based":
            looks *= model["decay"]
        elif model["use"] == "cascade":
            looks *= 1 - attraction
        elif model["use"] == "dbn":
            looks *= (attraction * (1 - model["satisfied"]) + 1 - attraction) * model["persists"]
    return chances


def check(*overrides: str) -> Section:
    loaded = scenario("click_models", *overrides)
    run, size = simulate(loaded), loaded.base.system.slate_size
    limit = ndtri(1 - FALSE_ALARMS / (2 * size))
    rows, curves = [], {}
    for arm, timeline in loaded.timelines.items():
        model, items = timeline[0].world.clicks.model_dump(), attractions(loaded, run, arm)[0]
        expected = np.mean([closed_form(model, slate) for slate in permutations(items, size)], axis=0)
        requests = run.daily(arm, "requests").value.sum()
        clicks = [
            run.daily(arm, f"position_logged.{position + 1}").numerator.sum() for position in range(size)
        ]
        found = np.array(clicks) / requests
        worst = np.abs((found - expected) / np.sqrt(expected * (1 - expected) / requests)).max()
        curves[arm] = expected, found
        rows.append(Row(f"`{arm}`", _curve(expected), _curve(found), worst < limit))
    method = (
        f"Each of {requests:,.0f} requests gets {size} of {len(items)} unequal items in random order. The "
        "figures are CTRs from the top position down. The closed form is averaged over every possible slate. "
        f"A row agrees if every position lies within {limit:.1f} binomial standard errors."
    )
    chart = Chart(
        "click_models",
        "CTR by position",
        f"{requests:,.0f} requests for each model",
        "",
        partial(_draw, curves),
    )
    return Section("Click models", rows, method, chart)


def _curve(rates: Values) -> str:
    return ", ".join(f"{100 * rate:.1f}" for rate in rates) + "%"


def _draw(curves: dict[str, tuple[Values, Values]], sheet: Sheet) -> None:
    looks: dict[str, dict[str, Any]] = {
        "closed form": {"color": INK, "linewidth": 1},
        "simulated": {"color": ARM_COLOURS[0], "marker": "o", "linestyle": "none"},
    }
    panels = sheet.panels(list(curves), looks, columns=4, height=2)
    for axes, pair in zip(panels, curves.values(), strict=True):
        for rates, look in zip(pair, looks.values(), strict=True):
            axes.plot(np.arange(len(rates)) + 1, rates, **look)
        axes.set_ylim(0, 1.1 * max(expected.max() for expected, _ in curves.values()))
        scale(axes.xaxis, "Position", whole=True)
        scale(axes.yaxis, "CTR", percent=True)
