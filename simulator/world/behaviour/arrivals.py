"""When users come. Whether one does is drawn for each spell of the day, so the tick only batches them."""

from collections.abc import Callable, Iterator

import numpy as np

from simulator.core.arrays import Doubles, Ints, Longs
from simulator.core.draws import Draws

QUARTER_HOURS = 96


class Arrivals:
    """Of one day."""

    def __init__(self, day: int, ticks: int, spells: int, pace: Doubles, luck: Draws) -> None:
        """`pace` is the wish to visit in each quarter of an hour, against the usual."""
        self._day, self._ticks, self._spells, self._luck = day, ticks, spells, luck
        self._times, self._wish_so_far = np.arange(QUARTER_HOURS + 1), np.append(0, np.cumsum(pace))
        self._coming: dict[int, tuple[Ints, Longs]] = {}
        """For the latest spell, its visitors in the order that they arrive, and the tick of each."""

    def in_tick(
        self, tick: int, ids: Longs, wishes: Callable[[float], tuple[Ints, Doubles]]
    ) -> Iterator[tuple[int, Ints]]:
        """Each spell that the tick touches, with its visitors. Serve one before asking for the next.

        `wishes` gives the users, and the visits that each would make in a spell of some pace.
        """
        for spell in range(tick * self._spells // self._ticks, -(-(tick + 1) * self._spells // self._ticks)):
            if spell not in self._coming:
                self._coming = {spell: self._draw(spell, ids, wishes)}
            users, ticks = self._coming[spell]
            yield spell, users[slice(*np.searchsorted(ticks, [tick, tick + 1]))]

    def _draw(
        self, spell: int, ids: Longs, wishes: Callable[[float], tuple[Ints, Doubles]]
    ) -> tuple[Ints, Longs]:
        length = QUARTER_HOURS / self._spells
        first, last = np.interp(
            (spell % self._spells + np.arange(2)) * length, self._times, self._wish_so_far
        )
        users, wanted = wishes(round((last - first) / length, 12))
        users = users[self._luck.uniform("visit", ids[users], spell) < -np.expm1(-wanted)]
        keys = self._luck.keys("arrival", ids[users], spell)
        order = np.argsort(keys)
        times = np.interp(
            first + (last - first) * (keys[order] / 2.0**64 + 0.5), self._wish_so_far, self._times
        )
        ticks = self._day * self._ticks + (times * self._ticks / QUARTER_HOURS).astype(np.int64)
        edges = spell * self._ticks // self._spells, ((spell + 1) * self._ticks - 1) // self._spells
        return users[order], ticks.clip(*edges)
