"""What a run measured, and so what the report can show."""

from simulator.analysis.cautions import reduction
from simulator.results.run import Run


def metric_names(run: Run) -> set[str]:
    return {metric for _, _, metric in run.measured}


def audiences(run: Run) -> list[str]:
    """`all`, then the segments for which retention was measured."""
    measured = {segment for _, segment, metric in run.measured if metric == "retention"}
    return ["all", *(name for name in run.study.segments if name in measured)]


def channels_by_arm(run: Run) -> dict[str, list[str]]:
    channels: dict[str, list[str]] = {arm: [] for arm in run.grid.universes}
    for arm, segment, metric in run.measured:
        family, _, channel = metric.partition(".")
        if family == "channel_share" and segment == "all":
            channels[arm].append(channel)
    return channels


def sampling(run: Run, marks: str = "bands", of: str = "") -> str:
    """What a chart's lines and intervals stand for."""
    count = run.study.replicates
    note = (
        f"Mean of {count} replicates; {marks} are 95% intervals{of}."
        if count > 1
        else "One replicate: no intervals."
    )
    return f"{note} {reduced}." if (reduced := reduction(run.study)) else note
