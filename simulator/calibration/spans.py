"""Measures a log of any length as spans that are short enough to simulate."""

import math

from simulator.calibration.database import Database
from simulator.calibration.moments import Moments, measure
from simulator.calibration.reading.account import Reading

MAX_DAYS = 90


def measure_log(database: Database, reading: Reading) -> Moments:
    """A long log is cut into equal spans, which are laid side by side as one short log of a larger platform.

    Each span gets users and items of its own, so every figure per user or per item is that of one span.
    """
    days = reading.counts.get("day", 1)
    spans, table = math.ceil(days / MAX_DAYS), "log"
    if spans > 1:
        table, ids = "spans", sorted(reading.roles & {"user_id", "item_id", "request_id"})
        own = ", ".join(f"if({role} IS NULL, NULL, hash({role}, span)) AS {role}" for role in ids)
        database.run(
            f"""CREATE TEMP VIEW spans AS
            SELECT * REPLACE ({own}, day - (span * {days} + {spans - 1}) // {spans} AS day)
            FROM (SELECT *, day * {spans} // {days} AS span FROM log)"""
        )
    moments = measure(database, table, reading.roles)
    moments.figures["spans"] = spans
    moments.figures |= {
        f"all_{noun}s": reading.counts[noun] for noun in ("user", "item") if noun in reading.counts
    }
    if reading.slate:
        moments.figures["slate"] = reading.slate
    return moments
