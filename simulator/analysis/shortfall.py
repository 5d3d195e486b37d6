"""Says where an exposure floor was not met."""

from simulator.analysis.numbers import number
from simulator.analysis.paired import mean_interval, window_values
from simulator.results.run import Run


def shortfalls(run: Run) -> list[str]:
    """A sentence for each universe whose floor fell short, over the whole run."""
    sentences = []
    for name in run.grid.universes:
        missing, met = (
            mean_interval(window_values(run, name, metric)).mean
            for metric in ("floor_shortfall", "floor_met")
        )
        if missing > 0:
            size = number(missing, percent=True) if missing >= 1e-4 else "under 0.01%"
            sentences.append(
                f"The floor fell short in {name}: {size} of the promised exposures were not delivered "
                f"in time, and {number(met, percent=True)} of the items got their floor."
            )
    return sentences
