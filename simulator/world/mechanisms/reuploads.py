"""Re-uploads: an item that flopped is taken down and posted again, under a new id."""

import numpy as np

from simulator.core.arrays import Bools, Ints, Longs, ints, slots_of
from simulator.core.draws import Draws
from simulator.core.public import DIMENSIONS, Catalogue
from simulator.world.population.items import ItemTruth
from simulator.world.population.topics import unit_length
from simulator.world.settings import ReuploadSettings


def flops(
    day: int, settings: ReuploadSettings, catalogue: Catalogue, truth: ItemTruth, staying: Bools, draws: Draws
) -> Ints:
    """The slots of the items that are posted again today."""
    judged = slots_of(staying & (day - catalogue.birth_day == settings.after_days))
    if not (settings.enabled and len(judged)):
        return ints(0)
    willing = draws.uniform("re-uploader", catalogue.author[judged]) < settings.authors
    flopped = truth.clicks[judged] < settings.flop * truth.clicks[judged].mean()
    return judged.compress(willing & flopped & (truth.reuploads[judged] < settings.max_times))


def copies(
    slots: Ints,
    ids: Longs,
    day: int,
    settings: ReuploadSettings,
    catalogue: Catalogue,
    truth: ItemTruth,
    draws: Draws,
) -> tuple[Catalogue, ItemTruth]:
    """To users it is the same work, and as stale. To the platform it is new, and looks a little different."""
    public, hidden = (
        Catalogue._make(column[slots] for column in catalogue),
        ItemTruth._make(column[slots] for column in truth),
    )
    disguise = settings.disguise * draws.normals("disguise", hidden.origin, DIMENSIONS, day)
    return (
        public._replace(
            id=ids, birth_day=ints(len(ids), fill=day), content=unit_length(public.content + disguise)
        ),
        hidden._replace(reuploads=hidden.reuploads + 1, clicks=np.zeros_like(hidden.clicks)),
    )
