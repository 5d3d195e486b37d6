"""Requests a second of the full funnel on one core, beside a peer and another version."""

import os
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import Annotated

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import typer

from simulator.core.threads import using_threads
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario

SCENARIO = Path(__file__).with_name("full_funnel.yaml")
PEER = SCENARIO.with_name("peer.py")


def compile_kernels(*overrides: str) -> None:
    [job] = load_scenario(SCENARIO, [*overrides, "world.users.count=50", "days=2"]).jobs.values()
    run_job(job)


def requests_per_second(*overrides: str, rounds: int = 3) -> float:
    """The best of some whole jobs, each from making the world to the last metric."""
    [job] = load_scenario(SCENARIO, overrides).jobs.values()
    compile_kernels(*overrides)
    best = 0.0
    for _ in range(rounds):
        started = perf_counter()
        metrics = run_job(job).metrics
        best = max(best, metrics["value"][metrics["metric"] == "requests"].sum() / (perf_counter() - started))
    return best


def in_checkout(folder: Path, items: int) -> float:
    """Another version's own benchmark, on this workload."""
    code = (
        "import sys, benchmarks.throughput as own; own.SCENARIO = own.Path(sys.argv[1]); "
        f"print(own.requests_per_second('world.items.count={items}'))"
    )
    return float(subprocess.check_output([sys.executable, "-c", code, str(SCENARIO)], cwd=folder))


def main(
    peer_python: Annotated[Path | None, typer.Option(help="A Python that has sardine-rec.")] = None,
    against: Annotated[Path | None, typer.Option(help="A checkout of another version.")] = None,
    items: Annotated[list[int] | None, typer.Option(help="Live items; may be repeated.")] = None,
    threads: Annotated[int, typer.Option(help="Also times one job on so many cores.")] = 1,
) -> None:
    for count in items or [1_000, 10_000, 100_000]:
        ours, others = requests_per_second(f"world.items.count={count}"), {}
        if against:
            others[against.name] = in_checkout(against, count)
        if peer_python:
            others["SARDINE"] = float(subprocess.check_output([str(peer_python), str(PEER), str(count)]))
        words = [f"{count:>7,} items: {ours:,.0f} requests a second"]
        words += [f"{ours / theirs:.2f} times {name}'s {theirs:,.0f}" for name, theirs in others.items()]
        if threads > 1:
            with using_threads(threads):
                together = requests_per_second(f"world.items.count={count}")
            words.append(f"{together / ours:.2f} times as many on {threads} cores")
        print("; ".join(words), flush=True)


if __name__ == "__main__":
    typer.run(main)
