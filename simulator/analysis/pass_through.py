"""Says where a channel under test reaches too few slates to be the cause of anything."""

from simulator.analysis.numbers import number
from simulator.analysis.paired import mean_interval, window_values
from simulator.results.run import Run

TOO_FEW = 0.025
"""Anything that rounds to 2% or less."""


def thin_channels(run: Run) -> list[str]:
    """A sentence for each such channel and universe, over the days that the channel served there."""
    sentences = []
    for universe, channels in run.manifest.get("channels_under_test", {}).items():
        for channel, days in channels.items():
            shared, own = (
                mean_interval(window_values(run, universe, f"{metric}.{channel}", days=tuple(days))).mean
                for metric in ("pass_through", "pass_through_own")
            )
            if shared < TOO_FEW:
                sentences.append(
                    f"In {universe}, {channel} found only {number(shared, percent=True)} of what was shown "
                    f"({number(own, percent=True)} alone). No effect can be laid at its door."
                )
    return sentences
