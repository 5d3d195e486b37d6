"""Things that fall due at some tick. It is plain data, from which the calendar is booked."""

from typing import Generic, TypeVar

Parcel = TypeVar("Parcel")


class Inbox(Generic[Parcel]):
    def __init__(self) -> None:
        self._due: dict[int, list[Parcel]] = {}

    @property
    def ticks(self) -> list[int]:
        return list(self._due)

    def post(self, tick: int, parcel: Parcel) -> None:
        self._due.setdefault(tick, []).append(parcel)

    def collect(self, tick: int) -> list[Parcel]:
        """Those of that tick, in the order that they were posted."""
        return self._due.pop(tick, [])
