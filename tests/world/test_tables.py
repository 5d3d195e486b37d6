"""Worlds from tables."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from worlds import FIXED_POPULATION, metrics, present, rate, watch

import simulator
from simulator.core.errors import InputError
from simulator.engine.simulation import Simulation
from simulator.scenario.load import load_scenario
from simulator.scenario.table_columns import READERS

PLAIN = FIXED_POPULATION | {
    "world": {f"{name}.enabled": False for name in ("drift", "fatigue", "satiation", "turnover")},
    "world.attraction": {"freshness": 0, "repeat_after_days": 0, "match": 1.5, "base": -3},
    "world.topics.appeal_spread": 0,
    "world.users.taste_spread": 0,
    "world.visits.max_pages": 1,
    "system.slate_size": 4,
    "system.recall.channels": {"a": {"use": "two_tower", "quota": 12}, "b": {"use": "random", "quota": 8}},
    "system.prerank.keep": 8,
}


def random_tables(seed, users=15, items=120, dimensions=5):
    rng = np.random.default_rng(seed)

    def vectors(count):
        return list(rng.normal(size=(count, dimensions)) * rng.uniform(0, 1.5 / dimensions**0.25, (count, 1)))

    ids = np.repeat(np.arange(users), rng.integers(1, 4, users))
    return (
        pd.DataFrame({"user_id": ids, "vector": vectors(len(ids)), "bias": rng.normal(size=users)[ids]}),
        pd.DataFrame(
            {
                "item_id": [f"i{n}" for n in range(items)],
                "vector": vectors(items),
                "quality": rng.normal(size=items),
            }
        ),
    )


def in_files(folder, **tables):
    for part, table in tables.items():
        table.to_parquet(folder / f"{part}.parquet")
    return {f"world.{part}.from": str(folder / f"{part}.parquet") for part in tables}


def job_of(changes, days=2, replicate=0):
    scenario = load_scenario({"title": "t", "days": days} | changes)
    return scenario.job(scenario.grid.baseline, replicate)


def assert_world_is(chances, changes):
    """What is shown attracts as the given chances say, and the oracle finds the best of each stage."""
    pages = watch(job_of(PLAIN | changes))[1]
    attention = load_scenario({"title": "t"}).base.world.clicks.click_chances(np.ones(4))
    assert pages
    for page in pages:
        for row, own in enumerate(chances[page.user_ids]):
            assert page.truth.attraction[row] == pytest.approx(
                own[page.served.slates[row]], rel=2e-4, abs=1e-8
            )
            offered = own, own[present(page.served.recalled[row])], own[present(page.served.ranked[row])]
            best = [np.sort(each)[::-1][:4] @ attention for each in offered]
            assert [each[row] for each in page.values[:3]] == pytest.approx(best, rel=2e-4)


@given(st.integers(0, 1000), st.sampled_from([2, 5, 16, 20]), st.sampled_from([30, 700]))
def test_embeddings_give_their_dot_products_and_an_exact_oracle(tmp_path_factory, seed, dimensions, count):
    users, items = random_tables(seed, items=count, dimensions=dimensions)
    dots = (
        pd.DataFrame(np.stack(users.vector) @ np.stack(items.vector).T)
        .groupby(users.user_id)
        .max()
        .to_numpy()
    )
    odds = (
        -3
        + 1.5 * dots
        + 0.6 * items.quality.to_numpy()
        + users.groupby("user_id").bias.first().to_numpy()[:, None]
    )
    assert_world_is(expit(odds), in_files(tmp_path_factory.mktemp("tables"), users=users, items=items))


def in_full(chances):
    users, items = np.indices(chances.shape).reshape(2, -1)
    return pd.DataFrame({"user_id": users, "item_id": items, "attraction": chances.ravel()})


def test_a_full_table_gives_its_attractions_and_an_exact_oracle(tmp_path):
    chances = np.random.default_rng(0).beta(0.5, 3, (20, 90))
    assert_world_is(chances, in_files(tmp_path, attraction=in_full(chances)))
    backward = pd.DataFrame({"item_id": np.arange(90)[::-1]})
    assert_world_is(chances[:, ::-1], in_files(tmp_path, attraction=in_full(chances), items=backward))


def test_an_attraction_of_an_item_is_the_same_for_everyone(tmp_path):
    items = pd.DataFrame({"item_id": range(50), "attraction": np.linspace(0, 1, 50)})
    changes = in_files(tmp_path, items=items) | {"world.users.count": 10, "world.users.taste_spread": 1}
    assert_world_is(np.tile(items.attraction, (10, 1)), changes)


def test_the_recommender_starts_with_the_past_counts(tmp_path):
    items = pd.DataFrame(
        {"item_id": range(50), "past_exposures": 1000, "past_clicks": np.arange(50) * 7 % 50}
    )
    hot = {"system.recall.channels": {"hot": {"use": "hot"}}, "system.rank": None, "system.rerank": None}
    first = watch(job_of(in_files(tmp_path, items=items) | hot | {"world.users.count": 20}))[1][0]
    assert [*first.served.slates[0]] == [*items.past_clicks.nlargest(10).index]


def population_of(changes, days=1, replicate=0):
    simulation = Simulation(job_of(changes, days, replicate))
    simulation.run(0, days)
    return simulation.world.population


def test_public_columns_are_the_tables_and_named_categories_go_by_size(tmp_path):
    items = pd.DataFrame(
        {
            "item_id": list("abcd"),
            "category": ["Rare", "common", "COMMON", "common"],
            "format": ["long", "Short", "short", "LONG"],
            "price": [1, 2, 3, 4.5],
            "content": [[1, 0, 0], [0, 2, 0], [0, 0, 3], [3, 4, 0]],
        }
    )
    catalogue = population_of(in_files(tmp_path, items=items) | {"world.users.count": 5}).catalogue
    assert ([*catalogue.topic], [*catalogue.format], [*catalogue.price]) == (
        [1, 0, 0, 0],
        [1, -1, -1, 1],
        [1, 2, 3, 4.5],
    )
    assert catalogue.content == pytest.approx(np.array([*np.eye(3), [0.6, 0.8, 0]]))


@pytest.mark.parametrize("creators", [False, True])
def test_a_larger_or_smaller_world_and_its_newcomers_keep_the_structure(tmp_path, creators):
    users, items = random_tables(1, users=300, items=400)
    items["category"] = (items.quality > 0).astype(int)
    changes = in_files(tmp_path, users=users, items=items) | {
        "system.rank": None,
        "world.creators.enabled": creators,
    }
    changes |= {"world.turnover.life_days": 2, "world.churn.base": 0.3, "world.newcomers.daily_share": 0.3}
    for scale in (0.5, 3):
        population = population_of(changes | {"scale": scale}, days=5)
        live, truth = population.catalogue.live, population.items
        assert (population.catalogue.birth_day[live] > 0).mean() > 0.8
        directions = np.stack(items.vector) / np.linalg.norm(np.stack(items.vector), axis=1, keepdims=True)
        assert truth.vector[live, :5] == pytest.approx(directions[truth.row[live]], abs=1e-5)
        assert np.corrcoef(truth.quality[live], population.catalogue.topic[live])[0, 1] > (
            0.4 if creators else 0.7
        )
        assert population.users.bias.std() == pytest.approx(
            users.groupby("user_id").bias.first().std(), rel=0.2
        )


def test_noise_is_drawn_anew_for_each_replicate_and_each_twin(tmp_path):
    items = pd.DataFrame({"item_id": [0, 1], "quality": [-1, 2], "quality_noise": [0, 0.5]})
    changes = in_files(tmp_path, items=items) | {"world.items.count": 2000, "world.users.count": 5}
    one, other = (population_of(changes, replicate=each).items.quality for each in (0, 1))
    assert (one[::2] == -1).all() and abs(np.corrcoef(one[1::2], other[1::2])[0, 1]) < 0.1
    assert (one[1::2].mean(), one[1::2].std()) == pytest.approx((2, 0.5), abs=0.05)


def test_every_mechanism_runs_in_a_world_from_tables(tmp_path):
    users, items = random_tables(2, users=60)
    names = "enjoyment repeats hidden_groups social_proof lapsing creators reupload commerce search trends"
    every = {f"world.{name}.enabled": True for name in names.split()} | {"measure": ["enjoyment_regret"]}
    for tables in ({"users": users, "items": items}, {"attraction": in_full(np.full((30, 80), 0.2))}):
        table = metrics(in_files(tmp_path, **tables) | every, users=60, items=120, days=4)
        assert rate(table, "enjoyment_per_user") > 0 <= rate(table, "regret_recall") + 1e-9


def test_a_run_folder_repeats_and_resumes_without_the_tables(tmp_path, no_charts, monkeypatch):
    (tmp_path / "mine" / "data").mkdir(parents=True)
    users, items = random_tables(3)
    in_files(tmp_path / "mine" / "data", users=users, items=items, attraction=in_full(np.full((9, 30), 0.3)))
    (tmp_path / "mine" / "study.yaml").write_text(
        "title: t\ndays: 3\nreplicates: 2\nwarmup.days: 1\narms:\n"
        "  a: {world: {users.from: data/users.parquet, items.from: data/items.parquet}}\n"
        "  b: {world.attraction.from: data/attraction.parquet}\n"
    )
    monkeypatch.chdir(tmp_path)

    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    whole = simulator.run("mine/study.yaml", jobs=2)
    with pytest.raises(KeyboardInterrupt):
        simulator.run("mine/study.yaml", jobs=1, out="stopped", on_progress=interrupt)
    shutil.rmtree("mine")
    simulator.run(None, resume="stopped", jobs=1)
    simulator.load("stopped").save("saved")
    for result in (simulator.load("stopped"), simulator.run("saved/scenario.yaml", jobs=1)):
        pd.testing.assert_frame_equal(result.metrics, whole.metrics, check_exact=True)
    assert str(tmp_path) not in (tmp_path / "saved" / "scenario.yaml").read_text()


CLEAN = 'item_id,quality,vector,category\na,0.5,"[0.25, -1]",x\nb,-1.25,"[2, 0.5]",y\n'


def read(tmp_path, text, part="items", encoding="utf-8", **changes):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    scenario = load_scenario({"title": "t", f"world.{part}.from": str(tmp_path / "t.csv")} | changes)
    return next(iter(scenario.files.tables.values()))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-16"),
        ("Our items\n\n" + CLEAN.replace("x\n", "x\n\n,,,\n  \n") + "\n\n", "utf-8"),
        ("Item ID;Quality;Vector;Category;title\na;0,5;0,25 -1;x;é\nb;-1,25;2 0,5;y;\n", "utf-8"),
        (
            "category\tvector_1\tvector_0\tquality\titem_id\n x\t-1\t.25\t50%\ta \ny\t5e-1\t2\t-1.25\tb",
            "utf-8",
        ),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text, encoding):
    np.testing.assert_equal(read(tmp_path, text, encoding=encoding), read(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("part", "text", "cause"),
    [
        ("items", CLEAN.replace("-1.25", "good"), "row 3 has 'good' in column `quality`"),
        (
            "items",
            "title\n\n" + CLEAN.replace("x\n", "x\n\n").replace("-1.25", ""),
            "row 6 has no value in column `quality`",
        ),
        ("items", CLEAN + 'c,1,"[1, 2, 3]",x\n', "row 4 .* in column `vector`, which needs 2 numbers"),
        ("items", CLEAN + "c,1,[1, 2],x\n", "row 4 has 5 cells"),
        ("items", CLEAN + 'a,1,"[1, nan]",x\n', "row 4 has 'a' in column `item_id`"),
        ("items", CLEAN + 'c,1,"[1, nan]",x\n', "row 4 .* in column `vector`"),
        ("items", CLEAN.replace("quality", "qualty"), "meant to be `quality`"),
        ("items", CLEAN.replace("item_id", "sku"), "needs a column `item_id`"),
        ("items", "item_id,attraction\na,1.5\n", "a chance from 0 to 1"),
        ("items", "item_id,past_clicks\na,1\n", "needs a column `past_exposures`"),
        ("items", 'item_id,past_clicks,past_exposures\na,1,"12,245"\n', "with no separator"),
        ("items", "item_id,past_clicks,past_exposures\na,3,2\n", "no more than"),
        ("items", "item_id,quality\n", "no rows"),
        ("items", "", "needs a column `item_id`"),
        ("users", "user_id,activity\nu,1\nu,1\n", "row 3 .* at most 1 row"),
        ("users", "user_id,vector,activity\nu,1 0,1\nu,0 1,2\n", "row 3 .* the same value in all rows"),
        ("users", "user_id,vector\nu,1 0\n", "needs a table with vectors too"),
        (
            "attraction",
            "user_id,item_id,attraction\nu,a,0\nu,b,0\nv,a,1\n",
            "no row for user 'v' and item 'b'",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_column(tmp_path, part, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, part)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"world.items.from": "https://example.com/items.csv"}, "a file on this machine"),
        ({"world.items.from": "absent.csv"}, "no such file"),
        ({"world.items.from": "."}, "not a file"),
        ({"sweep": {"world.items.from": ["t.csv"]}}, "give each table an arm"),
        ({"arms.a.timeline.1.world.items.from": "t.csv"}, "cannot change after day 0"),
        ({"world.items.from": "t.csv", "world.topics.count": 1}, "the table of items needs 2"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, monkeypatch, changes, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(CLEAN)
    with pytest.raises(InputError, match=cause):
        load_scenario({"title": "t"} | changes)


def test_a_count_on_the_command_line_outranks_the_tables_in_any_order(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    words = ["world.items.count=7", f"world.items.from={tmp_path / 't.csv'}"]
    counts = [
        load_scenario({"title": "t"}, own).base.world.items.count for own in (words, words[::-1], words[1:])
    ]
    assert counts == [7, 7, 2]


def test_one_category_however_it_is_typed_and_a_typeset_minus():
    table = READERS["items"]("item_id,category,quality\na,Caf\u00e9,\u22121\nb,cafe\u0301.,\uff11\n".encode())
    assert (table["category"].tolist(), table["quality"].tolist()) == ([0, 0], [-1, 1])
    with pytest.raises(InputError, match="no separator"):
        READERS["items"](b"item_id,past_exposures,past_clicks\na,1.200,0\n")
