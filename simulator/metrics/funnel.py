"""The stages of the funnel: what each loses, what it passes on, and how well it foretells the next."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Doubles, Ints, filled
from simulator.core.batches import Candidates, Served
from simulator.core.jit import kernel
from simulator.kernels.topk import best_first, keep_best
from simulator.world.measuring import Columns, Family, Members, Reading, Traffic
from simulator.world.truth import Truth

STAGES = ("regret_recall", "regret_prerank", "regret_rank", "regret_policy")


class Regret(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        return {"enjoyment_values": np.column_stack(truth.enjoyment_values)} if truth.enjoyment_values else {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        """By the prefix of the metrics' names: the five values, and the requests that have them."""
        values = {"": traffic.values, "enjoyment_": traffic.digests.get("enjoyment_values")}
        totals = {}
        for prefix, each in values.items():
            if each is not None and (len(known := each[~np.isnan(each[:, 0])]) or not len(each)):
                totals[prefix] = np.append(np.einsum("ij->j", known), len(known))
        return totals

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        for prefix, (*values, requests) in totals.items():
            yield Reading(f"{prefix}regret", values[0] - values[-1], requests)
            for stage, lost in zip(STAGES, -np.diff(values), strict=True):
                yield Reading(prefix + stage, lost, requests)


def agreement(scored: Candidates, top: Ints) -> Doubles:
    """For each request: NDCG@K, top-K overlap, and 1 if they are defined.

    The next stage's K best, in `top`, have gains K down to 1. Tied scores share their ranks evenly.
    """
    size = top.shape[1]
    discounts = np.concatenate([[0], np.cumsum(1 / np.log2(np.arange(size) + 2))])
    result = np.zeros((len(top), 3))
    _agreement(scored, top, discounts, result)
    return result


class Stages(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        stages, ties, size = served.diagnostics.stages, served.diagnostics.ties, served.slates.shape[1]
        assert stages and ties
        counts = [(items != EMPTY).sum(axis=1) for items in (served.recalled, served.ranked, served.slates)]
        digests: dict[str, NDArray[Any]] = {"candidates": np.column_stack(counts)}
        for name, following in zip_longest(stages, list(stages)[1:]):
            if following is None:
                top = np.where(served.random[:, None], EMPTY, served.slates)
            else:
                top = best_first(keep_best(stages[following], size, ties), ties)[0].items
            padded = np.pad(top, ((0, 0), (0, size - top.shape[1])), constant_values=EMPTY)
            digests[f"agreement_{name}"] = agreement(stages[name], padded)
        return digests

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        own = [name for name in traffic.digests if name.startswith(("candidates", "agreement_"))]
        return {name: np.append(traffic.digests[name].sum(axis=0), len(traffic.users)) for name in own}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        *counts, requests = totals["candidates"]
        for stage, count in zip(("recalled", "ranked", "shown"), counts, strict=True):
            yield Reading(f"candidates_{stage}", count, requests)
        for stage in ("recall", "prerank", "rank"):
            if f"agreement_{stage}" in totals:
                ndcg, overlap, defined, _ = totals[f"agreement_{stage}"]
                yield Reading(f"ndcg_{stage}", ndcg, defined)
                yield Reading(f"overlap_{stage}", overlap, defined)


@kernel
def _agreement(scored: Candidates, top: Ints, discounts: Doubles, result: Doubles) -> None:
    """`discounts` are running sums. An item that a placement added is no candidate, and is passed over."""
    size = top.shape[1]
    for row in range(len(top)):
        items, scores = scored.items[row], scored.scores[row]
        gained = ideal = inside = 0.0
        known = 0
        for place in range(filled(top[row])):
            column = 0
            while column < len(items) and items[column] != top[row, place]:
                column += 1
            if column == len(items):
                continue
            above = equal = 0
            for other in range(len(scores)):
                above += scores[other] > scores[column]
                equal += scores[other] == scores[column]
            first, end = min(above, size), min(above + equal, size)
            gained += (size - place) * (discounts[end] - discounts[first]) / equal
            ideal += (size - place) * (discounts[known + 1] - discounts[known])
            inside += (end - first) / equal
            known += 1
        if known:
            result[row, 0], result[row, 1], result[row, 2] = gained / ideal, inside / known, 1.0
