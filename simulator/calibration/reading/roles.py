"""Gives columns their roles, by name and by what they hold, and stops where a click may have been missed."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from simulator.calibration.database import Database
from simulator.calibration.reading import columns as names
from simulator.calibration.reading.columns import is_among, listing, words_of
from simulator.calibration.reading.events import CLICKS, IMPRESSIONS
from simulator.calibration.reading.options import LogFile
from simulator.calibration.reading.slates import Values
from simulator.calibration.reading.source import Column, trimmed
from simulator.core.errors import InputError
from simulator.core.headers import fold

SAMPLE = 1000
INTERACTIONS = ("item_id", "user_id", "timestamp")
FEW_VALUES = 3
"""A column with no more values than this may tell clicks from the rest."""
_RATINGS = {"rating", "ratings", "stars", "score", "overall"}
_HINTS = {
    "click": {"click", "clicks", "clicked", "clk", "tap", "tapped", "ctr", "点击", "是否点击"},
    "position": {"pos", "position", "rank", "slot"},
    "timestamp": {"time", "timestamp", "date", "datetime", "ts", "day", "hour", "at"},
    "user_id": {"user", "uid", "visitor", "customer", "member", "viewer", "reader"},
}
"""Words in a name that are no proof of a role, but worth a question."""


class Roles(NamedTuple):
    places: dict[str, int]
    values: list[Values]
    has_slates: bool

    def unused(self) -> dict[int, str]:
        taken = set(self.places.values())
        return {place: each.column.name for place, each in enumerate(self.values) if place not in taken}


def find_roles(database: Database, columns: list[Column], file: LogFile) -> Roles:
    rows = database.run(f"SELECT * FROM cells LIMIT {SAMPLE}").fetchall()
    values = [Values(column, [row[place] for row in rows]) for place, column in enumerate(columns)]
    roles = Roles(names.chosen_places([column.name for column in columns], file.columns), values, False)
    places = roles.places

    def look_for(role: str, fits: Callable[[str, Values], bool] | None = None) -> None:
        if role in places or role in file.columns:
            return
        free = roles.unused()
        if fits is None:
            place = names.usual_place(free, role)
        else:
            place = names.only([place for place in free if fits(free[place], values[place])], free, role)
        if place is not None:
            places[role] = place

    # A slate comes first: EB-NeRD's `article_id` is the page that the slate was shown on.
    look_for("item_id", lambda name, held: _is_slate_name(name) and held.has_several())
    for role in names.NAMES:
        if role not in ("event", *names.OUTCOMES):
            look_for(role)
    look_for("item_id", lambda _, held: held.is_marked())
    look_for("timestamp", lambda name, held: fold(name) == "hour" and min(map(len, held.texts or [""])) >= 8)
    if "item_id" in places and _holds_slates(places, values):
        roles, items = roles._replace(has_slates=True), values[places["item_id"]]
        if not items.is_marked():
            look_for("click", lambda name, _: is_among(name, names.CLICKED_ITEMS))
            look_for("click", lambda _, held: held.is_flags() and held.runs_beside(items))
    elif not file.columns.get("click"):
        look_for("event", lambda name, held: _holds_events(name, held, file))
        if "click" not in places and "click" not in file.columns:
            look_for("event", lambda name, _: is_among(name, names.EVENTS))
            look_for("event", lambda _, held: any(text.lower() in IMPRESSIONS for text in held.texts))
    if "event" in places:
        places.pop("click", None)
    if places.keys() & {"click"} and not roles.has_slates:
        for role in names.AFTER_CLICK:
            look_for(role, partial(_is_outcome, role))
    elif not places.keys() & {"click", "event"} and not roles.has_slates:
        look_for("rating", lambda _, held: _is_rating(held) and held.is_numbers())
    _check_complete(database, roles, file)
    return roles


def hints(roles: Roles, filled: list[str], file: LogFile) -> Iterator[str]:
    for role in ("position", "timestamp", "user_id"):
        like = [name for name in roles.unused().values() if words_of(name) & _HINTS[role]]
        if like and role not in filled and role not in file.columns:
            yield f"No column was taken for {role}. If one of {listing(like)} is, add --column {role}=NAME."


def _is_outcome(role: str, name: str, held: Values) -> bool:
    """A count, such as an item's `likes`, is none. A sale may be the amount paid."""
    fits = held.is_flags() or (role == "bought" and held.is_numbers())
    return fits and not held.is_list() and is_among(name, " ".join([role, *names.NAMES[role]]))


def _is_slate_name(name: str) -> bool:
    """`items`, or the id in a list of records, like `items.id`."""
    outer, _, field = name.partition(".")
    return is_among(outer, names.SLATES) and (not field or is_among(field, "id item item_id"))


def _holds_slates(places: dict[str, int], values: list[Values]) -> bool:
    items = values[places["item_id"]]
    if items.is_list() or items.is_marked():
        return True
    if "position" in places and not values[places["position"]].has_several():
        return False
    clicks_beside = "click" in places and values[places["click"]].runs_beside(items)
    return (
        items.has_several_ids()
        or clicks_beside
        or (_is_slate_name(items.column.name) and items.has_several())
    )


def _holds_events(name: str, held: Values, file: LogFile) -> bool:
    words = {text.lower() for text in held.texts}
    clicks = file.events.get("click", CLICKS)
    if words & set(clicks) and words & set(file.events.get("impression", IMPRESSIONS)):
        return True
    # Clicks may come after all the impressions, and so past the rows that were looked at.
    return is_among(name, names.EVENTS) and bool(words & {*IMPRESSIONS[:2], *file.events.get("click", ())})


def _check_complete(database: Database, roles: Roles, file: LogFile) -> None:
    """A log with no click is cut down to the roles of interactions."""
    places, header = roles.places, [each.column.name for each in roles.values]
    is_marked = roles.has_slates and roles.values[places["item_id"]].is_marked()
    has_clicks = is_marked or bool(places.keys() & {"click", "event"})
    if "item_id" in places and not has_clicks and "click" not in file.columns:
        _check_no_click(database, roles)
    if missing := [
        role
        for role in INTERACTIONS[: 1 if has_clicks else 2 if "rating" in places else None]
        if role not in places
    ]:
        example = ", ".join((each.texts or [""])[0][:20] for each in roles.values[:40])
        cure = f"it has no header, and begins {example}; give" if header[0] == "1" else "give its name, or"
        raise InputError(
            f"no column for {' or '.join(missing)} among: {listing(header)}\n"
            f"{cure} its number from 1, with --column {missing[0]}=NAME. A log needs item_id and click; "
            f"or, if it holds only interactions, {', '.join(INTERACTIONS)}"
        )
    if file.events and not places.keys() & {"click", "event"}:
        raise InputError(f"--event needs --column event=NAME, which is one of: {listing(header)}")
    if not has_clicks:
        for role in places.keys() - {*INTERACTIONS, "category", "rating"}:
            del places[role]
    elif "click" not in file.columns:
        _check_not_totals(roles)


def _check_no_click(database: Database, roles: Roles) -> None:
    """Without a click, every row counts as an interaction. So nothing may suggest that it is less."""
    unused = roles.unused()
    doubtful = {
        place for place, name in unused.items() if words_of(name) & (_HINTS["click"] | _HINTS["position"])
    }
    if others := [place for place in unused if place not in doubtful and not _is_rating(roles.values[place])]:
        cells = ", ".join(f"lower({trimmed(f'c{place}::VARCHAR')}) AS c{place}" for place in others)
        tests = ", ".join(
            f"""count(c{place}) > 0 AND (
                approx_count_distinct(coalesce(c{place}, '')) BETWEEN 2 AND {FEW_VALUES}
                OR avg((coalesce(c{place}, '0') IN ('0', '0.0'))::INTEGER) > 0.5
                OR bool_or(c{place} IN {IMPRESSIONS[:2]}))"""
            for place in others
        )
        has_item = trimmed(f"c{roles.places['item_id']}::VARCHAR") + " NOT NULL"
        found = database.row(f"SELECT {tests} FROM (SELECT {cells} FROM cells WHERE {has_item})")
        doubtful |= {place for place, is_doubtful in zip(others, found, strict=True) if is_doubtful}
    if roles.has_slates:
        sign = "each row holds a list of items"
    elif "position" in roles.places:
        sign = "it has positions"
    elif doubtful:
        sign = f"{listing([unused[place] for place in sorted(doubtful)])} may say what was shown or clicked"
    else:
        return
    raise InputError(
        f"no column for click, though {sign}. "
        f"The columns with no role are: {listing(unused.values()) or 'none'}\n"
        "name it with --column click=NAME, or with --column event=NAME if clicks have rows of their own. "
        "If every row is something that a user chose, say so with --column click="
    )


def _is_rating(held: Values) -> bool:
    return bool(words_of(held.column.name) & _RATINGS) and not held.is_flags()


def _check_not_totals(roles: Roles) -> None:
    for place, name in roles.unused().items():
        counts = {text for text in roles.values[place].texts if re.fullmatch(r"\d+", text)}
        if is_among(name, "impressions exposures shows") and counts - {"1"}:
            raise InputError(
                f"column '{name}' suggests that each row sums up several impressions; export a row for each. "
                "If it has one already, name the click with --column click=NAME"
            )
