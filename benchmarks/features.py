"""What each optional feature adds to a small run and a large one, from Python and the command line."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

import simulator
from benchmarks.lifelike import MECHANISMS

PROGRAM = Path(__file__).parents[1] / "run_sim.py"
SIZES = {"small": (400, 700, 20), "large": (12_000, 30_000, 4)}
"""Users, items and days."""
ENJOYMENT = {"world.enjoyment.enabled": True}
CREATORS = ENJOYMENT | {"world.creators.enabled": True}
SLOWER = {"system.slate_size": 8}
FEATURES: dict[str, dict[str, Any]] = {
    "none": {},
    "regret on a tenth": {"regret_sample": "10%"},
    "the lifelike mechanisms": {f"world.{name}.enabled": True for name in MECHANISMS},
    "one long feed": {"world.feed.enabled": True},
    "the seen-filter": {"system.hide_seen_days": 7},
    "`multi_task` and a value formula": ENJOYMENT
    | {"system.rank.use": "multi_task", "system.objective.use": "value_formula"},
    "the `following` channel": CREATORS | {"system.recall.channels.following.use": "following"},
    "rhythm and trends": {"world.rhythm.enabled": True, "world.trends.enabled": True},
    "a test, run both ways": {"arms.a.timeline.1.tests.t": {"change": SLOWER, "days": 2}},
    "lost and late logs": {"system.logs": {"lost.share": "10%", "late": {"hours": 12, "share": "30%"}}},
    "24 ticks a day": {"world.ticks_per_day": 24},
    "and training every hour": {"world.ticks_per_day": 24, "system.training.every_hours": 1},
    "64 dimensions": {"world.dimensions": 64},
    "tables of embeddings": {"world.users.from": "users.parquet", "world.items.from": "items.parquet"},
}


def write_tables(folder: Path, users: int, items: int) -> None:
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(25, 16))
    for noun, count in (("user", users), ("item", items)):
        vectors = (topics[rng.integers(25, size=count)] + 0.6 * rng.normal(size=(count, 16))) / 5
        pd.DataFrame({f"{noun}_id": range(count), "vector": list(vectors)}).to_parquet(
            folder / f"{noun}s.parquet"
        )


def timings(folder: Path, changes: dict[str, Any], users: int, items: int, days: int) -> str:
    """Microseconds a request in Python, and seconds of the whole command with its report."""
    study = {
        "title": "t",
        "days": days,
        "replicates": 1,
        "world.users.count": users,
        "world.items.count": items,
    }
    (file := folder / "study.yaml").write_text(json.dumps(study | changes))
    simulator.run(file, {"world.users.count": 50, "days": 4}, jobs=1)  # Compiles.
    started = perf_counter()
    metrics = simulator.run(file, jobs=1).metrics
    seconds = perf_counter() - started
    requests = metrics.query("metric == 'requests' and segment == 'all'").groupby("arm")["value"].sum().max()
    with TemporaryDirectory() as out:
        started = perf_counter()
        subprocess.run(
            [sys.executable, PROGRAM, file, "--jobs", "1", "--out", out], check=True, capture_output=True
        )
        return f"{seconds / requests * 1e6:.0f} | {perf_counter() - started:.1f}"


def main(
    words: Annotated[list[str] | None, typer.Argument(help="Only features with one of these.")] = None,
) -> None:
    print("| Feature |", *(f"{size.title()}, µs | Command, s |" for size in SIZES))
    print("| --- |" + " ---: | ---: |" * len(SIZES))
    with TemporaryDirectory() as home:
        for size, (users, items, _) in SIZES.items():
            Path(home, size).mkdir()
            write_tables(Path(home, size), users, items)
        for name, changes in FEATURES.items():
            if not words or any(word in name for word in words):
                cells = (timings(Path(home, size), changes, *counts) for size, counts in SIZES.items())
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
