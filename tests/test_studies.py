"""Every shipped scenario runs from the command line. `make studies` checks their claims at full size."""

import pandas as pd
import pytest

from simulator.cli.main import main
from simulator.reporting import page
from simulator.reporting.charts import charts_of
from simulator.scenario.load import load_scenario
from simulator.scenario.shipped import shipped_scenarios

OWN = ("claims", "study_", "tests", "creator", "ranker", "position_", "funnel", "decisions", "incidents")


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_quick_run_measures_what_each_claim_needs(name, tmp_path, monkeypatch):
    def own_charts(run):  # The rest are alike in every study, and take most of the time.
        charts = charts_of(run)
        return charts if name == "deploy_order" else [each for each in charts if each.name.startswith(OWN)]

    monkeypatch.setattr(page, "charts_of", own_charts)
    lighter = (
        ["warmup.days=0", "sweep.system.training.every_hours=[1, 24, 168]"]
        if name == "training_cadence"
        else ["world.ticks_per_day=1"]
    )
    with pytest.raises(SystemExit) as stopped:
        main(
            [
                name,
                *lighter,
                "world.visits.max_per_day=1",
                "world.visits.max_pages=1",
                "--quick",
                "--jobs",
                "1",
                "--out",
                str(tmp_path),
            ]
        )
    assert stopped.value.code == 0
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert len(claims) == len(load_scenario(name).study.claims) > 0
    assert claims.difference.notna().all()
    assert (tmp_path / "figures" / "claims.png").stat().st_size > 0
