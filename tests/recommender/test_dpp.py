from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import present

from simulator.core.batches import Candidates
from simulator.recommender.rerank.dpp import Dpp


def request(seed, count, identical=False):
    rng = np.random.default_rng(seed)
    content = np.repeat(rng.normal(size=(1, 16)), count, 0) + (not identical) * rng.normal(size=(count, 16))
    content /= np.linalg.norm(content, axis=1, keepdims=True)
    return content.astype(np.float32), -np.sort(-rng.random(count).astype(np.float32))


def rerank(reranker, content, scores, size):
    ranked = Candidates(np.arange(len(scores), dtype=np.int32)[None], scores[None])
    batch = SimpleNamespace(slate_size=size, view=SimpleNamespace(catalogue=SimpleNamespace(content=content)))
    return present(reranker.rerank(ranked, batch)[0])


@given(st.integers(0, 10**6), st.integers(2, 50), st.integers(1, 12), st.floats(0, 0.9))
def test_fast_dpp_equals_greedy_by_determinants(seed, count, size, theta):
    content, scores = request(seed, count)
    slate = rerank(Dpp(theta=theta), content, scores, size)
    assert len(slate) == min(count, size)

    quality = np.exp(
        theta / (2 * (1 - theta)) * (scores - scores.mean(dtype=float)) / scores.std(dtype=float)
    )
    kernel = np.diag(quality) @ ((1 + content.astype(float) @ content.T) / 2) @ np.diag(quality)
    for position, chosen in enumerate(slate):
        sets = {item: [*slate[:position], item] for item in range(count) if item not in slate[:position]}
        gains = {item: np.linalg.slogdet(kernel[np.ix_(each, each)])[1] for item, each in sets.items()}
        assert gains[chosen] == pytest.approx(max(gains.values()), abs=1e-3)


@pytest.mark.parametrize("theta", [0, 0.5, 0.999, 1])
@pytest.mark.parametrize("identical", [False, True])
@pytest.mark.parametrize("equal_scores", [False, True])
def test_a_slate_longer_than_the_dimension_is_still_full(theta, identical, equal_scores):
    content, scores = request(1, 60, identical)
    slate = rerank(Dpp(theta=theta), content, np.ones_like(scores) if equal_scores else scores, 40)
    assert len(set(slate)) == len(slate) == 40


@pytest.mark.parametrize(("theta", "identical"), [(1, False), (1, True), (0.5, True)])
def test_the_rankers_order_stands_where_diversity_cannot_count(theta, identical):
    assert rerank(Dpp(theta=theta), *request(2, 60, identical), 40) == list(range(40))
