"""Every role can be a plug-in, and has the same life cycle."""

import re
from dataclasses import fields
from functools import cached_property

import numpy as np
import pytest
from runs import ROOT
from worlds import FIXED_POPULATION, batch_for, job, metrics, present, rate, watch

from simulator import plugins
from simulator.contracts import PATHS, check_component
from simulator.core.batches import Requests
from simulator.core.errors import Fault
from simulator.core.public import Audience, Catalogue
from simulator.core.registry import COMPONENTS
from simulator.kernels.recent_items import RecentItems
from simulator.plugins import EMPTY, Candidates, component, exposures_in, late_signals_in
from simulator.plugins.conveniences import Exposures, LateSignals
from simulator.plugins.loading import load_plugins
from simulator.recommender.features.statistics import Statistics
from simulator.recommender.serving.view import Batch, View
from simulator.world.measuring import Traffic
from simulator.world.population.items import ItemTruth
from simulator.world.population.topics import Topics
from simulator.world.population.users import UserTruth

EXAMPLE = [ROOT / "examples" / "more_plugins.py"]
PLAIN = {
    plugins.Channel: ("recall", lambda model, batch: Candidates.blank(len(batch.hidden), 1)),
    plugins.Merger: ("merge", lambda model, finds, batch: finds[0]),
    plugins.Preranker: ("score", lambda model, items, batch: items * 1.0),
    plugins.Ranker: ("score", lambda model, items, features, batch: items * 1.0),
    plugins.Objective: ("value", lambda model, predictions, *rest: predictions.first),
    plugins.Reranker: ("rerank", lambda model, ranked, pinned, batch: ranked.items[:, : batch.slate_size]),
    plugins.Explorer: ("draws", lambda model, count, view: np.zeros(count)),
    plugins.Placement: ("place", lambda model, slates, batch: np.full_like(slates, EMPTY)),
}


def plug(role, **methods):
    component("own")(type("Own", (role,), {"__doc__": "Own.", "__module__": __name__, **methods}))
    return {f"{PATHS[role.role]}.use": "own"}


@pytest.mark.parametrize("role", PLAIN, ids=lambda role: role.role)
def test_a_role_serves_with_what_it_trained(role):
    (method, body), served = PLAIN[role], []

    def serve(self, model, *given):
        served.append(model)
        return body(model, *given)

    changes = plug(
        role,
        blank=lambda self, view: [],
        train=lambda self, state, log, view: state.append(len(exposures_in(log, view).items)),
        prepare=lambda self, state, view: (view.day, sum(state)),
        **{method: serve},
    )
    table = metrics(changes | {"world.turnover.enabled": False} | FIXED_POPULATION)
    exposures = table.query("metric == 'exposures'").value.to_numpy()
    assert sorted(set(served)) == [(day, exposures[:day].sum()) for day in range(3)]


@pytest.mark.parametrize(
    ("role", "body", "complaint"),
    [
        (
            plugins.Merger,
            lambda self, model, finds, batch: (finds[0].items + 999, finds[0].scores),
            "not given",
        ),
        (plugins.Objective, lambda self, model, predictions, *rest: predictions.first * np.nan, "NaN"),
        (plugins.Objective, lambda self, model, predictions, *rest: predictions["like"], "KeyError: 'like'"),
        (plugins.Explorer, lambda self, model, count, view: np.zeros(3), "shape"),
        (plugins.Placement, lambda self, model, slates, batch: slates * 0 + 999, "not in its pool"),
        (plugins.Placement, lambda self, model, slates, batch: slates * 0 + model[0], "twice"),
    ],
)
def test_a_wrong_result_stops_the_run(role, body, complaint):
    with pytest.raises(Fault, match=f"plug-in {role.role} 'own', on day 0: .*{complaint}"):
        metrics(plug(role, **{PLAIN[role][0]: body}))


@pytest.mark.parametrize(
    ("role", "name"),
    [("ranker", "item_means"), ("objective", "click_and_watch"), ("placement", "newest_last")],
)
def test_the_examples_keep_the_contract(role, name):
    load_plugins(EXAMPLE)
    check_component(COMPONENTS[role][name])


def test_an_objective_weighs_a_rankers_second_prediction():
    load_plugins(EXAMPLE)
    clicks, minutes = (
        metrics(
            {
                "system.rank.use": "item_means",
                "system.objective": {"use": "click_and_watch", "per_minute": worth},
            },
            users=300,
            items=300,
            days=6,
        )
        for worth in (0, 10)
    )
    assert rate(minutes, "watch_time_per_user", (3, 6)) > 1.1 * rate(clicks, "watch_time_per_user", (3, 6))


def test_a_placement_takes_the_positions_that_it_names():
    def newest(simulation, requests, served):
        born, hidden = (
            simulation.world.population.catalogue.birth_day,
            simulation.recommender.batch(requests).hidden,
        )
        return [np.delete(born, present(row)).max() for row in hidden], born[served.slates[:, -1]]

    load_plugins(EXAMPLE)
    pages = watch(job({"system.placement.new.use": "newest_last"}, items=400), newest)[1]
    assert all(np.array_equal(*page.seen) for page in pages)


def test_exposures_carry_their_request_history_and_signals():
    still = FIXED_POPULATION | {"world.turnover.enabled": False, "system.training.every_days": 9}
    recommender, batch = batch_for(still | {"world.commerce.enabled": True}, users=100)
    seen, sales = (
        exposures_in(recommender.log, batch.view),
        late_signals_in(recommender.log, batch.view, "sale"),
    )
    assert np.array_equal(np.bincount(seen.request_ids), np.full(len(seen.items) // 10, 10))
    assert np.array_equal(seen.signals["watch"] > 0, seen.clicks > 0) and (np.diff(seen.ticks) >= 0).all()
    for row in range(0, len(seen.items), 37):
        before = (
            (seen.users == seen.users[row]) & (seen.request_ids < seen.request_ids[row]) & (seen.clicks > 0)
        )
        assert present(seen.history[row]) == list(seen.items[before][::-1])
    clicked = set(zip(seen.request_ids[seen.clicks > 0], seen.items[seen.clicks > 0], strict=True))
    assert len(sales.items) and set(zip(sales.request_ids, sales.items, strict=True)) <= clicked
    assert np.array_equal(sales.amounts, batch.view.catalogue.price[sales.items])


@pytest.mark.parametrize(
    "kind",
    [
        Batch,
        Requests,
        View,
        Audience,
        Catalogue,
        Statistics,
        RecentItems,
        Exposures,
        LateSignals,
        Traffic,
        UserTruth,
        ItemTruth,
        Topics,
    ],
)
def test_the_docs_list_every_field_that_a_plug_in_may_read(kind):
    names = {*(getattr(kind, "_fields", None) or (field.name for field in fields(kind)))}
    names |= {name for name, member in vars(kind).items() if isinstance(member, property | cached_property)}
    engines_own = {"bonus", "ties", "padded_catalogue", "no_vacancies", "feature_states", "digests"} | {
        "when",
        "refresh",
        "item_doubt",
        "sum_kept",
    }
    listed = set(re.findall(r"`\.?(\w+)", (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")))
    assert {name for name in names if not name.startswith("_")} - engines_own - listed == set()
