"""Time and peak memory of `funnelsim calibrate`, on a small and a large CSV log."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import duckdb
import pyarrow as pa
import typer

from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario

PROGRAM = Path(__file__).parents[1] / "run_sim.py"
DAYS, ROWS_A_USER, SIMULATED_ROWS = 20, 460, 1_000_000


def write_log(rows: int, path: Path) -> None:
    """Past a million rows it repeats one simulated log, each time with new users, requests and items."""
    size = min(rows, SIMULATED_ROWS) // ROWS_A_USER
    scenario = {"title": "A log", "days": DAYS, "world": {"users.count": size, "items.count": size}}
    log = run_job(load_scenario(scenario, export_logs=True).job("base", 0)).logs["impressions"]
    with duckdb.connect(config={"memory_limit": "500MB", "preserve_insertion_order": False}) as connection:
        connection.register("log", pa.table(log))
        connection.sql(
            f"""SELECT timestamp, concat('r', copy, '-', request_id) AS request_id,
                concat('u', copy, '-', user_id) AS user_id, concat('i', copy, '-', item_id) AS item_id,
                category, position, click
            FROM log, range({max(rows // SIMULATED_ROWS, 1)}) AS copies(copy)"""
        ).write_csv(str(path))


def main(
    rows: Annotated[list[int] | None, typer.Option(help="About how many; may be repeated.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only reads the log.")] = False,
) -> None:
    for count in rows or [100_000, 1_000_000]:
        with TemporaryDirectory() as folder:
            log = Path(folder, "log.csv")
            write_log(count, log)
            goal = ["--preview"] if preview else ["--out", f"{folder}/world.yaml"]
            command = [sys.executable, str(PROGRAM), "calibrate", str(log), *goal]
            started = perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                assert process.stdout
                read = process.stdout.read().partition(" impressions")[0]
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise typer.Exit(1)
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            print(
                f"{read} rows, {log.stat().st_size / 1e6:,.0f} MB: {perf_counter() - started:.1f} s, "
                f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {peak / 2**30:.2f} GiB",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
