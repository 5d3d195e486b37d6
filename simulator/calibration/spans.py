"""Splits a log into fitted and held-out days, and measures either at any length."""

import math
from typing import NamedTuple

from simulator.calibration.database import Database
from simulator.calibration.moments import Moments, measure
from simulator.calibration.reading.account import Reading

MAX_DAYS, HELD_OUT_PART = 90, 5


class Split(NamedTuple):
    fitted_days: int
    held_days: int
    """The last fifth, or none of a log of fewer than five days."""

    @classmethod
    def of(cls, reading: Reading) -> "Split":
        days = reading.counts.get("day", 1)
        return cls(days - days // HELD_OUT_PART, days // HELD_OUT_PART)

    @property
    def is_held(self) -> str:
        """As SQL, for learning tastes. With no days to hold out, a fifth of the pairs of user and item is."""
        return (
            f"day >= {self.fitted_days}"
            if self.held_days
            else f"hash(user_id, item_id) % {HELD_OUT_PART} = 0"
        )


def measure_log(database: Database, reading: Reading, first_day: int = 0, days: int | None = None) -> Moments:
    """Many days are cut into equal spans, which are laid side by side as one short log of a larger platform.

    Each span gets users and items of its own, so every figure per user or per item is that of one span.
    """
    days = days or reading.counts.get("day", 1)
    spans, table = math.ceil(days / MAX_DAYS), "log"
    if "day" in reading.roles:
        table = f"""(SELECT * REPLACE (day - {first_day} AS day) FROM log
            WHERE day BETWEEN {first_day} AND {first_day + days - 1})"""
    counted = [noun for noun in ("user", "item") if noun in reading.counts]
    counts = database.row(
        f"SELECT {', '.join(f'count(DISTINCT {noun}_id)' for noun in counted)} FROM {table}"
    )
    if spans > 1:
        ids = sorted(reading.roles & {"user_id", "item_id", "request_id"})
        own = ", ".join(f"if({role} IS NULL, NULL, hash({role}, span)) AS {role}" for role in ids)
        table = f"""(SELECT * REPLACE ({own}, day - (span * {days} + {spans - 1}) // {spans} AS day)
            FROM (SELECT *, day * {spans} // {days} AS span FROM {table}))"""
    moments = measure(database, table, reading.roles)
    moments.figures["spans"] = spans
    moments.figures |= {f"all_{noun}s": count for noun, count in zip(counted, counts, strict=True)}
    if reading.slate:
        moments.figures["slate"] = reading.slate
    return moments
