"""What the `sensitivity` command does: the plan, progress, files, then findings."""

from pathlib import Path

import pandas as pd
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from simulator.analysis.numbers import counted
from simulator.cli.planning import duration
from simulator.cli.terminal import console, say
from simulator.results.folder import write_csv, write_scenario
from simulator.results.reserve import reserve_folder
from simulator.runs.plan import plan_study
from simulator.scenario.load import Scenario
from simulator.sensitivity.design import Design
from simulator.sensitivity.findings import find_all, power_note
from simulator.sensitivity.folder import write_design, write_findings
from simulator.sensitivity.outcomes import judge_worlds
from simulator.sensitivity.ranges import NOT_ASKED, OFF


def retest(scenario: Scenario, design: Design, workers: int | None, out: Path | None) -> None:
    _announce(design, workers)
    with reserve_folder(f"{scenario.name}_sensitivity", out) as folder:
        write_scenario(scenario.study, scenario.files.contents, folder)
        write_design(design, folder)
        say(f"Tables: {folder}")
        findings = find_all(design.worlds, _simulate(design, workers, folder))
        for finding in findings:
            say(f"\n{finding.number}. {finding.say}", "bold")
            # A terminal that lacks the typographic minus would lose the sign.
            say(f"{finding.tally}\n{finding.explanation}".replace("−", "-"))
        say(f"\n{power_note(design.worlds)}")
        say(f"Report: {write_findings(design, findings, folder)}")


def _announce(design: Design, workers: int | None) -> None:
    """Plans every world, so that one that cannot run is refused before any does."""
    seconds = sum(plan_study(design.scenario_in(world), workers).seconds for world in design.worlds.index)
    study = design.scenario.study
    say(study.title, "bold")
    say(
        f"{counted(design.count, 'world')} × {counted(len(design.scenario.timelines), 'universe')} × "
        f"{counted(study.replicates, 'replicate')}; {counted(len(design.numbers), 'claim')}; "
        f"{counted(len(design.varied), 'setting')} varied. Estimated time {duration(seconds)}."
    )
    for reason, group in design.left_alone.items():
        keys = ", ".join(each.key for each in group)
        which = counted(len(group), "setting") if reason in (OFF, NOT_ASKED) else keys
        say(f"Left alone ({reason}): {which}.")
    if study.scale < 1:
        say(f"At scale {study.scale:.3g}, the shares may differ from those at full size.", "yellow")


def _simulate(design: Design, workers: int | None, folder: Path) -> pd.DataFrame:
    """Saves after each world, so that a run that is stopped keeps those that it finished."""
    screen, finished = console(stderr=True), []
    columns = "Simulating", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        task = progress.add_task("", total=design.count)
        for rows in judge_worlds(design, workers, lambda done: progress.update(task, completed=done)):
            finished.append(rows)
            write_csv(pd.concat(finished), folder / "outcomes.csv")
    return pd.concat(finished, ignore_index=True)
