"""Each hand-written gradient against finite differences of the loss, written out plainly.

With huge Adagrad sums a step is plain gradient descent, so a weight's move is its gradient times a step size.
"""

from copy import deepcopy

import numpy as np
import pytest
from scipy.special import expit, log_softmax, logit, softmax
from worlds import batch_for

from simulator.kernels.adagrad import SUM_KEPT
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.relevance import SEARCH, _learn_ratings, relevance_of
from simulator.recommender.training.log import Examples

CLICKS = np.array([1, 0, 0, 1, 0, 0], np.float32)
LOSSES = {
    "pointwise": lambda z: np.logaddexp(0, z).sum() - z @ CLICKS,
    "pairwise": lambda z: np.logaddexp(0, z[CLICKS == 0] - z[CLICKS == 1, None]).sum(),
    "listwise": lambda z: -log_softmax(z) @ CLICKS,
}
SUM = 1e6


def in_rows(table):
    return table[0], table[1]


def in_columns(table, column=0):
    return table[:, column], table[:, column + 1]


def of_vectors(table):
    return table[:, :-5], table[:, -5]


def of_linear(model):
    return [(0.4, in_rows(model.weights)), (0.8, in_columns(model.items)), (0.2, in_columns(model.users))]


GROUPS = {
    "embedding": lambda s, _: [
        (0.4, in_rows(s.weights)),
        (1.0, of_vectors(s.users)),
        *((0.2, of_vectors(table)) for table in (s.items, s.tags, s.topics)),
        *((0.2, in_columns(table, -4)) for table in (s.users, s.topics)),
        (0.8, in_columns(s.items, -4)),
        (0.6, in_columns(s.users, -2)),
    ],
    "logistic": lambda s, _: [*of_linear(s), (0.15, in_columns(s.codes))],
    "neural": lambda s, _: [*of_linear(s.wide), (0.6, in_rows(s.deep))],
    "prectr": lambda s, stage: [
        *of_linear(s.base),
        (2 * (stage.relevance_step if stage.pretraining else 1), in_rows(s.relevance)),
        (0.4, in_columns(s.heads)),
    ],
}
"""Each step size, as a share of the learning rate, and the weights that take it, with their sums."""


def trained(ranker, dimensions=16):
    changes = {"system.rank": ranker, "world.search": {"enabled": True, "share": 1}}
    changes["world.dimensions"] = dimensions
    recommender, batch = batch_for(changes, users=60, items=200, days=6)
    batch = batch.subset(np.argsort(-batch.view.statistics.recent.total)[:1].astype(np.int32))
    items = recommender.serve(batch.requests).served.ranked[:, ::10].copy()
    learner = recommender.learners["rank"]
    return learner, batch, items, batch.features(items, learner.stage.feature_schema())


def assert_proportional(weights, moved, loss_of):
    """The moves are one positive multiple of the numeric gradient. Returns that multiple."""
    places = [np.unravel_index(at, moved.shape) for at in np.argsort(-np.abs(moved), axis=None)[:10]]
    numeric = []
    for place in places:
        own, losses = weights[place], []
        for nudge in (0.003, -0.003):
            weights[place] = own + nudge
            losses.append(loss_of())
        weights[place] = own
        numeric.append((losses[0] - losses[1]) / 0.006)
    moves, numeric = np.array([-moved[place] for place in places]), np.array(numeric)
    if np.abs(numeric).max() < 2e-3:  # The intercept and a user's bias can cancel within a page.
        assert np.abs(moves).max() < 2e-3
        return None
    step = moves @ numeric / (numeric @ numeric)
    assert moves / step == pytest.approx(numeric, abs=0.03 * np.abs(numeric).max() + 1e-3)
    return step


@pytest.mark.parametrize(
    "ranker",
    [
        *({"use": use, "loss": loss} for use in ("embedding", "logistic", "neural") for loss in LOSSES),
        {"use": "logistic", "position": {"treatment": "multiplied", "curve": "exponential"}},
        {"use": "prectr", "relevance_step": 0.1},
        {"use": "prectr", "pretraining": 0, "personal": False, "listwise": 0},
        {"use": "embedding", "dimensions": 40},
    ],
    ids=str,
)
def test_a_rankers_step_follows_the_gradient_of_its_loss(ranker):
    ranker = dict(ranker)
    learner, batch, items, features = trained(ranker, ranker.pop("dimensions", 16))
    stage, state, positions = learner.stage, learner.learning, np.arange(6, dtype=np.int32)[None]
    searching = stage.use == "prectr"
    if searching:
        blend = (
            stage.click_share * CLICKS
            + (1 - stage.click_share)
            * relevance_of(state.relevance, stage.feature_schema().select(features, SEARCH))[0]
        )

    def groups(state):
        curve = stage.positions(state).weights
        of_curve = 0.4 if stage.position.treatment == "feature" else 1.0
        return [
            *GROUPS[stage.use](state, stage),
            (of_curve, in_columns(curve[:-1])),
            (0.4, in_columns(curve[-1:])),
        ]

    def loss_of():
        model = stage.prepare(state, batch.view)
        loss = LOSSES[stage.loss](
            logit(stage.chances(model, items, features, batch, positions)[0].astype(float))
        )
        if searching:
            scores = expit(stage.log_odds(model, items, features, batch)[0].astype(float))
            loss -= stage.listwise * log_softmax(np.log(scores)) @ softmax(3 * blend)
        return loss

    for _, (_, sums) in groups(state):
        sums[:] = SUM / SUM_KEPT
    stepped = deepcopy(state)
    examples = Examples(
        batch.requests.users, items, features, CLICKS[None], np.ones(1, np.float32), positions[:, 0].copy()
    )
    stage.fit(stepped, [examples], Loss.named(stage.loss, stage.position, 1.0), batch.view)
    steps = [
        assert_proportional(before, (after - before) * np.sqrt(SUM), loss_of)
        for (_, (before, _)), (_, (after, _)) in zip(groups(state), groups(stepped), strict=True)
    ]
    assert steps.count(None) <= (0 if stage.loss == "pointwise" else 2)
    for step, (size, _) in zip(steps, groups(state), strict=True):
        assert step is None or step == pytest.approx(size, rel=0.04)


def test_the_relevance_modules_step_follows_the_gradient_of_its_cross_entropy():
    learner, _, _, features = trained({"use": "prectr"})
    weights, ratings = learner.learning.relevance, np.array([[0, 3, 2, -1, 1, 0]])
    features = learner.stage.feature_schema().select(features, SEARCH)
    weights[1] = SUM
    stepped, rated = weights.copy(), ratings[0] >= 0
    _learn_ratings(stepped, features, np.float32(ratings + 1), 1.0, np.zeros(4, np.float32))

    def loss_of():
        odds = features[0, rated, :-1].astype(float) @ weights[0].reshape(4, 16)[:, :-1].T
        return -log_softmax(odds, axis=1)[np.arange(5), ratings[0, rated]].sum()

    step = assert_proportional(weights[0], (stepped[0] - weights[0]) * np.sqrt(SUM), loss_of)
    assert step == pytest.approx(1, rel=0.03)
