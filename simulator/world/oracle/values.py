"""The oracle: the exact value of the best slate that each stage of the funnel still allowed.

The sets are nested, so one best slate is improved as the pre-ranked, the recalled and the rest are offered.
The better it gets, the more of the rest its gates rule out unseen.
"""

import numpy as np

from simulator.core.arrays import Doubles, Ints, filled, unsigned
from simulator.core.batches import Requests, Served
from simulator.core.jit import helper, kernel
from simulator.core.threads import by_rows
from simulator.kernels.prefetch import prefetch_row
from simulator.kernels.vectors import WidthHint, expect, width_hint
from simulator.world.behaviour.attraction import (
    Scene,
    Viewer,
    attract_slate,
    focus,
    span_of,
    viewer_for,
)
from simulator.world.behaviour.click_models import ClickModel
from simulator.world.oracle.best_slate import BestSlate, begin, best_slate_for, enter, settle, write_out
from simulator.world.oracle.catalogue_index import (
    CatalogueIndex,
    Search,
    begin_search,
    search_of,
    sift,
    sweep,
)
from simulator.world.truth import Values

_LIVE, _RECALLED, _PRERANKED, _RANKED, _SHOWN = range(5)


def slate_values(
    scene: Scene, index: CatalogueIndex, click_model: ClickModel, requests: Requests, served: Served
) -> tuple[Values, Doubles]:
    """The values, and the attraction of each item shown."""

    def work(part: slice) -> Doubles:
        own, search, size = requests.rows(part), search_of(index), served.slates.shape[1]
        slates, most = np.zeros((len(Values._fields), len(own.users), size)), len(search.candidates)
        spaces = viewer_for(scene, own, most), search, best_slate_for(scene, most, size)
        stages = served.recalled[part], served.ranked[part], served.slates[part]
        _slate_values(scene, index, own, *stages, *spaces, width_hint(scene.vector), slates)
        return slates

    parts = by_rows(work, len(served.slates))
    slates = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
    return Values(*np.einsum("ijk->ij", click_model.click_chances(slates))), slates[_SHOWN]


@kernel
def _slate_values(
    scene: Scene,
    index: CatalogueIndex,
    requests: Requests,
    recalled: Ints,
    ranked: Ints,
    shown: Ints,
    viewer: Viewer,
    search: Search,
    best: BestSlate,
    hint: WidthHint,
    slates: Doubles,
) -> None:
    expect(hint, scene.vector.shape[1])
    expect(hint, viewer.pulls.shape[1])
    expect(hint, search.probes.shape[1])
    expect(hint, 4 * len(search.codes))
    sweeps = 1 if len(scene.pairs.odds) else len(index.first_promise)
    for row in range(len(shown)):
        user, won = requests.users[row], 0
        prefetch_row(ranked, row)
        prefetch_row(recalled, row)
        focus(scene, requests, row, viewer)
        for stage in (_SHOWN, _RANKED):
            slate = shown[row] if stage == _SHOWN else ranked[row]
            attract_slate(scene, viewer, row, user, slate, slates[stage, row])
        begin_search(scene, index, viewer, user, search)
        begin(scene, user, best)
        first, end = span_of(scene.favourites, user)
        for stage in (_PRERANKED, _RECALLED, _LIVE):
            for depth in range(sweeps if stage == _LIVE else 1):
                if len(scene.pairs.odds) and stage != _PRERANKED:
                    candidates = (
                        scene.pairs.live if stage == _LIVE else recalled[row, : filled(recalled[row])]
                    )
                elif stage == _LIVE:
                    found = sweep(scene, index, user, depth, best.gates, search)
                    if depth == 0:
                        found = _add_favourites(viewer, row, scene.favourites.items[first:end], search, found)
                    candidates = search.candidates[:found]
                elif stage == _RECALLED:
                    items = recalled[row, : filled(recalled[row])]
                    found = sift(scene, index, user, items, best.gates, search)
                    if first < end:
                        found = _add_favourites(viewer, row, items, search, found)
                    candidates = search.candidates[:found]
                else:
                    candidates = ranked[row, : filled(ranked[row])]
                count = enter(scene, viewer, row, user, candidates, best, won)
                if count > won:
                    won = settle(scene, viewer, best, count)
            write_out(scene, viewer, user, best, won, slates[stage, row])


@helper
def _add_favourites(viewer: Viewer, row: int, items: Ints, search: Search, count: int) -> int:
    """Adds those among the items to the search's `count` candidates, and returns the new count."""
    for item in items:
        search.candidates[count] = item
        count += viewer.favoured[unsigned(item)] == row
    return count
