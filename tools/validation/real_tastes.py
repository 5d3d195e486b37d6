"""Whether a twin that is fitted to a log predicts what changes do, in a fully known world of real tastes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

from simulator.analysis.paired import Interval, paired_effect, window_values
from simulator.calibration.calibrate import calibrate
from simulator.calibration.reading.options import LogFile
from simulator.calibration.world_file import write_world
from simulator.engine.simulation import run_job
from simulator.results.run import Run
from simulator.scenario.load import Scenario, load_scenario
from tools.validation.section import ROOT, Row, Section, simulate, spelled, table

SCENARIO = ROOT / "scenarios" / "validation" / "real_tastes.yaml"
EVEN_AT, RATINGS_A_LOG_ODDS = 4, 2
TRUTH = (
    "world.topics.count=5",
    "world.users.activity_spread=0.3",
    "world.visits={per_day: 0.9, max_pages: 1}",
)
LOGGING = (
    *(
        "days=6",
        "seed=77",
        "system.recall.channels={two_tower: null, i2i: null}",
        "system.rank=null",
        "system.rerank=null",
    ),
    *("system.hide_seen_days=30", "system.placement.random={use: random_traffic, share: 30%}"),
)
COLUMNS = ["timestamp", "user_id", "request_id", "item_id", "category", "position", "click"]


def write_truth(ratings: Path, path: Path) -> tuple[int, int]:
    """Returns its users and items."""
    wide = pd.read_csv(ratings).dropna()
    long = wide.melt("user_id", var_name="item_id", value_name="rating")
    long.assign(attraction=expit((long["rating"] - EVEN_AT) / RATINGS_A_LOG_ODDS)).to_parquet(path)
    return len(wide), wide.shape[1] - 1


def log_of(truth: tuple[str, ...]) -> pd.DataFrame:
    scenario = load_scenario(SCENARIO, (*truth, *LOGGING, "arms=null"), export_logs=True)
    return pd.DataFrame(run_job(scenario.job("base", 0)).logs["impressions"])[COLUMNS]


def shuffled(log: pd.DataFrame) -> pd.DataFrame:
    """Each click goes to another user who saw that item in that position."""
    rng = np.random.default_rng(0)
    return log.assign(click=log.groupby(["item_id", "position"])["click"].transform(rng.permutation))


def twin_of(log: pd.DataFrame, path: Path) -> tuple[Scenario, str]:
    log.to_parquet(path)
    calibration = calibrate(LogFile(path))
    write_world(calibration, path.with_suffix(".yaml"))
    return load_scenario(SCENARIO, world_file=path.with_suffix(".yaml")), calibration.of_tastes()[0]


def effects_in(run: Run) -> dict[str, Interval]:
    today, *changes = (window_values(run, arm, "clicks_per_user") for arm in run.study.arms)
    return {
        arm: paired_effect(own, today).relative
        for arm, own in zip([*run.study.arms][1:], changes, strict=True)
    }


def check(ratings: Path) -> Section:
    with TemporaryDirectory() as name:
        folder = Path(name)
        users, items = write_truth(ratings, folder / "truth.parquet")
        settings = (f"world.attraction.from={folder / 'truth.parquet'}", *TRUTH)
        log = log_of(settings)
        (twin, of_twin), (control, of_control) = (
            twin_of(each, folder / f"{name}.parquet")
            for name, each in (("twin", log), ("control", shuffled(log)))
        )
        truth, *fitted = (
            effects_in(simulate(each)) for each in (load_scenario(SCENARIO, settings), twin, control)
        )
    settled = [arm for arm, effect in truth.items() if effect.low > 0 or effect.high < 0]
    right = [float(np.mean([own[arm].mean * truth[arm].mean > 0 for arm in settled])) for own in fitted]
    errors = [float(np.median([abs(own[arm].mean - truth[arm].mean) for arm in settled])) for own in fitted]
    rows = [
        Row(
            "Changes that are settled in the truth",
            "10 or more",
            f"{len(settled)} of {len(truth)}",
            len(settled) >= 10,
        ),
        Row(
            "Right directions",
            "90% or more",
            f"{right[0]:.0%}; the control, {right[1]:.0%}",
            right[0] >= 0.9,
            binding=False,
        ),
        Row(
            "Median error against the control's",
            "half or less",
            f"{errors[0] / errors[1]:.2f}: {errors[0] * 100:.1f} against {errors[1] * 100:.1f} points",
            errors[0] <= errors[1] / 2,
            binding=False,
        ),
    ]
    method = f"""\
{users} people rated all {items} jokes of Jester (Goldberg, Roeder, Gupta and Perkins, 2001).
In the true world a joke attracts a person with sigmoid((rating − {EVEN_AT}) / {RATINGS_A_LOG_ODDS}).
A hot list with 30% of random traffic writes a log of {len(log):,} impressions, in which a user sees
{len(log) / users:.0f} jokes. `calibrate` fits a twin to that log alone. It fits a control to the same log,
with the clicks shuffled among the users who saw each joke in each position.

- The twin: {of_twin}
- The control: {of_control}

Each change is run in all three, and the table gives what it does to clicks per user.
The rows above count only changes whose interval in the truth excludes 0.
The list was committed before any of it was run. The ratings are not part of this project:
`make validation ARGS="real_tastes --ratings FILE"` takes a CSV with `user_id` and a column for each joke.

"""
    cells = [
        [
            arm + " (unsettled)" * (arm not in settled),
            *(spelled(own[arm], "+.1%") for own in (truth, *fitted)),
        ]
        for arm in truth
    ]
    return Section("Real tastes", rows, method + table(["Change", "Truth", "Twin", "Control"], cells))
