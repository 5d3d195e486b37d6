from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import present

from simulator.core.batches import Candidates
from simulator.core.public import nothing
from simulator.kernels.vectors import padded_vectors
from simulator.recommender.stages.rerank.dpp import Dpp
from simulator.recommender.stages.rerank.mmr import MaximalMarginalRelevance
from simulator.recommender.stages.rerank.rules import Rules

SPARE = 3
"""Items past the candidates, for pins and for the page before."""


def request(seed, count, identical=False):
    rng, items = np.random.default_rng(seed), count + SPARE
    dimensions = (16, 16, 24, 128)[seed % 4]
    content = rng.normal(size=dimensions) + (not identical) * rng.normal(size=(items, dimensions))
    catalogue = nothing(dimensions)._replace(
        content=(content / np.linalg.norm(content, axis=1, keepdims=True)).astype(np.float32),
        tags=np.array([(1 << rng.choice(14, 3, replace=False)).sum() for _ in range(items)]),
        topic=rng.integers(0, 4, items, np.int32),
        author=rng.integers(0, 5, items),
    )
    return catalogue, -np.sort(-rng.random(count).astype(np.float32))


def rerank(reranker, catalogue, scores, size, pins=(), earlier=()):
    """The slate with its pins, and -1 where it has a gap."""
    pinned = np.full((1, size), -1, np.int32)
    for number, position in enumerate(position for position in sorted(pins) if position < size):
        pinned[0, position] = len(scores) + number
    ranked = Candidates(np.arange(len(scores), dtype=np.int32)[None], scores[None])
    view, requests = (
        SimpleNamespace(
            catalogue=catalogue,
            padded_catalogue=catalogue._replace(content=padded_vectors(catalogue.content)),
            topics=4,
            dimensions=catalogue.content.shape[1],
        ),
        SimpleNamespace(earlier=np.array([earlier], np.int32)),
    )
    picks = iter(
        reranker.rerank(None, ranked, pinned, SimpleNamespace(slate_size=size, view=view, requests=requests))[
            0
        ]
    )
    slate = [int(pin if pin >= 0 else next(picks)) for pin in pinned[0]]
    assert len(set(present(slate))) == min(size, len(scores) + (pinned >= 0).sum())
    return slate


def choices(slate, count, window=None):
    """For each position that it filled: its item, those it could have had, and the slate in view."""
    for position, item in enumerate(slate):
        if 0 <= item < count:
            known = {
                at: other
                for at, other in enumerate(slate)
                if other >= count or (at < position and other >= 0)
            }
            near = {at: other for at, other in known.items() if abs(at - position) < (window or len(slate))}
            yield position, item, set(range(count)) - set(known.values()), near


def similarities(catalogue, kind):
    if kind == "cosine":
        return (1 + catalogue.content.astype(float) @ catalogue.content.T) / 2
    tags = catalogue.tags
    return np.bitwise_count(tags[:, None] & tags) / np.bitwise_count(tags[:, None] | tags)


def standard(scores):
    return (scores - scores.mean(dtype=float)) / scores.std(dtype=float)


shapes = {
    "seed": st.integers(0, 10**6),
    "count": st.integers(2, 50),
    "size": st.integers(1, 12),
    "pins": st.sets(st.integers(0, 11), max_size=2),
}
spreads = {"similarity": st.sampled_from(["cosine", "jaccard"]), "window": st.none() | st.integers(2, 5)}


@given(**shapes, **spreads, theta=st.floats(0, 0.9), relevance=st.sampled_from(["exp", "exp", "raw"]))
def test_fast_dpp_equals_greedy_by_determinants(
    seed, count, size, pins, similarity, window, theta, relevance
):
    catalogue, scores = request(seed, count)
    reranker = Dpp(theta=theta, similarity=similarity, window=window, relevance=relevance)
    quality = scores if relevance == "raw" else np.exp(theta / (2 * (1 - theta)) * standard(scores))
    quality = np.append(quality, np.ones(SPARE))
    kernel = quality[:, None] * similarities(catalogue, similarity) * quality
    for _, chosen, left, near in choices(rerank(reranker, catalogue, scores, size, pins), count, window):
        sets = {item: [*near.values(), item] for item in left}
        if all(
            np.linalg.matrix_rank(similarities(catalogue, similarity)[np.ix_(s, s)]) < len(s)
            for s in sets.values()
        ):
            return  # Every determinant is 0, so they say nothing from here on.
        gains = {item: np.linalg.slogdet(kernel[np.ix_(each, each)])[1] for item, each in sets.items()}
        assert gains[chosen] == pytest.approx(max(gains.values()), abs=1e-3)


@given(**shapes, **spreads, weight=st.floats(0, 1))
def test_mmr_follows_its_formula(seed, count, size, pins, similarity, window, weight):
    catalogue, scores = request(seed, count)
    reranker = MaximalMarginalRelevance(relevance=weight, similarity=similarity, window=window)
    for _, chosen, left, near in choices(rerank(reranker, catalogue, scores, size, pins), count, window):
        closest = similarities(catalogue, similarity)[:count, list(near.values())].max(axis=1, initial=0)
        gains = weight * standard(scores) - (1 - weight) * closest
        assert gains[chosen] == pytest.approx(gains[list(left)].max(), abs=1e-5)


@given(
    **shapes, cap=st.integers(1, 4), apart=st.sets(st.sampled_from(["tag", "author"])), turned=st.booleans()
)
def test_rules_hold_or_relax_in_their_order(seed, count, size, pins, cap, apart, turned):
    catalogue, scores = request(seed, count)
    earlier = [0, count + SPARE - 1, -1] if turned else []
    slate = rerank(Rules(max_per_topic=cap, apart=apart), catalogue, scores, size, pins, earlier)
    for position, chosen, left, near in choices(slate, count):
        beside = [near[at] for at in (position - 1, position + 1) if at in near] + (
            earlier[1:2] if position == 0 else []
        )
        offences = {
            item: (
                (catalogue.topic[list(near.values())] == catalogue.topic[item]).sum() >= cap,
                "author" in apart and catalogue.author[item] in catalogue.author[beside],
                "tag" in apart and (catalogue.tags[beside] & catalogue.tags[item]).any(),
                item,
            )
            for item in left
        }
        assert chosen == min(left, key=offences.get)


def test_with_enough_candidates_no_rule_is_broken():
    catalogue, scores = request(3, 300)
    slate = rerank(Rules(max_per_topic=3, apart=["tag", "author"]), catalogue, scores, 10)
    assert np.bincount(catalogue.topic[slate]).max() <= 3
    for a, b in pairwise(slate):
        assert catalogue.author[a] != catalogue.author[b] and not catalogue.tags[a] & catalogue.tags[b]


@pytest.mark.parametrize("theta", [0, 0.5, 0.999, 1])
@pytest.mark.parametrize("identical", [False, True])
@pytest.mark.parametrize("equal_scores", [False, True])
def test_a_slate_longer_than_the_dimension_is_still_full(theta, identical, equal_scores):
    catalogue, scores = request(1, 60, identical)
    assert -1 not in rerank(Dpp(theta=theta), catalogue, np.ones_like(scores) if equal_scores else scores, 40)


@given(seed=shapes["seed"], identical=st.booleans(), **spreads)
def test_at_their_limits_dpp_and_mmr_give_the_rankers_order(seed, identical, **spread):
    for reranker in (Dpp(theta=1, **spread), MaximalMarginalRelevance(relevance=1, **spread)):
        assert rerank(reranker, *request(seed, 60, identical), 40) == list(range(40))
