from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from worlds import job, metrics, only, present, rate, scenarios, watch

from simulator.core.draws import Draws
from simulator.core.public import Turnover
from simulator.core.signals import SIGNALS, LateSignal
from simulator.engine.simulation import Simulation
from simulator.recommender.system import Platform, Recommender
from simulator.recommender.training.log import Page


@given(scenarios)
def test_slates_are_valid_and_each_stage_returns_only_what_it_was_given(scenario):
    clicked = defaultdict(list)
    for page in watch(job(scenario))[1]:
        assert len(set(page.user_ids)) == len(page.user_ids)
        for row, user in enumerate(page.user_ids):
            stages = [stage[row] for stage in (page.served.slates, page.served.ranked, page.served.recalled)]
            slate, ranked, recalled = map(present, stages)
            for stage in stages:
                assert len(set(present(stage))) == len(present(stage))
                assert list(stage[: len(present(stage))]) == present(stage)
            placed = stages[0][page.served.sources[row] >= 1 << len(scenario["system.recall.channels"])]
            assert set(slate) - set(placed) <= set(ranked) <= set(recalled)
            assert page.live[recalled + slate].all()
            if not page.served.random[row]:
                assert len(slate) == min(scenario["system.slate_size"], len({*ranked, *placed}))
            assert not {*recalled, *slate} & set(page.requests.earlier[row])
            assert not set(page.item_ids[recalled + slate]) & set(clicked[user][-64:])
            assert not page.feedback.clicks[row, len(slate) :].any()
            clicked[user] += list(page.item_ids[stages[0][page.feedback.clicks[row]]])


@given(scenarios)
def test_exposures_and_clicks_add_up_across_log_and_metrics(scenario):
    segments = {name: {"items": {"format": name}} for name in ("short", "long")}
    segments |= {name: {"users": {"activity": name}} for name in ("light", "heavy")}
    simulation, _ = watch(job(scenario | {"system.training.every_days": 9, "segments": segments}))
    tables, logged = simulation.tables(), [page.shown for page in simulation.recommender.log.pages()]
    table = pd.DataFrame(tables.metrics)
    totals = table.groupby(["metric", "segment"]).value.sum()
    shares = table[table.metric.str.startswith("channel_share") & (table.segment == "all")]
    for metric, count in (
        ("exposures", sum((shown.items >= 0).sum() for shown in logged)),
        ("clicks", sum(shown.labels.sum() for shown in logged)),
    ):
        total = totals[metric]
        assert count == total["all"] == total["short"] + total["long"] == total["light"] + total["heavy"]
        assert count == tables.items[metric].sum()
    assert shares.numerator.sum() == pytest.approx(totals["exposures", "all"])
    assert totals["requests", "all"] == sum(len(shown.users) for shown in logged)


@given(scenarios)
def test_only_the_regret_of_policy_can_be_negative(scenario):
    for values in (page.values for page in watch(job(scenario))[1]):
        assert (np.diff(values[:4], axis=0) <= 1e-12).all()
        assert (values.live >= values.shown - 1e-12).all()


@given(scenarios)
def test_a_recommender_replayed_from_its_log_with_no_world_makes_the_same_choices(scenario):
    the_job = job(scenario | {"measure": ["impressions", "position"]}, days=4)
    simulation, entries = Simulation(the_job), []
    log, setup = simulation.recommender.log, the_job.timeline[0]
    append = log.append
    log.append = lambda entry: (entries.append(entry), append(entry))
    told, observe = [], simulation.recommender.observe
    simulation.recommender.observe = lambda *given: (told.append(given[1:]), observe(*given))[1]
    simulation.run(0, 4)
    per_day, own = setup.world.ticks_per_day, simulation.recommender.view(0).draws
    for purpose in ("item quality", "click"):
        assert own.key(purpose) not in {Draws(the_job.seed, replicate).key(purpose) for replicate in (0, 1)}
    replay = Recommender(
        setup.system, Platform(setup.world.topics.count, setup.world.dimensions, per_day), own
    )
    for tick in range(4 * per_day):
        replay.publish(tick)
        for entry in entries:
            if isinstance(entry, Turnover):
                if entry.day * per_day == tick:
                    replay.begin_day(entry, simulation.world.delays)
            elif isinstance(entry, LateSignal):
                if entry.tick == tick:
                    replay.on_late_signal(entry)
            elif isinstance(entry, Page) and entry.requests.tick == tick:
                proposal = replay.serve(entry.requests, the_job.measure)
                original, feedback = told.pop(0)  # It was told nothing more than it can make again.
                np.testing.assert_equal(original.served, proposal.served)
                assert feedback.keys() <= {name for name, signal in SIGNALS.items() if not signal.late}
                assert np.array_equal(proposal.served.slates, entry.shown.items)
                replay.observe(entry.requests, proposal, entry.feedback)
        replay.train(tick)


@given(scenarios)
def test_a_segment_changes_no_other_number(scenario):
    split = metrics(scenario | {"segments": {"new": {"users": {"tenure_days": [0, 1]}}}})
    pd.testing.assert_frame_equal(split[split.segment == "all"].reset_index(drop=True), metrics(scenario))


@pytest.mark.parametrize("channels", [only("two_tower", where={"topics": []}), only("hot", enabled=False)])
def test_with_nothing_found_slates_are_empty_and_all_regret_is_recalls(channels):
    table = metrics(channels)
    assert rate(table, "requests") > 0 == rate(table, "exposures")
    assert rate(table, "regret") == rate(table, "regret_recall") > 0


def test_a_catalogue_smaller_than_the_slate_gives_short_slates():
    first = watch(job(items=4))[1][0].served.slates
    assert np.array_equal(np.sort(first[:, :4]), np.tile(np.arange(4), (len(first), 1)))
    assert (first[:, 4:] == -1).all()


def test_with_every_user_gone_they_still_count_per_user():
    table = metrics({"world.churn.base": 1, "world.newcomers.enabled": False})
    last = table[table.day == 2].set_index("metric")
    assert last.value["active_users"] == last.value["requests"] == last.value["clicks_per_user"] == 0
    assert last.denominator["clicks_per_user"] == 30
    assert np.isnan(last.value["ctr"])
