import re
from itertools import pairwise
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import FilterObservation, FlattenObservation, NormalizeObservation
from worlds import metrics, present

from simulator.core.errors import InputError
from simulator.gym import FunnelEnv

SMALL = {"title": "t", "days": 3, "world.users.count": 30, "world.items.count": 80}
SHORT_SLATES = SMALL | {"world.items.count": 14, "days": 1}


def play(env, seed, policy):
    observation, steps, over = env.reset(seed=seed)[0], [], False
    while not over:
        asked = int(observation["user"][0]), int(observation["page"][0])
        observation, reward, _, over, info = env.step(policy(observation))
        assert observation in env.observation_space
        steps.append((*asked, reward, tuple(present(info["slate"]))))
    return steps


def first_day_makeup(env, seed=None):
    env.reset(seed=seed)
    population = env.simulation.world.population
    return population.users.activity.tolist(), population.items.vector.tolist()


def in_rankers_order(observation):
    return np.zeros(50)


def measured(env):
    return pd.DataFrame(env.simulation.tables().metrics)


def by_content(observation):
    return observation["content"][:, 0]


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_check():
    check_env(gymnasium.make("funnelsim/Funnel-v0", scenario=SMALL).unwrapped)


def test_one_seed_gives_one_trajectory():
    env = FunnelEnv(SMALL)
    assert play(env, 5, by_content) == play(env, 5, by_content) != play(env, 6, by_content)


def test_an_agent_that_keeps_the_rankers_order_gives_the_run_of_a_system_with_no_reranker():
    env = FunnelEnv(SMALL)
    steps = play(env, 1, in_rankers_order)
    table = measured(env)
    pd.testing.assert_frame_equal(table, metrics({"system.rerank": None}))
    assert sum(step[2] for step in steps) == table.value[table.metric == "clicks"].sum() > 0
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(50))


def test_a_visits_pages_can_be_consecutive_and_candidates_can_run_out():
    steps = play(FunnelEnv(SHORT_SLATES, visits_at_once=1), 1, by_content)
    later = [(before, step) for before, step in pairwise(steps) if step[1]]
    assert later and all((step[0], step[1] - 1) == before[:2] and len(step[3]) <= 4 for before, step in later)


@pytest.mark.parametrize("same_world", [False, True])
def test_unseeded_episodes_are_the_scenarios_replicates(same_world):
    changes = {"seed": 7, "same_world": same_world}
    env = FunnelEnv(SMALL | changes)
    for replicate in range(3):
        play(env, None, in_rankers_order)
        study = metrics(changes | {"system.rerank": None}, replicate=replicate)
        pd.testing.assert_frame_equal(measured(env), study)


def test_a_seed_stands_in_for_the_scenarios_and_starts_the_replicates_afresh():
    env = FunnelEnv(SMALL)
    env.reset()
    for seed, replicate in ((0, 0), (None, 1), (0, 0)):
        play(env, seed, in_rankers_order)
        study = metrics({"seed": 0, "system.rerank": None}, replicate=replicate)
        pd.testing.assert_frame_equal(measured(env), study)


def test_same_world_keeps_the_scenarios_users_and_items_under_any_seed():
    env, own = FunnelEnv(SMALL | {"same_world": True, "seed": 7}), first_day_makeup(FunnelEnv(SMALL), 7)
    seeds = (None, None, 1, None, 2)
    assert all(first_day_makeup(env, seed) == own for seed in seeds)
    assert first_day_makeup(FunnelEnv(SMALL), 1) != own
    episodes = [tuple(play(env, seed, by_content)) for seed in (7, None, 1, None, 2, 1)]
    assert len(set(episodes)) == 5 and episodes[2] == episodes[5]


def test_no_key_of_an_observation_is_the_name_of_a_dicts_method():
    """Stable-Baselines3 makes each key an attribute of a torch `ModuleDict`."""
    keys = set(FunnelEnv(SMALL).observation_space)
    assert "item_ids" in keys and not keys & set(dir(dict))


@pytest.mark.filterwarnings("error")
def test_observations_can_be_flattened_and_normalised():
    env = FilterObservation(FunnelEnv(SHORT_SLATES), ["item_ids", "scores", "features"])
    env = NormalizeObservation(FlattenObservation(env))
    observation, over = env.reset()[0], False
    while not over:
        assert observation.shape == (50 * 18,) and np.isfinite(observation).all()
        observation, _, _, over, _ = env.step(np.zeros(50))


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize(
    "scenario",
    [SHORT_SLATES, SMALL | {"days": 2, "arms.a.timeline": {1: {"system.slate_size": 3}}}],
    ids=["candidates run out", "the slate shrinks"],
)
def test_vector_environments_take_short_slates(mode, scenario):
    alone = [play(FunnelEnv(scenario), seed, in_rankers_order) for seed in (3, 4)]
    envs = gymnasium.make_vec("funnelsim/Funnel-v0", 2, mode, scenario=scenario)
    try:
        envs.reset(seed=3)
        together = [envs.step(np.zeros((2, 50))) for _ in range(max(map(len, alone)) + 3)]
    finally:
        envs.close(terminate=True)  # After a step that raised, a plain close waits for good.
    for copy, steps in enumerate(alone):
        assert len({len(slate) for *_, slate in steps}) > 1
        for (*_, reward, slate), (_, rewards, _, _, info) in zip(steps, together, strict=False):
            assert info["slate"][copy].tolist() == [*slate, *[-1] * (10 - len(slate))]
            assert rewards[copy] == reward == info["clicks"][copy, : len(slate)].sum()


@pytest.mark.filterwarnings("ignore:.*not in the possible render_modes")
@pytest.mark.parametrize("mode", [None, "rgb_array"])
def test_a_render_mode_is_taken_and_nothing_is_drawn(mode):
    env = gymnasium.make("funnelsim/Funnel-v0", scenario=SMALL, render_mode=mode)
    env.reset()
    assert env.render_mode is None and env.render() is None


def test_writing_into_observations_and_info_changes_nothing():
    honest, env = FunnelEnv(SMALL), FunnelEnv(SMALL)
    expected, slates = play(honest, 1, in_rankers_order), []
    (observation, info), over = env.reset(seed=1), False
    while not over:
        for array in (*observation.values(), *info.values()):
            array.fill(1)
        observation, _, _, over, info = env.step(np.zeros(50))
        slates.append(tuple(present(info["slate"])))
    assert slates == [slate for *_, slate in expected]
    pd.testing.assert_frame_equal(measured(env), measured(honest))


def test_refusals():
    env = FunnelEnv(SMALL)
    env.reset(seed=0)
    for action in (np.zeros(3), np.full(50, np.nan)):
        with pytest.raises(InputError, match="50 scores"):
            env.step(action)
    with pytest.raises(InputError, match="no placement"):
        FunnelEnv(SMALL | {"system.placement.p.use": "pinned"})


def test_the_example_in_the_docs_runs():
    page, names = (Path(__file__).parents[1] / "docs" / "gymnasium.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert names["clicks"] > 0
