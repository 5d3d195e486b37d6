"""What a plug-in can neither see nor change."""

from collections import namedtuple
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from worlds import job, metrics, only, watch

from simulator.core.draws import uniform_pairs
from simulator.core.errors import Fault
from simulator.plugins import Channel, Metric, Ranker, best_of, component


def ranker(**methods):
    methods = {"score": lambda self, state, items, features, batch: features[..., 0], **methods}
    component("odd")(type("Odd", (Ranker,), {"__doc__": "Odd.", "__module__": __name__, **methods}))
    return {"system.rank.use": "odd"}


def test_its_draws_tell_nothing_of_quality_or_of_who_will_click():
    guesses = {}

    def score(self, state, items, features, batch):
        guesses["quality"] = batch.view.draws.normal("item quality", batch.view.catalogue.id)
        guesses[batch.requests.tick, batch.requests.page] = batch.keys("click")
        return features[..., 0]

    simulation, pages = watch(
        job(ranker(score=score) | {"world.turnover.enabled": False}, users=100, items=500)
    )
    assert abs(np.corrcoef(guesses["quality"], simulation.world.population.items.quality)[0, 1]) < 0.15
    of_clicks = [
        uniform_pairs(guesses[page.requests.tick, page.requests.page], page.item_ids[page.served.slates])[
            page.feedback.clicks
        ]
        for page in pages
    ]
    assert np.concatenate(of_clicks).mean() == pytest.approx(0.5, abs=0.06)  # The world's own would be low.


def arrays_in(part):
    if isinstance(part, np.ndarray):
        yield part
    elif isinstance(part, dict):
        yield from arrays_in(list(part.values()))
    elif type(part).__name__ in ("list", "tuple", "deque") or isinstance(part, tuple):
        for each in part:
            yield from arrays_in(each)
    elif type(part).__module__.startswith("simulator."):
        yield from arrays_in(vars(part))


def wipe(*given):
    for array in arrays_in(given):
        with suppress(ValueError):
            array.setflags(write=True)
        with suppress(ValueError):
            array[...] = 0


def test_nothing_that_it_does_to_its_arguments_changes_a_metric():
    def run(spoil):
        def train(self, state, log, view):
            for page in log.pages() if spoil is wipe else ():
                with suppress(ValueError):
                    np.add.at(page.feedback.clicks.ravel(), [0], True)
            spoil(log, view)
            log.clear() if spoil is wipe else None

        def score(self, state, items, features, batch):
            scores = features[..., 0].copy()
            spoil(items, features, batch)
            return scores

        @component("nosy")
        class Nosy(Metric):
            """Nosy."""

            def measure(self, traffic, population):
                spoil(traffic, population)
                return 1, 1

        hooks = {name: lambda self, *given: spoil(*given) for name in ("blank", "prepare", "reset_slots")}
        return metrics(ranker(train=train, score=score, **hooks) | {"measure": ["nosy"]})

    pd.testing.assert_frame_equal(run(wipe), run(lambda *given: None), check_exact=True)


def test_a_write_to_the_log_is_told_with_its_cure():
    def train(self, state, log, view):
        next(log.pages()).feedback.clicks[:] = 0

    with pytest.raises(Fault, match=r"`train` raised.*read-only.*`.copy\(\)`"):
        metrics(ranker(train=train))


def test_any_state_hears_of_the_slots_that_change_hands():
    stale = []

    @component("by_slot")
    class BySlot(Channel):
        """Remembers the id that it saw in each slot."""

        def blank(self, view):
            return namedtuple("State", "users items")({}, {})

        def train(self, state, log, view):
            state.users.update(enumerate(view.audience.id))
            state.items.update(enumerate(view.catalogue.id))

        def reset_slots(self, state, users, items, view):
            for known, slots in zip(state, (users, items), strict=True):
                for slot in slots:
                    known.pop(slot, None)

        def prepare(self, state, view):
            for known, table in zip(state, (view.audience, view.catalogue), strict=True):
                stale.extend(table.id[slot] != seen for slot, seen in known.items())
            return self.pool(view)

        def recall(self, pool, batch):
            return best_of(pool, np.zeros((len(batch.hidden), len(pool))), self.quota, batch)

    busy = {"world.turnover.life_days": 2, "world.churn.base": 0.3, "world.newcomers.daily_share": 0.3}
    metrics(only("by_slot") | busy | {"system.training.publish_after_days": 1}, days=5)
    assert stale and not any(stale)
