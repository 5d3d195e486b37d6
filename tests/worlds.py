"""Small simulations for tests, and a way to watch them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from simulator.core.registry import COMPONENTS
from simulator.engine.simulation import Simulation, run_job
from simulator.recommender.serving.view import Batch
from simulator.scenario.load import load_scenario

NO_MODELS = {"system.rank": None, "system.rerank": None}
FIXED_POPULATION = {"world.churn.enabled": False, "world.newcomers.enabled": False}
LIFELIKE_PARTS = ("enjoyment", "repeats", "hidden_groups", "social_proof", "lapsing", "creator_learning")
LIFELIKE = {f"world.{name}.enabled": True for name in (*LIFELIKE_PARTS, "creators")}


def job(changes=None, users=30, items=80, days=3, replicate=0):
    data = {"title": "test", "days": days, "world.users.count": users, "world.items.count": items}
    scenario = load_scenario(data | (changes or {}))
    return scenario.job(next(iter(scenario.study.arms)), replicate)


def only(use, **settings):
    return {"system.recall.channels": {"only": {"use": use, **settings}}}


def metrics(changes=None, **size):
    return pd.DataFrame(run_job(job(changes, **size)).metrics)


def rate(table, metric, days=(0, 10**6), segment="all"):
    rows = table[
        (table.metric == metric) & (table.segment == segment) & table.day.between(days[0], days[1] - 1)
    ]
    return (
        rows.value.mean() if rows.denominator.isna().all() else rows.numerator.sum() / rows.denominator.sum()
    )


def watch(the_job, before=None, pages=None):
    """Runs a job and returns it with every page served. `before` sees each page before users respond."""
    simulation, pages = Simulation(the_job), [] if pages is None else pages
    respond = simulation.world.respond

    def spy(requests, served, asked):
        seen = before(simulation, requests, served) if before else None
        feedback, truth = respond(requests, served, asked)
        population = simulation.world.population
        pages.append(
            SimpleNamespace(
                requests=requests,
                served=served,
                feedback=feedback,
                truth=truth,
                values=truth.values,
                seen=seen,
                live=population.catalogue.live.copy(),
                authors=population.catalogue.author.copy(),
                item_ids=population.catalogue.id.copy(),
                user_ids=population.audience.id[requests.users],
            )
        )
        return feedback, truth

    simulation.world.respond = spy
    simulation.run(0, the_job.days)
    return simulation, pages


def present(row):
    return [int(item) for item in row if item >= 0]


def batch_for(changes=None, **size):
    """A trained recommender and a batch with a request from every user."""
    simulation = Simulation(job(changes, **size))
    simulation.run(0, simulation.job.days)
    recommender, tick = simulation.recommender, simulation.job.days * simulation.ticks_per_day - 1
    recommender.publish(tick)
    view = replace(recommender.view(tick), _held={})  # The items' features are taken afresh.
    users = np.arange(len(view.audience.id), dtype=np.int32)
    requests = simulation.world.first_requests(users, tick, tick)
    return recommender, Batch(view, requests, recommender.settings.slate_size, 14)


def needs_of(role, use):
    return {f"world.{mechanism}.enabled": True for mechanism in COMPONENTS[role][use]().needs()}


def _stage(role, **settings):
    uses = st.sampled_from(sorted(COMPONENTS[role]))
    return st.fixed_dictionaries({"use": uses, **settings})


_wheres = st.sampled_from([{}, {}, {"format": "long"}, {"topics": [0]}, {"topics": []}, {"premium": True}])


def _with_what_it_needs(scenario):
    if scenario["system.rank"] is None:
        scenario["system.objective"] = None
    elif scenario["system.objective"] == {"use": "value_formula"}:
        scenario["system.rank"] = {"use": "multi_task"}
        scenario["system.objective"]["weights"] = {"click": 1, "relative_watch": 1, "watch": -0.01}
    stages = [("channel", each) for each in scenario["system.recall.channels"].values()]
    for role, stage in [
        *stages,
        ("ranker", scenario["system.rank"]),
        ("objective", scenario["system.objective"]),
    ]:
        scenario |= needs_of(role, stage["use"]) if stage else {}
    return scenario


scenarios = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "world.users.count": st.integers(1, 12),
        "world.items.count": st.sampled_from([1, 4, 17, 70, 300]),
        "world.topics.count": st.sampled_from([1, 3, 20]),
        "world.dimensions": st.sampled_from([2, 16, 16, 21, 128]),
        "world.ticks_per_day": st.integers(1, 3),
        "world.visits.max_per_day": st.integers(1, 3),
        "world.rhythm.enabled": st.booleans(),
        "world.trends": st.fixed_dictionaries({"enabled": st.booleans(), "every_days": st.just(2)}),
        "world.attraction.base": st.sampled_from([-5, -2]),
        "world.satiation.keep": st.sampled_from([0, 0.5, 0.85, 1]),
        "world.turnover.life_days": st.sampled_from([2, 60]),
        "world.churn.base": st.sampled_from([0, 0.3]),
        "world.newcomers.daily_share": st.sampled_from([0, 0.3]),
        "world.clicks": _stage("click model"),
        "system.slate_size": st.sampled_from([1, 3, 10, 20]),
        "system.training.every_days": st.integers(1, 2),
        "system.training.publish_after_days": st.sampled_from([0, 1.2]),
        "system.recall.channels": st.dictionaries(
            st.sampled_from("abc"), _stage("channel", quota=st.integers(1, 40), where=_wheres), min_size=1
        ),
        "system.recall.merge": _stage("merge", limit=st.sampled_from([None, None, 8])),
        "system.prerank": st.none() | _stage("pre-ranker", keep=st.integers(1, 30)),
        "system.rank": st.none() | _stage("ranker"),
        "system.rerank": st.none() | _stage("re-ranker"),
        "system.explore": st.none() | _stage("explorer"),
        "system.placement": st.dictionaries(st.sampled_from("xy"), _stage("placement", where=_wheres)).filter(
            lambda placements: [each["use"] for each in placements.values()].count("random_traffic") < 2
        ),
        "system.objective": st.none() | _stage("objective"),
        "world.commerce.enabled": st.booleans(),
        "world.search.enabled": st.booleans(),
        "world.creators": st.fixed_dictionaries(
            {"enabled": st.booleans(), "items_each": st.sampled_from([1, 10])}
        ),
        "world.creator_turnover.base": st.sampled_from([0, 0.5]),
        "world.reupload": st.fixed_dictionaries({"enabled": st.booleans(), "after_days": st.just(1)}),
        "system.duplicates.enabled": st.booleans(),
        **{f"world.{name}.enabled": st.booleans() for name in LIFELIKE_PARTS},
        "world.feed.enabled": st.sampled_from([False, False, True]),
        "world.hidden_groups.count": st.sampled_from([1, 5, 40]),
        "world.reactions.follow": st.sampled_from([0.01, 0.9]),
        "system.hide_seen_days": st.sampled_from([0, 0, 1, 7]),
    }
).map(_with_what_it_needs)
"""Odd little worlds, under every registered component."""
