"""What every registered component must do, whatever it is."""

import numpy as np
import pytest
from worlds import batch_for, needs_of, only, present

from simulator.contracts import check_component
from simulator.core.registry import COMPONENTS


def model_of(recommender, path, batch):
    learner = recommender.learners[path]
    return learner.stage, learner.stage.prepare(learner.learning, batch.view)


@pytest.mark.parametrize("use", [use for use in COMPONENTS["channel"] if use != "following"])
@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("quota", [12, 500])
def test_a_channel_fills_its_quota_from_what_it_may_show(use, trained, quota):
    changes = only(use, quota=quota, where={"format": "long"}) | {"system.training.enabled": trained}
    recommender, batch = batch_for(
        changes | needs_of("channel", use) | {"world.attraction.base": -3}, items=300
    )
    channel, model = model_of(recommender, "recall.only", batch)
    found = channel.recall(model, batch)
    pool = channel.pool(batch.view)
    assert len(pool) and (batch.view.catalogue.format[pool] > 0).all()
    assert (batch.hidden >= 0).any()
    assert np.array_equal(np.isfinite(found.scores), found.items >= 0)
    for items, hidden in zip(found.items, batch.hidden, strict=True):
        allowed = set(pool) - set(hidden)
        assert set(present(items)) <= allowed
        assert len(set(present(items))) == len(present(items)) == min(quota, len(allowed))


@pytest.mark.parametrize(("role", "use"), [(role, use) for role in COMPONENTS for use in COMPONENTS[role]])
def test_a_component_keeps_the_contract_that_plugins_keep(role, use):
    check_component(COMPONENTS[role][use])
