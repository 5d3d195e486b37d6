"""A signal, a feature and a mechanism each take one new file. `added/` holds them."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from runs import ROOT
from worlds import rate

RUN = """
import json, sys
from importlib import import_module

import simulator

added, study, out = sys.argv[1:]
for package in ("world.mechanisms", "recommender.features"):
    import_module(f"simulator.{package}").__path__.append(f"{added}/{package.replace('.', '/')}")
result = simulator.run(json.loads(study), jobs=1, export_logs=True)
result.metrics.to_parquet(f"{out}/metrics.parquet")
result.logs(arm="plain").to_parquet(f"{out}/impressions.parquet")
"""
STUDY = {
    "title": "t",
    "days": 6,
    "replicates": 1,
    "world": {
        "users.count": 300,
        "items.count": 400,
        "ticks_per_day": 2,
        "visits.max_per_day": 2,
        "applause.enabled": True,
    },
    "system": {"prerank": None, "rerank": None},
    "arms": {
        "plain": {},
        "for_claps": {"system.rank.target": "clap"},
        "for_returns": {"system.rank.target": "return"},
        "famous": {"system.rank": {"use": "formula", "weights": {"times_shown": 5}}},
        "obscure": {"system.rank": {"use": "formula", "weights": {"times_shown": -5}}},
        "regression": {"system.rank": {"use": "logistic", "features": ["item"]}},
        "regression_with_fame": {"system.rank": {"use": "logistic", "features": ["item", "fame"]}},
        "boycott": {"timeline": {2: {"world.boycott.enabled": True}}},
    },
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """In a process of its own, since a file is found when the package is first imported."""
    out, added = tmp_path_factory.mktemp("seams"), Path(__file__).with_name("added")
    subprocess.run([sys.executable, "-c", RUN, added, json.dumps(STUDY), out], cwd=ROOT, check=True)
    metrics = pd.read_parquet(out / "metrics.parquet")
    return dict(list(metrics.groupby("arm", observed=True))), pd.read_parquet(out / "impressions.parquet")


def test_a_new_signal_is_measured_exported_and_learned(tables):
    arms, impressions = tables
    for signal, aimed in (("clap", "for_claps"), ("return", "for_returns")):
        assert rate(arms["plain"], f"{signal}_rate") == pytest.approx(impressions[signal].mean())
        per_click = [
            rate(arms[arm], f"{signal}_rate", (3, 6)) / rate(arms[arm], "ctr", (3, 6))
            for arm in (aimed, "plain")
        ]
        assert per_click[0] > 1.2 * per_click[1] > 0


def test_a_new_feature_reaches_a_formula_and_a_model(tables):
    arms, _ = tables
    assert rate(arms["famous"], "exposure_gini") > rate(arms["obscure"], "exposure_gini") + 0.1
    assert rate(arms["regression"], "ctr") != rate(arms["regression_with_fame"], "ctr")


def test_a_new_mechanism_acts_from_the_day_that_it_is_switched_on(tables):
    plain, boycott = (tables[0][arm] for arm in ("plain", "boycott"))
    assert rate(boycott, "shunned_share", (0, 2)) == rate(plain, "shunned_share", (0, 2))
    assert rate(boycott, "shunned_share", (4, 6)) < 0.3 * rate(plain, "shunned_share", (4, 6))
