import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from simulator.core.batches import Candidates, Ties
from simulator.kernels.topk import best_first, keep_best


def ties_for(rows, width):
    return Ties(np.arange(rows, dtype=np.int64), np.arange(width, dtype=np.int64))


@st.composite
def rows(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    width = draw(st.sampled_from([1, 15, 16, 17, 64, 65, 200, 3000]))
    scores = rng.standard_cauchy((4, width)) * draw(st.sampled_from([1e-30, 1, 1e20]))
    if levels := draw(st.sampled_from([0, 1, 3, 50])):
        scores = rng.integers(0, levels, (4, width)) - 1.0
    items = np.array([rng.permutation(width) for _ in range(4)], np.int32)
    for row, count in enumerate([width, 0, *rng.integers(0, width + 1, 2)]):
        items[row, count:], scores[row, count:] = -1, -np.inf
    return Candidates(items, scores.astype(np.float32))


@given(rows(), st.integers(1, 120))
def test_keep_best_keeps_the_highest_scores(candidates, count):
    kept = keep_best(candidates, count, ties_for(*candidates.items.shape))
    for items, scores, kept_items, kept_scores in zip(*candidates, *kept, strict=True):
        assert sorted(kept_scores, reverse=True) == sorted(scores, reverse=True)[:count]
        assert set(zip(kept_items, kept_scores, strict=True)) <= set(zip(items, scores, strict=True))
        assert len(set(kept_items[kept_items >= 0])) == (kept_items >= 0).sum()


@given(rows())
def test_best_first_sorts(candidates):
    ordered, columns = best_first(candidates, ties_for(*candidates.items.shape))
    assert np.array_equal(ordered.scores, -np.sort(-candidates.scores))
    assert np.array_equal(ordered.items, np.take_along_axis(candidates.items, columns, 1))
    assert np.array_equal(np.sort(ordered.items), np.sort(candidates.items))


def test_keep_best_passes_over_what_is_not_a_number():
    scores = np.float32([np.where(np.arange(300) % 10, np.nan, np.arange(300))])
    candidates = Candidates(np.int32([np.arange(300)]), scores)
    assert keep_best(candidates, 3, ties_for(1, 300)).items.tolist() == [[270, 280, 290]]
    assert (keep_best(candidates, 50, ties_for(1, 300)).items >= 0).sum() == 30


def test_ties_favour_no_item_and_no_column():
    tied = Candidates(np.tile(np.arange(200, dtype=np.int32), (3000, 1)), np.zeros((3000, 200), np.float32))
    flipped, ties = tied._replace(items=tied.items[:, ::-1].copy()), ties_for(3000, 200)
    for winners in (keep_best(tied, 5, ties).items, best_first(tied, ties)[0].items[:, :5]):
        assert chisquare(np.bincount(winners.ravel(), minlength=200)).pvalue > 0.001
    assert np.array_equal(np.sort(keep_best(tied, 5, ties).items), np.sort(keep_best(flipped, 5, ties).items))
