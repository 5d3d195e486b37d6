"""How well `calibrate` recovers known worlds from their exported logs."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated, Any, NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from simulator.calibration.calibrate import calibrate
from simulator.calibration.findings import Calibration
from simulator.calibration.policies import RANDOM, STOCK, Policy
from simulator.calibration.reading.columns import AFTER_CLICK
from simulator.calibration.reading.options import LogFile
from simulator.calibration.twin import replicates_by_appeal
from simulator.calibration.world_file import write_world
from simulator.engine.simulation import run_job
from simulator.scenario.load import Scenario, load_scenario

REPLICATES = 6
BEHAVIOURS = (
    "weekly_hold",
    "newcomers",
    "newcomer_return",
    "repeat_ctr",
    "run_ctr",
    "young_clicks",
    *AFTER_CLICK,
)


class Case(NamedTuple):
    scenario: dict[str, Any]
    named: bool = False
    """Whether `calibrate` is told the logging policy."""
    columns: tuple[str, ...] | None = None


def _case(seed: int, days: int, users: int, items: int, world: dict[str, Any], **rest: Any) -> dict[str, Any]:
    sizes = {"users.count": users, "items.count": items}
    return {"title": "A known world", "seed": seed, "days": days, "world": sizes | world, **rest}


def _lifelike(penalty: float, keep: float, fragility: float, newcomers: float, like: float) -> dict[str, Any]:
    return {
        "repeats": {"enabled": True, "penalty": penalty},
        "satiation.keep": keep,
        "lapsing": {"enabled": True, "fragility": fragility},
        "newcomers.daily_share": newcomers,
        "enjoyment.enabled": True,
        "reactions.like": like,
        "commerce.enabled": True,
    }


DEVELOPMENT = {
    "default": Case(_case(1, 16, 1200, 1200, {})),
    "flat": Case(
        _case(
            2,
            14,
            1000,
            800,
            {"clicks.decay": 0.9, "attraction": {"quality": 0.9, "base": -5.6}},
            warmup={"days": 40},
        )
    ),
    "curve": Case(_case(3, 20, 1200, 1500, {"clicks.use": "position_curve", "attraction.quality": 0.35})),
    "lifelike": Case(_case(4, 20, 700, 800, _lifelike(0.7, 0.75, 1.0, 0.02, 0.1), warmup={"days": 30})),
}
"""The method was worked out on these."""
_OTHER_POLICY = {
    "slate_size": 8,
    "recall.channels": {"tower": {"use": "two_tower", "quota": 60}, "fresh": {"use": "fresh", "quota": 15}},
    "prerank": None,
    "rank": {"use": "logistic"},
    "rerank": {"use": "mmr"},
}
_HOT_LIST = STOCK[RANDOM] | {"recall.channels": {"hot": {"use": "hot", "quota": 60}}}
_CURVE = {"use": "position_curve", "attention": [1, 0.9, 0.8, 0.5, 0.45, 0.4, 0.3, 0.25, 0.2, 0.2]}
HELD_OUT = {
    "steep": Case(
        _case(101, 22, 2200, 2500, {"clicks.decay": 0.72, "attraction": {"quality": 0.8, "base": -4.7}})
    ),
    "fold": Case(
        _case(102, 12, 1500, 1000, {"clicks": _CURVE, "attraction": {"quality": 0.45, "base": -5.4}})
    ),
    "mature": Case(
        _case(
            103,
            10,
            1400,
            1200,
            {"clicks.decay": 0.86, "attraction": {"quality": 0.7, "base": -5.8}},
            warmup={"days": 35},
            **{"system.placement.random": {"use": "random_traffic", "share": 0.05}},
        )
    ),
    "other_policy": Case(
        _case(104, 14, 1500, 1200, {"clicks.decay": 0.83, "attraction.quality": 0.5}, system=_OTHER_POLICY)
    ),
    "other_tastes": Case(
        _case(
            105,
            12,
            1400,
            1400,
            {
                "clicks.decay": 0.77,
                "attraction": {"quality": 0.65, "match": 3.2, "base": -4.5},
                "users.taste_spread": 0.6,
                "topics.count": 12,
            },
        )
    ),
    "three_columns": Case(
        _case(106, 14, 1200, 1200, {"clicks.decay": 0.75, "attraction.quality": 0.75}, warmup={"days": 30}),
        columns=("item_id", "position", "click"),
    ),
    "behaviour": Case(_case(107, 22, 800, 900, _lifelike(0.4, 0.9, 1.5, 0.03, 0.04), warmup={"days": 30})),
}
HELD_OUT["other_policy_named"] = HELD_OUT["other_policy"]._replace(named=True)


def export(scenario: Scenario, path: Path, columns: tuple[str, ...] | None = None) -> float:
    """Writes the log of the first replicate, and returns its CTR."""
    log = run_job(scenario.job("base", 0)).logs["impressions"]
    pq.write_table(pa.table({name: log[name] for name in columns or log}), path)
    return float(log["click"].mean())


def recover(
    case: Case, folder: Path, with_tastes: bool = True, replicates: int = REPLICATES
) -> tuple[Calibration, dict[str, float]]:
    """Relative errors. CTR is of the world file under the true system, in replicates of another seed."""
    known = load_scenario(case.scenario, export_logs=True)
    ctr = export(known, folder / "log.parquet", case.columns)
    started = process_time()
    policy = (
        Policy("the true system", known.base.system, True, known.study.warmup.days) if case.named else None
    )
    calibration = calibrate(LogFile(folder / "log.parquet"), policy, with_tastes)
    seconds = process_time() - started
    write_world(calibration, folder / "world.yaml")

    again = case.scenario | {"world": {}, "seed": known.study.seed + 1000}
    fitted = load_scenario(again, world_file=folder / "world.yaml")
    # Replicates differ in CTR by some 7%, so a few stand for all only if they are spread evenly.
    ordered = replicates_by_appeal(fitted.base.world, fitted.files.tables, fitted.study.seed)
    picks = [ordered[int((n + 0.5) / replicates * len(ordered))] for n in range(replicates)]
    runs = [run_job(fitted.job("base", replicate)).items for replicate in picks]
    top = np.ones(known.base.system.slate_size)
    truth, found = known.base.world, fitted.base.world
    attention = found.clicks.click_chances(top) / truth.clicks.click_chances(top) - 1
    return calibration, {
        "ctr": float(np.mean([run["clicks"].sum() / run["exposures"].sum() for run in runs])) / ctr - 1,
        "attention": attention[np.abs(attention).argmax()],
        "quality": found.attraction.quality / truth.attraction.quality - 1,
        "seconds": seconds,
    }


def gains(scenario: dict[str, Any], world_file: Path | None = None) -> str:
    """In CTR over 10 days from a cold start: the default system over the hot list, and that over random."""
    ctrs = []
    for system in ({}, _HOT_LIST, STOCK[RANDOM]):
        plain: dict[str, Any] = (
            scenario | {"system": system, "days": 10, "warmup": {}} | ({"world": {}} if world_file else {})
        )
        plain.pop("system.placement.random", None)
        # The true world is replicate 0 alone, and a world from tables differs little between replicates.
        items = run_job(load_scenario(plain, world_file=world_file).job("base", 0)).items
        ctrs.append(items["clicks"].sum() / items["exposures"].sum())
    return f"personal over hot {ctrs[0] / ctrs[1] - 1:+.0%}, hot over random {ctrs[1] / ctrs[2] - 1:+.0%}"


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Default: every held-out world.")] = None,
    tastes: Annotated[bool, typer.Option(help="Learns tastes too.")] = True,
) -> None:
    for name in names or HELD_OUT:
        case = (DEVELOPMENT | HELD_OUT)[name]
        with TemporaryDirectory() as folder:
            calibration, errors = recover(case, Path(folder), tastes)
            fitted = gains(case.scenario, Path(folder, "world.yaml"))
        print(
            f"{name}: {calibration.real['rows']:,.0f} rows in {errors['seconds']:.0f} s of CPU; "
            f"CTR {errors['ctr']:+.1%}, attention at worst {errors['attention']:+.1%}, "
            f"quality {errors['quality']:+.1%}; policy: "
            f"{calibration.fit.policy and calibration.fit.policy.name}",
            flush=True,
        )
        print(f"  {' '.join([calibration.match()[0], *calibration.match()[1]])}")
        if calibration.tastes:
            print(f"  {fitted}; truly {gains(case.scenario)}", flush=True)
        known = load_scenario(case.scenario).base.world.model_dump()
        for knob, (low, high) in calibration.fit.ranges.items():
            group, key = knob.key.split(".")
            if knob.moment in BEHAVIOURS:
                truth = known[group][key] * known[group].get("enabled", True)
                print(
                    f"  {knob.key}: {calibration.fit.changes[knob.key]:g} ({low:g} to {high:g}); truly "
                    f"{truth:g}"
                )


if __name__ == "__main__":
    typer.run(main)
