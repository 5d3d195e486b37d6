"""Effects in plain words, for the terminal and the page alike."""

import math

from simulator.analysis.numbers import day_span, number
from simulator.analysis.paired import Effect, Interval
from simulator.analysis.verdicts import Verdict
from simulator.metrics.definitions import describe
from simulator.scenario.study import MAX_REPLICATES, Claim


def gap_sentence(claim: Claim, versus: str, days: tuple[int, int], gap: Effect) -> str:
    metric = describe(claim.metric)
    among = "" if claim.segment == "all" else f" for {claim.segment}"
    when = f"{'on' if days[1] - days[0] == 1 else 'over'} {day_span(days)}"
    if math.isnan(gap.value):
        return f"{metric.title}{among} cannot be compared {when}"
    versus += f" for {claim.versus_segment}" if claim.versus_segment else ""
    value, baseline = (number(level, metric.percent) for level in (gap.value, gap.baseline))
    return (
        f"{metric.title}{among} {when}: {value} in {claim.arm} against {baseline} in {versus}, "
        f"a gap of {_change(claim, gap)}"
    )


def reading_sentences(claim: Claim, days: tuple[int, int], read: Effect, noise_reduced: Effect) -> list[str]:
    """Of an A/B test."""
    metric = describe(claim.metric)
    treated, holdout = (number(level, metric.percent) for level in (read.value, read.baseline))
    return [
        f"{metric.title} over {day_span(days)}: the test in {claim.arm} read {treated} for the treated "
        f"against {holdout} for the holdout, a gap of {_change(claim, read)}",
        f"The verdict rests on the noise-reduced gap, {_change(claim, noise_reduced)}",
    ]


def identity_clause(unequal: int, days: int) -> str:
    return (
        f"they differ on {unequal:,} of {days:,} simulated days" if unequal else "they are equal on every day"
    )


def control_clause(claim: Claim, effect: Effect, explained: Interval | None) -> str:
    """How the gap compares with the control's. In the metric's units, as the two baselines differ."""
    assert claim.minus
    clause = (
        f"That gap is {_amount(claim, effect.value)}, and {_amount(claim, effect.baseline)} between "
        f"{claim.minus.arm} and {claim.minus.versus}, a difference of {_change(claim, effect, amounts=True)}"
    )
    if explained and explained.low > 1:
        return f"{clause}, so the control turns the gap around"
    if explained and explained.low > 0:
        share = f"{explained.mean:.0%} of the gap ({explained.low:.0%} to {explained.high:.0%})"
        return f"{clause}, so {share} vanishes in the control"
    return clause


def caveats(
    claim: Claim, verdict: Verdict, as_claimed: bool, needed: int | None, used: int, replicates: int
) -> list[str]:
    """What else a reader needs in order to understand the verdict."""
    if used == 0:
        return ["no verdict, as no replicate has data in every arm"]
    notes = [f"only {used} of {replicates} replicates had data"] if used < replicates else []
    if claim.within is not None:
        size, relative = claim.margin
        notes.append(
            f"the margin is {number(size, percent=True) if relative else _amount(claim, size).lstrip('+')}"
        )
    if verdict == "inconclusive" and not as_claimed:
        notes.append("the estimate points against the claim")
    if used == 1:
        notes.append("one replicate gives no verdict")
    elif verdict == "inconclusive":
        count = f"about {needed:,}" if needed else f"more than {MAX_REPLICATES:,}"
        notes.append(f"it would take {count} replicates to settle this")
    return notes


def _change(claim: Claim, effect: Effect, amounts: bool = False) -> str:
    """In the units of the claim's margin if it has one; else in %, where that has bounds and is wanted."""
    in_percent = not amounts if claim.within is None else claim.margin.relative
    if in_percent and effect.relative.bounded:
        interval = effect.relative
        mean, low, high = (
            number(x, percent=True, signed=True) for x in (interval.mean, interval.low, interval.high)
        )
    else:
        interval = effect.difference
        mean, low, high = (_amount(claim, x) for x in (interval.mean, interval.low, interval.high))
    return f"{mean} (95% interval {low} to {high})" if interval.bounded else mean


def _amount(claim: Claim, change: float) -> str:
    return number(change, describe(claim.metric).percent, signed=True, points=True)
