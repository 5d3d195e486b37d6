"""CTR by position: as logged, as the ranker learned it, and as it truly is."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Doubles, Floats, ints
from simulator.core.batches import Served, positions_from
from simulator.metrics.accuracy import predicted_ctr
from simulator.world.measuring import Columns, Family, Members, Reading, Traffic
from simulator.world.truth import Truth

_CURVES = {"learned": ("chances", "chances_on_top"), "true": ("true_chances", "true_chances_on_top")}


def reversals(values: Floats) -> Doubles:
    """By request and serving position: pairs of candidates ordered unlike at the first, and all pairs."""
    present = np.isfinite(values)
    scores = np.where(present, values, np.nan)
    gaps = scores[..., :, None] - scores[..., None, :]
    count = present.sum(axis=-1)
    return np.stack([(gaps * gaps[:, :1] < 0).sum(axis=(2, 3)), count * (count - 1.0)], axis=1)


class PositionCurves(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        assert truth.click_chances is not None and truth.click_chances_on_top is not None
        digests, rescored, (rows, size) = (
            predicted_ctr(served),
            served.diagnostics.rescored,
            served.slates.shape,
        )
        for way in ("ctr", "bid", "sum") if digests else ():
            digests[f"shift_{way}"] = np.zeros((rows, 2, size), np.float32)
            if rescored:
                digests[f"shift_{way}"][: len(rescored[way])] = reversals(rescored[way])
        return digests | {
            "positions": positions_from(ints(rows, fill=served.first_position), size),
            "true_chances": truth.click_chances,
            "true_chances_on_top": truth.click_chances_on_top,
        }

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        digests, shown = traffic.digests, traffic.slates != EMPTY
        if "positions" not in digests:
            return {}
        positions, width = digests["positions"][shown], digests["positions"].max(initial=0) + 1

        def by_position(*amounts: NDArray[Any]) -> Doubles:
            return np.array([np.bincount(positions, each[shown], width) for each in amounts], float)

        counts = {"logged": by_position(traffic.clicks, shown)}
        for curve, names in _CURVES.items():
            if names[0] in digests:
                counts[curve] = by_position(*(digests[name] for name in names))
        return counts | {
            name: digests[name].sum(axis=0, dtype=float) for name in digests if name.startswith("shift_")
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        for curve, (amounts, pers) in totals.items():
            if curve == "logged":  # Against the clicks that these exposures would get at the top's CTR.
                pers = pers * amounts[0] / max(pers[0], 1)
            for position, (amount, per) in enumerate(zip(amounts, pers, strict=True), 1):
                yield Reading(f"position_{curve}.{position}", amount, per)
