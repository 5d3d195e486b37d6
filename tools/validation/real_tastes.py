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
    *("days=6", "seed=77", "system.rank=null", "system.rerank=null"),
    "system.recall.channels={two_tower: null, i2i: null}",
    "system.placement.random={use: random_traffic, share: 30%}",
)
LOGS = {"no repeats": ("system.hide_seen_days=30",), "repeats": ()}
Effects = dict[str, Interval]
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
    return load_scenario(SCENARIO, world_file=path.with_suffix(".yaml")), calibration.of_tastes()[0] + (
        f" A repeat costs {penalty:.2f}."
        if (penalty := calibration.fit.changes.get("repeats.penalty"))
        else ""
    )


def effects_in(run: Run) -> Effects:
    today, *changes = (window_values(run, arm, "clicks_per_user") for arm in run.study.arms)
    return {
        arm: paired_effect(own, today).relative
        for arm, own in zip([*run.study.arms][1:], changes, strict=True)
    }


def score(name: str, truth: Effects, twin: Effects, control: Effects) -> list[Row]:
    """Over the changes that `truth` has."""
    right = [np.mean([own[arm].mean * truth[arm].mean > 0 for arm in truth]) for own in (twin, control)]
    errors = [np.median([abs(own[arm].mean - truth[arm].mean) for arm in truth]) for own in (twin, control)]
    directions = f"{right[0]:.0%}; the control, {right[1]:.0%}"
    ratio = f"{errors[0] / errors[1]:.2f}: {errors[0] * 100:.1f} against {errors[1] * 100:.1f} points"
    return [
        Row(f"Log with {name}: right directions", "90% or more", directions, bool(right[0] >= 0.9), False),
        Row(
            f"Log with {name}: median error over the control's",
            "half or less",
            ratio,
            errors[0] <= errors[1] / 2,
            False,
        ),
    ]


def check(ratings: Path) -> Section:
    fitted: dict[str, Effects] = {}
    notes = []
    with TemporaryDirectory() as folder:
        users, items = write_truth(ratings, Path(folder, "truth.parquet"))
        settings = (f"world.attraction.from={Path(folder, 'truth.parquet')}", *TRUTH)
        truth = effects_in(simulate(load_scenario(SCENARIO, settings)))
        for name, policy in LOGS.items():
            log = log_of((*settings, *policy))
            seen = log.groupby("user_id")["item_id"].nunique().mean()
            notes.append(f"- The log with {name} has {len(log):,} impressions. A user sees {seen:.0f} jokes.")
            for role, own in (("Twin", log), ("Control", shuffled(log))):
                scenario, about = twin_of(own, Path(folder, f"{len(fitted)}.parquet"))
                fitted[f"{role}, {name}"] = effects_in(simulate(scenario))
                notes.append(f"  - {role}: {about}")
    settled = {arm: effect for arm, effect in truth.items() if effect.low > 0 or effect.high < 0}
    count = f"{len(settled)} of {len(truth)}"
    rows = [Row("Changes that are settled in the truth", "10 or more", count, len(settled) >= 10)]
    for name in LOGS:
        rows += score(name, settled, fitted[f"Twin, {name}"], fitted[f"Control, {name}"])
    about_logs = "\n".join(notes)
    method = f"""\
{users} people rated all {items} jokes of Jester (Goldberg, Roeder, Gupta and Perkins, 2001).
In the true world a joke attracts a person with sigmoid((rating − {EVEN_AT}) / {RATINGS_A_LOG_ODDS}).
A hot list with 30% of random traffic writes two logs, one with a seen-filter and one without.
`calibrate` fits a twin to each log alone. It fits a control to the same log, with the clicks
shuffled among the users who saw each joke in each position.

{about_logs}

Each change is run in every world, in {scenario.study.replicates} replicates, and the table gives what it does
to clicks per user. The rows above count only changes whose interval in the truth excludes 0.

The list of changes was committed before any was run. The test is not blind beyond that: the log with repeats,
more replicates, and the second fit of `repeats.penalty` were added once the other log had missed both goals.

The ratings are not part of this project.
`make validation ARGS="real_tastes --ratings FILE"` takes a CSV with `user_id` and a column for each joke.

"""
    cells = [
        [
            arm + " (unsettled)" * (arm not in settled),
            spelled(truth[arm], "+.1%"),
            *(f"{own[arm].mean:+.1%}".replace("-", "−") for own in fitted.values()),
        ]
        for arm in truth
    ]
    return Section("Real tastes", rows, method + table(["Change", "Truth", *fitted], cells))
