"""Re-uploads: an item that flopped is taken down and posted again, under a new id."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Ints, ints, slots_of
from simulator.core.settings import Share, setting
from simulator.core.tables import PerItem, Vacancies, joined, reset, take_rows
from simulator.world.measuring import Definition, Family, Members, Reading, Traffic
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.population.population import Supply
from simulator.world.population.topics import unit_length
from simulator.world.settings import OffByDefault


class ReuploadSettings(OffByDefault):
    """Some authors take a flop down and post it again under a new id."""

    authors: Share = setting(0.3, "Share of authors who do.", (0.05, 0.5))
    after_days: int = setting(5, "Age at which an item is judged.", (3, 10), ge=1, le=3650)
    flop: Share = setting(
        0.5, "A flop has under this share of the mean clicks of items of its age.", (0.2, 0.8)
    )
    max_times: int = setting(3, "Most re-uploads of one work.", (1, 5), ge=1, le=1000)
    disguise: float = setting(
        0.1, "Noise added to its content vector, per dimension.", (0.03, 0.15), ge=0, le=2
    )


class _Items(NamedTuple):
    times_posted_before: PerItem[Ints]


class ReuploadMetrics(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        shown = traffic.slates != EMPTY
        again = shown & members.population.reposted[traffic.slates]
        return {"sums": np.array([shown.sum(), again.sum(), (again & traffic.clicks).sum()])}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        exposures, on_copies, clicks = totals["sums"]
        yield Reading("reupload_traffic", on_copies, exposures)
        yield Reading("reupload_ctr", clicks, on_copies)
        arrivals = members.population.arrivals[members.items[members.population.arrivals]]
        again = members.population.reposted[arrivals]
        yield Reading("reupload_arrivals", again.sum(), len(arrivals))
        if members.suspects is not None:
            caught = np.isin(arrivals, members.suspects)
            yield Reading("reuploads_caught", (caught & again).sum(), again.sum())
            yield Reading("honest_caught", (caught & ~again).sum(), (~again).sum())


@mechanism("reupload")
class Reuploads(Mechanism):
    groups: ClassVar = {"reupload": ReuploadSettings}
    family = ReuploadMetrics
    measure = "reuploads", "The traffic of re-uploads, and how well they are spotted."
    metrics: ClassVar = {
        "reupload_traffic": Definition(
            "Traffic on re-uploads",
            "Share of exposures that went to works which had already flopped.",
            True,
            "both",
        ),
        "reupload_ctr": Definition("CTR of re-uploads", "Their clicks over their exposures.", True, "both"),
        "reupload_arrivals": Definition(
            "Re-uploads among arrivals", "Share of the day's new ids that are re-uploads.", True, "items"
        ),
        "reuploads_caught": Definition(
            "Re-uploads caught",
            "Share of arriving re-uploads that `system.duplicates` took for a copy.",
            True,
            "items",
        ),
        "honest_caught": Definition(
            "Honest items caught",
            "Share of arriving first postings that `system.duplicates` took for a copy.",
            True,
            "items",
        ),
    }

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.items = _Items(ints(0))
        self._arriving = _Items(ints(0))
        """The copies that are the last of today's arrivals, until they have their slots."""

    @property
    def settings(self) -> ReuploadSettings:
        return self.world.settings.of(ReuploadSettings)

    def revise_supply(self, day: int, supply: Supply) -> Supply:
        """To users a copy is the same work, and as stale. To the platform it is new, and a little off."""
        flops, population = self._flops(day, supply.staying), self.world.population
        if not len(flops):
            return supply
        public, hidden = take_rows(population.catalogue, flops), take_rows(population.items, flops)
        disguise = self.settings.disguise * self.world.settings.noise(
            self.world.makeup, "disguise", hidden.origin, day
        )
        public = public._replace(
            birth_day=ints(len(flops), fill=day), content=unit_length(public.content + disguise)
        )
        hidden = hidden._replace(clicks=np.zeros_like(hidden.clicks))
        self._arriving = _Items(self.items.times_posted_before[flops] + 1)
        supply.staying[flops] = False
        return Supply(supply.staying, joined([supply.public, public]), joined([supply.hidden, hidden]))

    def reset_slots(self, vacancies: Vacancies) -> None:
        self.items, times, arrivals = (
            reset(self.items, vacancies),
            self._arriving.times_posted_before,
            self.world.population.arrivals,
        )
        self.items.times_posted_before[arrivals[len(arrivals) - len(times) :]] = times
        self._arriving = _Items(ints(0))

    def _flops(self, day: int, staying: Bools) -> Ints:
        """The slots of the items that are posted again today."""
        settings, catalogue, clicks = (
            self.settings,
            self.world.population.catalogue,
            self.world.population.items.clicks,
        )
        judged = slots_of(staying & (day - catalogue.birth_day == settings.after_days))
        if not len(judged):
            return judged
        willing = self.world.makeup.uniform("re-uploader", catalogue.author[judged]) < settings.authors
        flopped = clicks[judged] < settings.flop * clicks[judged].mean()
        return judged.compress(
            willing & flopped & (self.items.times_posted_before[judged] < settings.max_times)
        )
