import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from worlds import metrics, rate

from simulator.analysis.claims import judge_all
from simulator.contracts import PATHS, check_component
from simulator.core.errors import Fault, InputError
from simulator.core.registry import COMPONENTS
from simulator.plugins import Candidates, Channel, ClickModel, Metric, Ranker, Reranker, component, loading
from simulator.plugins.loading import load_plugins
from simulator.reporting.charts import charts_of
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = [EXAMPLES / "four_plugins.py", EXAMPLES / "sklearn_ranker.py"]
SMALL = {"title": "t", "days": 3, "replicates": 2, "world.users.count": 30, "world.items.count": 80}
SHIPPED = {
    "channel": "like_my_clicks",
    "re-ranker": "long_last",
    "click model": "power_law",
    "ranker": "sklearn_sgd",
}


@pytest.mark.parametrize(("role", "name"), [*SHIPPED.items(), ("metric", "long_share")])
def test_the_examples_keep_the_contract(role, name):
    load_plugins(FILES)
    check_component(COMPONENTS[role][name])


def test_plugins_give_the_same_numbers_in_workers_that_cannot_read_their_file(tmp_path):
    copy = tmp_path / "copy.py"
    copy.write_bytes(FILES[0].read_bytes())
    uses = {f"{PATHS[role]}.use": name for role, name in SHIPPED.items() if role != "ranker"}
    arms = {
        "arms": {"a": {}, "b": {"system.recall.channels.tried.where.format": "long", "system.rank": None}}
    }
    arms["arms"]["b"] |= {f"system.recall.channels.{name}": None for name in ("two_tower", "i2i", "hot")}
    claim = {"say": "s", "metric": "long_share", "arm": "b", "expect": "higher"}
    system = {f"system.recall.channels.{name}.use": name for name in ("two_tower", "i2i", "hot")}
    data = SMALL | system | uses | arms | {"warmup.days": 1, "claims": [claim]}
    scenario = load_scenario(data, plugins=[copy])
    copy.unlink()
    here = run_study(scenario, 1)
    pd.testing.assert_frame_equal(run_study(scenario, 2).metrics, here.metrics)
    assert judge_all(here)[0].effect.value == 1


def test_the_sklearn_ranker_learns():
    load_plugins(FILES)
    changes, size = (
        {"system.rank.use": "sklearn_sgd", "system.prerank": None},
        {"users": 200, "items": 400, "days": 6},
    )
    trained, frozen = (metrics(changes | {"system.training.enabled": on}, **size) for on in (True, False))
    assert rate(trained, "regret_rank", (3, 6)) < 0.8 * rate(frozen, "regret_rank", (3, 6))


def plug(role, method, body, **attributes):
    return component("odd")(
        type("Odd", (role,), {"__doc__": "Odd.", "__module__": __name__, method: body, **attributes})
    )


def first(pool, batch, count=1):
    return np.tile(pool[:count], (len(batch.hidden), 1))


def scored(items):
    return Candidates(items, np.zeros(items.shape))


@pytest.mark.parametrize(
    ("role", "method", "body", "message"),
    [
        (
            Ranker,
            "score",
            lambda self, model, items, *_: 1 / 0,
            r"day 0: `score` raised ZeroDivisionError.*line \d+",
        ),
        (Ranker, "score", lambda self, model, items, *_: items[:, 0], "scores of shape"),
        (Ranker, "score", lambda self, model, items, *_: items * np.nan, "NaN"),
        (Ranker, "score", lambda self, model, items, *_: items + 1e300, "infinite"),
        (Ranker, "score", lambda self, *_: None, "NoneType"),
        (Channel, "recall", lambda self, pool, batch: scored(first(pool, batch) + 10**6), "not in its pool"),
        (Channel, "recall", lambda self, pool, batch: scored(first(pool, batch)), "in `batch.hidden`"),
        (Channel, "recall", lambda self, pool, batch: scored(first(pool, batch)[:, [0, 0]]), "twice"),
        (Channel, "recall", lambda self, pool, batch: scored(first(pool, batch, 70)), "items of shape"),
        (Channel, "recall", lambda self, pool, batch: scored(first(pool, batch) / 2), "type float64"),
        (
            Reranker,
            "rerank",
            lambda self, ranked, pinned, batch: 0 * pinned[:, :1] + 999,
            "item 999, which it was not",
        ),
        (
            Reranker,
            "rerank",
            lambda self, ranked, pinned, batch: np.c_[pinned[:, :1], ranked.items[:, :1]],
            "EMPTY",
        ),
        (ClickModel, "click_chances", lambda self, attraction: attraction + 1, "outside 0 to 1"),
        (Metric, "measure", lambda self, *_: (np.nan, 1), "NaN"),
        (Metric, "measure", lambda self, *_: 3, "two numbers"),
    ],
)
def test_a_plugin_that_breaks_its_contract_is_named(role, method, body, message):
    plug(role, method, body)
    changes = {f"{PATHS[role.role]}.use": "odd"} if role.role in PATHS else {"measure": ["odd"]}
    with pytest.raises(Fault, match=f"plug-in {role.role} 'odd'.*{message}"):
        metrics(changes)


def test_a_plugin_cannot_spoil_its_inputs():
    def spoil(self, model, items, features, batch):
        scores = features[..., 0].copy()
        items[:], features[:] = 10**6, np.nan
        return scores

    tables = []
    for body in (spoil, lambda self, model, items, features, batch: features[..., 0]):
        plug(Ranker, "score", body)
        tables.append(metrics({"system.rank.use": "odd"}))
    pd.testing.assert_frame_equal(*tables)


def test_a_click_model_with_no_oracle_reports_no_regret():
    plug(ClickModel, "click_chances", lambda self, attraction: np.full(attraction.shape, 0.3))
    data = SMALL | {"world.clicks.use": "odd", "system.recall.channels.few": {"use": "hot", "quota": 3}}
    run = run_study(load_scenario(data))
    assert not run.metrics.metric.str.startswith("regret").any()
    assert rate(run.metrics, "ctr") == pytest.approx(0.3, abs=0.05)
    assert not {"regret", "regret_by_stage"} & {chart.name for chart in charts_of(run)}
    claim = {"say": "s", "metric": "regret", "arm": "b", "expect": "lower"}
    with pytest.raises(InputError, match="has no oracle"):
        load_scenario(data | {"arms": {"a": {}, "b": {}}, "claims": [claim]})


@pytest.mark.parametrize(
    ("role", "method", "body", "attributes", "message"),
    [
        (
            Ranker,
            "score",
            lambda self, model, items, *_: np.random.default_rng().random(items.shape),
            {},
            "runs differ",
        ),
        (Ranker, "score", lambda self, model, items, *_: items + items[9, 0], {}, "IndexError"),
        (
            ClickModel,
            "click_chances",
            lambda self, a: a * np.linspace(0.1, 1, a.shape[-1]),
            {"best_first": True},
            "best_first",
        ),
    ],
)
def test_the_contract_check_can_fail(role, method, body, attributes, message):
    globals()["Odd"] = plug(role, method, body, **attributes)  # Where pickle looks for it.
    with pytest.raises(AssertionError, match=message):
        check_component(globals()["Odd"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", "SyntaxError"),
        ("\nimport nothing_of_the_kind", "line 2: ModuleNotFoundError"),
        (
            "@component('hot')\nclass A(Channel):\n def recall(self): pass",
            "already is a channel called 'hot'",
        ),
        ("@component('ctr')\nclass A(Metric):\n def measure(self): pass", "already is a metric"),
        ("@component('a')\nclass A(Ranker): pass", "lacks the method score"),
        ("@component('a')\nclass A: pass", "must subclass"),
    ],
)
def test_a_file_that_cannot_load_is_named(source, message, tmp_path):
    (tmp_path / "p.py").write_text(f"from simulator.plugins import *\n{source}" if "@" in source else source)
    with pytest.raises(InputError, match=f"p.py.*{message}"):
        load_plugins([tmp_path / "p.py"])


def test_an_installed_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_bytes(FILES[0].read_bytes())
    info = tmp_path / "theirs-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[funnelsim.plugins]\ntheirs = theirs\n")
    monkeypatch.syspath_prepend(tmp_path)
    loading._load_installed.cache_clear()
    assert rate(metrics({"measure": ["long_share"]}), "long_share") > 0
    del sys.modules["theirs"]
