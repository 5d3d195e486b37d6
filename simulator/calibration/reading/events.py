"""Where clicks have rows of their own, marks the impression that each belongs to."""

from collections.abc import Mapping

from simulator.analysis.numbers import counted
from simulator.calibration.database import Database
from simulator.calibration.reading.columns import listing
from simulator.core.errors import InputError

IMPRESSIONS = (
    "impression",
    "exposure",
    "imp",
    "expose",
    "exposed",
    "show",
    "shown",
    "display",
    "view",
    "曝光",
)
CLICKS = ("click", "clicked", "clk", "tap", "点击")
MAX_UNMATCHED = 0.1
"""Some clicks follow impressions from before the log began. With more, the rows do not match."""
CLOCK_SKEW = 60
"""In seconds: how long before its impression a click may be logged."""


def fold_events(database: Database, column: str, named: Mapping[str, list[str]]) -> list[str]:
    """Leaves the impressions in `rows`, each with its `click`. With no impressions, leaves the clicks."""
    counts = dict(
        database.run(
            """SELECT event, count(*) AS size FROM rows WHERE event NOT NULL
            GROUP BY event ORDER BY size DESC, event"""
        ).fetchall()
    )
    shown, clicked = _kinds(counts, column, named)
    [total] = database.row("SELECT count(*) FROM rows")
    database.run("DELETE FROM rows WHERE item_id IS NULL OR NOT list_contains(?, event)", shown + clicked)
    [kept] = database.row("SELECT count(*) FROM rows")
    notes = [f"Events in column '{column}': impression={listing(shown)}; click={listing(clicked)}."]
    if kept < total:
        others = [event for event in counts if event not in shown + clicked]
        notes.append(
            f"Left out {counted(total - kept, 'row')} "
            + (f"of other events: {listing(others)}." if others else "with no item.")
        )
    if shown:
        database.run("CREATE TEMP TABLE clicks AS FROM rows WHERE list_contains(?, event)", clicked)
        database.run("DELETE FROM rows WHERE list_contains(?, event)", clicked)
        notes += _mark_clicks(database, column)
    database.run("ALTER TABLE rows DROP COLUMN event")
    return notes


def _kinds(
    counts: dict[str, int], column: str, named: Mapping[str, list[str]]
) -> tuple[list[str], list[str]]:
    for kind, values in named.items():
        if absent := [value for value in values if value not in counts]:
            raise InputError(f"--event {kind}={absent[0]}: column '{column}' holds only {listing(counts)}")
    clicked = named.get(
        "click", [each for each in CLICKS if each in counts and each not in named.get("impression", ())]
    )
    rest = [event for event in counts if event not in clicked]
    # Only the plainest word counts: beside `impression`, a `view` is of the item's own page.
    usual = [event for event in IMPRESSIONS if event in rest][:1]
    shown = named.get("impression", usual or (rest if "click" in named and len(rest) == 1 else []))
    if not clicked or not (shown or "impression" in named or not rest):
        raise InputError(
            f"column '{column}' holds the events {listing(counts)}. Say which is which, with "
            "--event impression=VALUE --event click=VALUE; if none is an impression, give --event impression="
        )
    return shown, clicked


def _mark_clicks(database: Database, column: str) -> list[str]:
    """A click belongs to the latest impression of its item that shares its request, user and position."""
    roles = database.names("rows")
    keys = [
        role
        for role in ("request_id", "user_id", "position")
        if role in roles and _is_on_clicks(database, role)
    ]
    if not {"request_id", "user_id"} & set(keys):
        raise InputError(
            "its clicks have no user or request to find their impressions by; "
            "name one with --column user_id=NAME or --column request_id=NAME"
        )
    key, time = f"hash(item_id, {', '.join(keys)})", "timestamp" if "timestamp" in roles else "0"
    skew = "'infinity'::DOUBLE" if "request_id" in keys else CLOCK_SKEW
    database.run(
        f"""CREATE TEMP TABLE candidates AS SELECT rowid AS id, {key} AS key, {time} AS time FROM rows
            WHERE {key} IN (SELECT {key} FROM clicks);
        CREATE TEMP TABLE matches AS
            SELECT click.key, count(*) AS clicks,
                coalesce(earlier.time, if(later.time - click.time <= {skew}, later.time, NULL)) AS time
            FROM (SELECT {key} AS key, {time} AS time FROM clicks) AS click
            ASOF LEFT JOIN candidates AS earlier ON click.key = earlier.key AND click.time >= earlier.time
            ASOF LEFT JOIN candidates AS later ON click.key = later.key AND click.time < later.time
            GROUP BY ALL;
        ALTER TABLE rows ADD COLUMN click BOOLEAN DEFAULT false;
        UPDATE rows SET click = true WHERE rowid IN (
            SELECT id FROM candidates JOIN matches USING (key, time)
            QUALIFY row_number() OVER (PARTITION BY key, time ORDER BY id) <= clicks)"""
    )
    total, lost = database.row(
        "SELECT sum(clicks), coalesce(sum(clicks) FILTER (time IS NULL), 0) FROM matches"
    )
    if lost > MAX_UNMATCHED * (total or 0):
        raise InputError(
            f"{lost:,} of its {total:,} clicks follow no impression with the same item_id, "
            f"{', '.join(keys)}. "
            "Leave out a column that differs between the two, like --column request_id=. If each row is an "
            f"impression and '{column}' is its outcome, give --column click={column} --event click=VALUE"
        )
    [marked] = database.row("SELECT count(*) FILTER (click) FROM rows")
    again = (total or 0) - lost - marked
    left_out = {"that follow no impression": lost, "on an impression that was clicked already": again}
    return [f"Left out {counted(count, 'click')} {why}." for why, count in left_out.items() if count]


def _is_on_clicks(database: Database, role: str) -> bool:
    """A user is blank on both rows or on neither. A request or a position may be on the impression alone."""
    filled = f"avg(({role} NOT NULL)::INTEGER)"
    on_clicks, on_impressions = database.row(f"SELECT (SELECT {filled} FROM clicks), {filled} FROM rows")
    return bool(on_clicks and on_impressions) and (role == "user_id" or on_clicks > 0.9 * on_impressions)
