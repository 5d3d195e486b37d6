"""Which role a column's name gives it."""

import re
from collections.abc import Collection, Mapping, Sequence

from simulator.core.errors import InputError, unknown_name
from simulator.core.headers import fold

_TIMES = (
    "datetime event_time event_timestamp ts time_ms impression_time show_time exposure_time request_time "
    "log_time unix_time created_at date event_date day time dt"
)
"""Columns of time agree with each other, so the finest comes first."""
NAMES = {
    "item_id": [
        "item product_id product article_id content_id video_id movie_id ad_id doc_id document_id news_id "
        "listing_id track_id song_id iid",
        "adgroup_id goods_id photo_id book_id business_id parent_asin",
        "asin",
    ],
    "position": [
        "pos rank slot slot_position display_position item_position",
        "show_pos show_position list_position positions",
    ],
    "click": ["clicked clicks is_click is_clicked was_clicked has_click label", "clk is_clk if_click labels"],
    "user_id": ["user uid customer_id customer visitor_id member_id", "reviewer_id", "device_id"],
    "request_id": ["request req_id slate_id page_view_id list_id", "impression_id"],
    "timestamp": _TIMES.split(),
    "category": ["category_id cat topic topic_id genre"],
    "propensity": ["propensity_score pscore action_prob logging_prob"],
    "event": [],
    "rating": ["ratings stars overall", "score"],
    "liked": ["like likes is_like is_liked"],
    "followed": ["follow is_follow"],
    "shared": ["share is_share is_forward"],
    "commented": ["comment is_comment"],
    "disliked": ["dislike is_dislike is_hate"],
    "bought": ["sale spend purchase purchased is_buy converted conversion"],
}
"""Each role's other names, in ranks: an earlier rank wins. Case, spaces and punctuation do not count."""
AFTER_CLICK = {
    "liked": "like",
    "followed": "follow",
    "shared": "share",
    "commented": "comment",
    "disliked": "dislike",
    "bought": "sale",
}
"""The signal behind each role."""
OUTCOMES = ("rating", *AFTER_CLICK)
"""These roles go by name only if their columns hold numbers or flags."""
SLATES = "items item_ids slate shown impressions inview article_ids_inview recommendations"
CLICKED_ITEMS = "article_ids_clicked clicked_item clicked_items clicked_item_id clicked_item_ids clicked_ids"
EVENTS = "event event_type event_name action action_type behavior behavior_type behaviour interaction_type"
"""Names that give a role only if the values bear it out."""


def is_among(name: str, names: str) -> bool:
    return fold(name) in map(fold, names.split())


def words_of(name: str) -> set[str]:
    """`showPos` and `show_pos` both hold `show` and `pos`."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+", name)}


def listing(names: Collection[str]) -> str:
    shown = [name[:40] or "(no name)" for name in list(names)[:40]]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def parse_choices(arguments: Sequence[str]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for argument in arguments:
        role, equals, name = argument.partition("=")
        role = role.strip().casefold()
        if not equals:
            raise InputError(f"--column {argument}: write it as ROLE=NAME, like item_id=sku")
        if role not in NAMES:
            raise InputError(f"--column {argument}: {unknown_name('role', role, NAMES)}")
        if role in chosen:
            raise InputError(f"--column names {role} twice")
        chosen[role] = name.strip()
    return chosen


def known_names(chosen: Mapping[str, str]) -> set[str]:
    """Folded. A header has more of them than any other row."""
    names = [" ".join([role, *ranks]) for role, ranks in NAMES.items() if role not in OUTCOMES]
    usual = " ".join([*names, SLATES, EVENTS]).split()
    return {fold(name) for name in [*usual, *chosen.values()] if fold(name) and not name.isdecimal()}


def chosen_places(header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    places = {role: _named(header, role, name) for role, name in chosen.items() if name}
    if len(set(places.values())) < len(places):
        raise InputError("--column gives one column two roles")
    return places


def _named(header: Sequence[str], role: str, name: str) -> int:
    exact = [place for place, cell in enumerate(header) if cell == name]
    found = exact or [place for place, cell in enumerate(header) if fold(cell) == fold(name) != ""]
    if not found and name.isdecimal():
        if len(name) > 9 or not 1 <= int(name) <= len(header):
            raise InputError(f"--column {role}={name}: the columns are numbered from 1 to {len(header)}")
        return int(name) - 1
    if not found:
        raise InputError(f"--column {role}={name}: {unknown_name('column', name, header)}")
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called '{name}'; give one's number, like {found[0] + 1}")
    return found[0]


def usual_place(free: Mapping[int, str], role: str) -> int | None:
    """Of the columns that have no role yet. A nested field may go by its last name, as in `context.rank`."""
    for names in (free, {place: name.rpartition(".")[2] for place, name in free.items()}):
        for rank in [role, *NAMES[role]]:
            if found := [place for place, name in names.items() if is_among(name, rank)]:
                return only(found, free, role)
    return None


def only(found: Sequence[int], names: Mapping[int, str], role: str) -> int | None:
    if len(found) > 1:
        rivals = " and ".join(f"'{names[place]}'" for place in found)
        raise InputError(f"{rivals} could each be {role}; pick one with --column {role}=NAME")
    return found[0] if found else None
