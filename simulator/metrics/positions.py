"""CTR by position: as logged, as the ranker learned it, and as it truly is."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Doubles, Floats
from simulator.core.batches import Served
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic

_CURVES = {"learned": ("chances", "chances_on_top"), "true": ("true_chances", "true_chances_on_top")}


def reversals(values: Floats) -> Doubles:
    """By request and serving position: pairs of candidates ordered unlike at the first, and all pairs."""
    present = np.isfinite(values)
    scores = np.where(present, values, np.nan)
    gaps = scores[..., :, None] - scores[..., None, :]
    count = present.sum(axis=-1)
    return np.stack([(gaps * gaps[:, :1] < 0).sum(axis=(2, 3)), count * (count - 1.0)], axis=1)


class PositionCurves(Family):
    def digest(self, served: Served) -> dict[str, NDArray[Any]]:
        audit, (rows, size) = served.audit, served.slates.shape
        extras = {name: audit[name] for pair in _CURVES.values() for name in pair if name in audit}
        for way in ("ctr", "bid", "sum") if "chances" in audit else ():
            extras[f"shift_{way}"] = np.zeros((rows, 2, size), np.float32)
            if "rescored" in audit:
                extras[f"shift_{way}"][: len(audit["rescored"][way])] = reversals(audit["rescored"][way])
        return extras

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        extras, shown = traffic.extras, traffic.slates != EMPTY
        if not extras:
            return {}
        counts = {"logged": np.stack([traffic.clicks.sum(axis=0), shown.sum(axis=0)]).astype(float)}
        for curve, names in _CURVES.items():
            if names[0] in extras:
                counts[curve] = np.stack(
                    [extras[name].sum(axis=0, where=shown, dtype=float) for name in names]
                )
        return counts | {
            name: extras[name].sum(axis=0, dtype=float) for name in extras if name.startswith("shift_")
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        for curve, (amounts, pers) in totals.items():
            if curve == "logged":  # Against the clicks that these exposures would get at the top's CTR.
                pers = pers * amounts[0] / max(pers[0], 1)
            for position, (amount, per) in enumerate(zip(amounts, pers, strict=True), 1):
                yield Reading(f"position_{curve}.{position}", amount, per)
