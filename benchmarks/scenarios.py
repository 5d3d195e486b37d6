"""Every shipped scenario on one core: one replicate under --quick, and one at full size."""

from dataclasses import replace
from typing import Annotated

import typer

from simulator.runs.plan import plan_study
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario
from simulator.scenario.shipped import shipped_scenarios


def seconds(name: str, quick: bool) -> tuple[float, float]:
    """Taken, and foreseen by `validate`."""
    scenario = load_scenario(name, quick=quick)
    scenario = replace(scenario, study=scenario.study.model_copy(update={"replicates": 1}))
    return run_study(scenario, 1).manifest["timings"]["seconds"], plan_study(scenario, 1).seconds


def main(names: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None) -> None:
    print("| Scenario | Quick, s | Full size, s | Estimated, s |\n| --- | ---: | ---: | ---: |")
    for name in names or shipped_scenarios():
        seconds(name, True)  # Compiles.
        (quick, _), (full, foreseen) = seconds(name, True), seconds(name, False)
        print(f"| `{name}` | {quick:.1f} | {full:.1f} | {foreseen:.1f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
