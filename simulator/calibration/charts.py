"""Charts of the real log against the simulated ones."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from simulator.calibration.attention import smooth
from simulator.calibration.findings import Calibration
from simulator.calibration.moments import SHARES
from simulator.core.arrays import Doubles
from simulator.reporting.chart import Chart
from simulator.reporting.sheet import Sheet, scale
from simulator.reporting.style import ARM_COLOURS, MUTED, Look

REAL, SIMULATED, FITTED = Look(ARM_COLOURS[0], "o"), Look(ARM_COLOURS[1], "s", 1), Look(ARM_COLOURS[2], "^")
LEGEND = {"your log": REAL.line(), "simulated": SIMULATED.line()}


def charts_of(calibration: Calibration) -> Iterator[Chart]:
    if not calibration.fit.checks:
        return
    runs = (
        f"Simulated: the mean and range of {len(calibration.fit.checks)} replicates that the fit did not use."
    )
    if "positions" in calibration.real:
        caption = (
            "A recommender puts its best guesses on top, so logged CTR falls faster than attention does."
            if calibration.fit.attention
            else f"Attention was not fitted ({calibration.fit.left['clicks']}). It is the default's."
        )
        subtitle = f"Bars: 95% of the log's sampling noise. {runs}"
        yield Chart(
            "positions", "CTR by position", subtitle, caption, lambda sheet: _positions(sheet, calibration)
        )
    caption = (
        "The further a curve sags, the more unequal the shares. Those who are not in the log do not count."
    )
    yield Chart("shares", "Who gets the traffic", runs, caption, lambda sheet: _shares(sheet, calibration))


def _both(axes: Axes, x: Doubles, calibration: Calibration, curve: str, every: int = 1) -> None:
    simulated = np.array([check.curves[curve] for check in calibration.fit.checks])
    axes.fill_between(
        x, simulated.min(axis=0), simulated.max(axis=0), color=SIMULATED.colour, alpha=0.15, lw=0
    )
    axes.plot(x, calibration.real.curves[curve], **REAL.line(), markevery=every)
    axes.plot(x, simulated.mean(axis=0), **SIMULATED.line(), markevery=(every // 2, every))


def _positions(sheet: Sheet, calibration: Calibration) -> None:
    ctr, shown = (calibration.real.curves[name] for name in ("ctr", "shown"))
    positions, attention = np.arange(1.0, len(ctr) + 1), calibration.fit.attention
    if attention:
        panels = sheet.panels(["As logged", "Against the top"], LEGEND | {"fitted attention": FITTED.line()})
        panels[1].plot(positions, ctr / (ctr[0] or np.nan), **REAL.line())
        panels[1].plot(positions, np.exp([0, *smooth(attention)[0]]), **FITTED.line())
    else:
        panels = sheet.panels(["As logged"], LEGEND)
    _both(panels[0], positions, calibration, "ctr")
    panels[0].errorbar(positions, ctr, 1.96 * np.sqrt(ctr * (1 - ctr) / shown), color=REAL.colour, ls="none")
    for axes, label in zip(panels, ("CTR", "Share of the top's"), strict=False):
        axes.set_ylim(bottom=0)
        scale(axes.xaxis, "Position", whole=True)
        scale(axes.yaxis, label, percent=True)


def _shares(sheet: Sheet, calibration: Calibration) -> None:
    of_items = "Exposure" if "clicks" in calibration.real else "Popularity"
    curves = {"exposure": (f"{of_items} Lorenz curve", "Items"), "activity": ("User activity", "Users")}
    curves = {name: words for name, words in curves.items() if name in calibration.real.curves}
    panels = sheet.panels([title for title, _ in curves.values()], LEGEND)
    for axes, (name, (_, who)) in zip(panels, curves.items(), strict=True):
        axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8)
        _both(axes, SHARES, calibration, name, every=10)
        scale(axes.xaxis, f"{who}, from the fewest {calibration.noun}s to the most", percent=True)
        scale(axes.yaxis, f"Share of {calibration.noun}s", percent=True)
