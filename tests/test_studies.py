"""Every shipped scenario runs from the command line. `make studies` checks their claims at full size."""

import pandas as pd
import pytest

from simulator.cli.main import main
from simulator.scenario.load import load_scenario
from simulator.scenario.shipped import shipped_scenarios


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_quick_run_measures_what_each_claim_needs(name, tmp_path):
    with pytest.raises(SystemExit) as stopped:
        main([name, "--quick", "--jobs", "1", "--out", str(tmp_path)])
    assert stopped.value.code == 0
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert len(claims) == len(load_scenario(name).study.claims) > 0
    assert claims.difference.notna().all()
    assert (tmp_path / "figures" / "claims.png").stat().st_size > 0
