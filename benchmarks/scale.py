"""How time and memory grow with users, items and days. Each job has a process of its own."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter
from typing import Annotated

import typer

from benchmarks.throughput import SCENARIO, compile_kernels
from simulator.core.threads import using_threads
from simulator.engine.simulation import run_job
from simulator.scenario.load import load_scenario

SIZES = ((5000, 10_000, 3), (50_000, 10_000, 3), (5000, 100_000, 3), (5000, 10_000, 30))
"""Users, items and days: a start, and ten times each."""
MILLION = (1_000_000, 100_000, 2)


def seconds_and_gib(users: int, items: int, days: int, threads: int) -> tuple[float, float]:
    sizes = [f"world.users.count={users}", f"world.items.count={items}", f"days={days}"]
    [job] = load_scenario(SCENARIO, sizes).jobs.values()
    compile_kernels(*sizes)
    started = perf_counter()
    with using_threads(threads):
        run_job(job)
    return perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(
    million: Annotated[bool, typer.Option("--million", help="Only a million users.")] = False,
    threads: Annotated[int, typer.Option(help="Cores for each job.")] = 1,
) -> None:
    print("| Users | Items | Days | Seconds | Peak GiB |\n| ---: | ---: | ---: | ---: | ---: |")
    for size in [MILLION] if million else SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, gib = pool.submit(seconds_and_gib, *size, threads).result()
        print(f"| {' | '.join(f'{count:,}' for count in size)} | {seconds:.1f} | {gib:.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
