"""Whether a finer tick changes the results."""

from simulator.analysis.paired import paired_effect, window_values
from simulator.metrics.definitions import describe
from tools.validation.section import Row, Section, scenario, simulate, spelled, table

KEY, USUAL, MARGIN = "world.ticks_per_day", 4, 0.03
METRICS = ("requests", "clicks_per_user", "regret", "exposure_gini")


def check() -> Section:
    run = simulate(scenario("ticks"), every_core=True)
    rows, levels = [], []
    for arm in run.study.arms:
        for ticks in sorted(set(run.study.sweep[KEY]) - {USUAL}):
            own, usual = (run.grid.matching(arm, {KEY: each})[0] for each in (ticks, USUAL))
            changes = [
                paired_effect(*(window_values(run, name, metric) for name in (own, usual))).relative
                for metric in METRICS
            ]
            levels.append([arm, ticks, *(spelled(change, "+.1%") for change in changes)])
            widest = max(max(-change.low, change.high) for change in changes)
            beyond = any(change.low > MARGIN or change.high < -MARGIN for change in changes)
            if int(ticks) > USUAL:
                agrees = True if widest < MARGIN else False if beyond else None
                rows.append(
                    Row(
                        f"{arm}: {ticks} ticks against {USUAL}",
                        f"within {MARGIN:.0%}",
                        f"within {widest:.1%}",
                        agrees,
                    )
                )
    method = (
        "A row agrees if the 95% interval of every change below lies within the margin, over "
        f"{run.study.replicates} replicates of {run.study.days} days. `moving` has rhythms, trends, late "
        "sales, Thompson sampling and a floor. One tick a day has the same visits too, but "
        "it can refresh the items' features only once a day.\n\n"
    )
    header = ["System", "Ticks", *(describe(metric).title for metric in METRICS)]
    return Section("The tick", rows, method + table(header, levels))
