"""What each method of a plug-in must return. Each check gives the result in the types that kernels take.

Kernels check no bounds, so nothing may reach them unchecked.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints
from simulator.core.batches import Candidates
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Channel, Source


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


def _refuse_repeats(items: NDArray[Any]) -> None:
    ordered = np.sort(items, axis=1)
    _refuse_any(ordered[:, 1:] == ordered[:, :-1], ordered[:, 1:], "twice for one request")


def _refuse_strangers(items: NDArray[Any], given: Ints) -> None:
    _refuse_any(~_in_rows(items, given) | (items.astype(np.int32) != items), items, "which it was not given")


def _refuse_forbidden(items: NDArray[Any], source: Source, batch: Batch) -> None:
    _refuse_any(~np.isin(items, source.pool(batch.view)), items, "which is not in its pool")
    _refuse_any(_in_rows(items, batch.hidden), items, "which is in `batch.hidden` for that request")


def _items_of(result: object, most: tuple[int, ...]) -> NDArray[Any]:
    if not (isinstance(result, tuple) and len(result) == 2):
        raise BrokenContractError(f"{type(result).__name__}, not Candidates(items, scores)")
    return _table(result[0], "items", "iu", most, narrower=True).astype(np.int64)


def _candidates(items: NDArray[Any], scores: object, width: int) -> Candidates:
    found = Candidates.blank(len(items), width)._replace(items=_lists(items, width))
    found.scores[:, : items.shape[1]] = _scores_of(scores, items)
    return found


def _lists(items: NDArray[Any], width: int) -> Ints:
    _refuse_repeats(items)
    _refuse_any(items[:, :-1] == EMPTY, items[:, 1:], "after an EMPTY; rows fill from the left")
    lists = np.full((len(items), width), EMPTY, np.int32)
    lists[:, : items.shape[1]] = items
    return lists


def finds(result: Any, channel: Channel, model: object, batch: Batch) -> Candidates:
    items = _items_of(result, (len(batch.hidden), channel.quota))
    _refuse_forbidden(items, channel, batch)
    return _candidates(items, result[1], channel.quota)


def merged(result: Any, merger: object, model: object, found: list[Candidates], batch: Batch) -> Candidates:
    offered = np.concatenate([each.items for each in found], axis=1)
    items = _items_of(result, offered.shape)
    _refuse_strangers(items, offered)
    return _candidates(items, result[1], offered.shape[1])


def scores(result: object, stage: object, model: object, items: Ints, *rest: object) -> Floats:
    return _scores_of(result, items)


def predictions(
    result: object, stage: object, model: object, items: Ints, *rest: object
) -> Floats | dict[str, Floats]:
    if isinstance(result, Mapping) and result:
        return {str(name): _scores_of(each, items) for name, each in result.items()}
    return _scores_of(result, items)


def values(
    result: object, objective: object, model: object, given: object, items: Ints, *rest: object
) -> object:
    return predictions(result, objective, model, items)


def draws(result: object, explorer: object, model: object, count: int, view: object) -> Floats:
    return _scores_of(result, np.zeros(count, np.int32))


def placed(result: object, placement: Source, model: object, slates: Ints, batch: Batch) -> Ints:
    items = _table(result, "items", "iu", slates.shape).astype(np.int64)
    _refuse_forbidden(items, placement, batch)
    _refuse_repeats(items)
    return np.ascontiguousarray(items, np.int32)


def picks(
    result: object, reranker: object, model: object, ranked: Candidates, pinned: Ints, batch: Batch
) -> Ints:
    items = _table(result, "items", "iu", pinned.shape, narrower=True).astype(np.int64)
    _refuse_strangers(items, ranked.items)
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


_LIFE_CYCLE = dict.fromkeys(("blank", "reset_slots", "begin_day", "train", "prepare"), anything)
CHECKS: dict[str, dict[str, Callable[..., Any]]] = {
    "channel": {**_LIFE_CYCLE, "pool": anything, "serves": anything, "recall": finds},
    "merge": {**_LIFE_CYCLE, "merge": merged},
    "pre-ranker": {**_LIFE_CYCLE, "score": scores},
    "ranker": {**_LIFE_CYCLE, "score": predictions, "chances": scores},
    "objective": {**_LIFE_CYCLE, "value": values},
    "re-ranker": {**_LIFE_CYCLE, "rerank": picks},
    "explorer": {**_LIFE_CYCLE, "draws": draws},
    "placement": {**_LIFE_CYCLE, "pool": anything, "place": placed},
    "click model": {"click_chances": chances, "clicks": clicks},
    "metric": {"measure": rate},
}
"""By role and method."""
