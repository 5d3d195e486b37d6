import numpy as np
import pytest

from simulator.analysis.cautions import thin_channels
from simulator.analysis.paired import window_values
from simulator.reporting.charts import charts_of
from simulator.reporting.page import write_report
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario


@pytest.fixture(scope="module")
def run():
    arms = {
        "base": {},
        "tiny": {"system.recall.channels.side": {"use": "random", "quota": 1}},
        "large": {"timeline": {2: {"system.recall.channels.side": {"use": "random", "quota": 200}}}},
    }
    sizes = {"days": 3, "replicates": 2, "world.users.count": 60, "world.items.count": 900}
    return run_study(load_scenario({"title": "t", "measure": ["stages", "position"], "arms": arms, **sizes}))


def test_the_page_says_when_a_channel_under_test_passes_too_little(run, tmp_path):
    [sentence] = thin_channels(run)
    assert sentence.startswith("In tiny, side found only") and sentence.endswith(
        "No effect can be laid at its door."
    )
    assert run.manifest["channels_under_test"]["large"] == {"side": [2, 3]}
    assert sentence in write_report(run, tmp_path).read_text(encoding="utf-8")


def test_the_funnel_and_position_charts_plot_the_table(run):
    charts = {chart.name: chart for chart in charts_of(run)}
    logged = next(
        line for line in charts["position_curves"].figure().axes[0].lines if line.get_label() == "as logged"
    )
    wanted = [np.mean(window_values(run, "base", f"position_logged.{at}")) for at in range(1, 11)]
    assert logged.get_ydata() == pytest.approx(wanted)
    counts = [
        line.get_xdata()[1] for line in charts["funnel"].figure().axes[0].lines if line.get_marker() != "None"
    ]
    assert counts[0] == pytest.approx(np.mean(window_values(run, "base", "candidates_recalled")))
    assert counts[3:] == [60] * 6 + [10] * 3
