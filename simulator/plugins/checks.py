"""What each method of a plug-in must return. Each check gives the result in the types that kernels take.

Kernels check no bounds, so nothing may reach them unchecked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints
from simulator.core.batches import Candidates
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Channel


class BrokenContractError(Exception):
    """The message follows 'returned'."""


def _table(
    result: object, what: str, kinds: str, shape: tuple[int, ...], narrower: bool = False
) -> NDArray[Any]:
    if not isinstance(result, np.ndarray):
        raise BrokenContractError(f"{type(result).__name__} for its {what}, not a NumPy array")
    if result.dtype.kind not in kinds:
        raise BrokenContractError(f"{what} of type {result.dtype}")
    fits = result.ndim == len(shape) and result.shape[:-1] == shape[:-1] and result.shape[-1] <= shape[-1]
    if result.shape != shape and not (narrower and fits):
        raise BrokenContractError(f"{what} of shape {result.shape}, not {shape}")
    return result


def _scores_of(result: object, items: NDArray[Any]) -> Floats:
    with np.errstate(over="ignore"):
        scores = _table(result, "scores", "fiub", items.shape).astype(np.float32, order="C")
    if not np.isfinite(scores[items != EMPTY]).all():
        raise BrokenContractError("a score that is NaN or infinite")
    scores[items == EMPTY] = -np.inf
    return scores


def _in_rows(items: NDArray[Any], others: Ints) -> Bools:
    """Whether each item is in its own row of the others."""
    starts = np.arange(len(items))[:, None] << 32
    return np.isin(starts + items, starts + others, kind="sort")


def _refuse_any(wrong: Bools, items: NDArray[Any], why: str) -> None:
    if (wrong := wrong & (items != EMPTY)).any():
        raise BrokenContractError(f"item {items[wrong][0]}, {why}")


def _lists(items: NDArray[Any], width: int) -> Ints:
    ordered = np.sort(items, axis=1)
    _refuse_any(ordered[:, 1:] == ordered[:, :-1], ordered[:, 1:], "twice for one request")
    _refuse_any(items[:, :-1] == EMPTY, items[:, 1:], "after an EMPTY; rows fill from the left")
    lists = np.full((len(items), width), EMPTY, np.int32)
    lists[:, : items.shape[1]] = items
    return lists


def finds(result: Any, channel: Channel, model: object, batch: Batch) -> Candidates:
    if not (isinstance(result, tuple) and len(result) == 2):
        raise BrokenContractError(f"{type(result).__name__}, not Candidates(items, scores)")
    items = _table(result[0], "items", "iu", (len(batch.hidden), channel.quota), narrower=True).astype(
        np.int64
    )
    _refuse_any(~np.isin(items, channel.pool(batch.view)), items, "which is not in its pool")
    _refuse_any(_in_rows(items, batch.hidden), items, "which is in `batch.hidden` for that request")
    found = Candidates.blank(len(items), channel.quota)._replace(items=_lists(items, channel.quota))
    found.scores[:, : items.shape[1]] = _scores_of(result[1], items)
    return found


def scores(result: object, stage: object, model: object, items: Ints, *rest: object) -> Floats:
    return _scores_of(result, items)


def picks(result: object, reranker: object, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
    items = _table(result, "items", "iu", pinned.shape, narrower=True).astype(np.int64)
    _refuse_any(
        ~_in_rows(items, ranked.items) | (items.astype(np.int32) != items), items, "which it was not given"
    )
    return _lists(items, pinned.shape[1])


def chances(result: object, model: object, attraction: Doubles) -> Doubles:
    found = _table(result, "chances", "fiub", attraction.shape).astype(np.float64)
    if not ((found >= 0) & (found <= 1)).all():
        raise BrokenContractError("a chance that is NaN, or outside 0 to 1")
    return found


def clicks(result: object, model: object, attraction: Doubles, luck: object) -> Bools:
    return np.array(_table(result, "clicks", "b", attraction.shape), order="C")


def rate(result: Any, *given: object) -> tuple[float, float]:
    if not (isinstance(result, tuple) and len(result) == 2 and all(np.ndim(part) == 0 for part in result)):
        raise BrokenContractError("something other than two numbers, a numerator and a denominator")
    if not np.isfinite(result).all():
        raise BrokenContractError("a number that is NaN or infinite")
    return float(result[0]), float(result[1])


def anything(result: object, *given: object) -> object:
    return result


_OF_A_STAGE = dict.fromkeys(("blank", "train", "reset_slots", "prepare"), anything)
CHECKS: dict[str, dict[str, Callable[..., Any]]] = {
    "channel": {**_OF_A_STAGE, "pool": anything, "serves": anything, "recall": finds},
    "pre-ranker": {**_OF_A_STAGE, "score": scores},
    "ranker": {**_OF_A_STAGE, "score": scores, "chances": scores},
    "re-ranker": {"rerank": picks},
    "click model": {"click_chances": chances, "clicks": clicks},
    "metric": {"measure": rate},
}
"""By role and method. These are the roles that a plug-in can fill."""
