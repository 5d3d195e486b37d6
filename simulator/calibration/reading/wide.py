"""Turns a table with a column of ratings for each item into one with a row for each rating."""

import re

from simulator.calibration.database import Database
from simulator.calibration.reading.columns import usual_place
from simulator.calibration.reading.options import LogFile
from simulator.calibration.reading.roles import SAMPLE
from simulator.calibration.reading.slates import Values
from simulator.calibration.reading.source import Column, Source, trimmed

MIN_ITEMS = 10


def lengthened(database: Database, source: Source, file: LogFile) -> Source:
    """Any other table stays as it is."""
    names = {place: column.name for place, column in enumerate(source.columns)}
    if len(names) <= MIN_ITEMS or file.columns or any(column.is_list for column in source.columns):
        return source
    if any(usual_place(names, role) is not None for role in ("item_id", "click", "timestamp")):
        return source
    rows = database.run(f"SELECT * FROM cells LIMIT {SAMPLE}").fetchall()
    values = [Values(column, [row[place] for row in rows]) for place, column in enumerate(source.columns)]
    is_named = re.match(r"(?i)$|(user|uid|id$|unnamed|index|customer|person|respondent)", names[0])
    has_users = bool(is_named) or not values[0].is_numbers()
    items = values[1:] if has_users else values
    if names[0] == "1" or not all(
        each.is_numbers() for each in items
    ):  # With no header, columns have no meaning.
        return source
    cells = ", ".join(trimmed(f"c{place}") for place in range(len(values) - len(items), len(values)))
    database.run(
        f"""CREATE TEMP TABLE lengthened AS FROM (
            SELECT c0, generate_subscripts(cells, 1)::VARCHAR AS c1, unnest(cells) AS c2, surplus
            FROM (SELECT {"c0" if has_users else "(row_number() OVER ())::VARCHAR"} AS c0,
                [{cells}] AS cells, surplus
                FROM cells))
        WHERE c2 NOT NULL;
        CREATE OR REPLACE VIEW cells AS FROM lengthened"""
    )
    note = f"It has a row for each user, and ratings of {len(items):,} items. A blank was not rated."
    return Source([Column(name, "") for name in ("user_id", "item_id", "rating")], [*source.notes, note])
