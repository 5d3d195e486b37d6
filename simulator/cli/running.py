"""The `run` and `report` commands: progress, files, then verdicts."""

from pathlib import Path

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from simulator.analysis.claims import Judgement, claims_table, judge_all
from simulator.analysis.pass_through import thin_channels
from simulator.analysis.shortfall import shortfalls
from simulator.analysis.summary import summary_table
from simulator.cli.terminal import console, say
from simulator.experiment.runner import run_study
from simulator.results.folder import read_run, write_csv, write_run
from simulator.results.reserve import reserve_folder
from simulator.results.run import Run
from simulator.scenario.load import Scenario

VERDICT_STYLES = {"holds": "bold green", "fails": "bold red", "inconclusive": "bold yellow"}
COMPILING = "Compiling (about 30 s the first time)"


def run_and_report(scenario: Scenario, workers: int, out: Path | None) -> bool:
    """True if every claim holds. Tables are written first, so a fault in the report loses nothing."""
    with reserve_folder(scenario.name, out) as folder:
        run = _simulate(scenario, workers)
        write_run(run, folder)
    judgements = judge_all(run)
    write_csv(claims_table(judgements), folder / "claims.csv")
    write_csv(summary_table(run), folder / "summary.csv")
    _present(run, judgements, folder)
    return all(judged.verdict == "holds" for judged in judgements)


def report_again(folder: Path) -> None:
    run = read_run(folder)
    say(run.study.title, "bold")
    _present(run, judge_all(run), folder)


def _simulate(scenario: Scenario, workers: int) -> Run:
    screen = console(stderr=True)
    if not screen.is_terminal:
        screen.print(f"{COMPILING}, then simulating.")
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        task = progress.add_task(COMPILING, total=None)

        def show(done: int, total: int) -> None:
            progress.update(
                task, description=f"Simulated {done:,} of {total:,} days", completed=done, total=total
            )

        return run_study(scenario, workers, show)


def _present(run: Run, judgements: list[Judgement], folder: Path) -> None:
    say()
    if judgements:
        console().print(_verdict_table(judgements))
    else:
        say("The scenario makes no claims. summary.csv compares each arm with the first.")
    for sentence in [*shortfalls(run), *thin_channels(run)]:
        say(sentence, "yellow")
    say(f"Tables: {folder}")
    with console(stderr=True).status("Drawing the report"):
        from simulator.reporting.page import write_report  # Late, as matplotlib is slow to load.

        page = write_report(run, folder)
    say(f"Report: {page}")


def _verdict_table(judgements: list[Judgement]) -> Table:
    table = Table(show_lines=True)
    table.add_column("Verdict", no_wrap=True)
    table.add_column("Claim and finding", overflow="fold")
    for judged in judgements:
        # A terminal that lacks the typographic minus would lose the sign.
        table.add_row(
            Text(judged.verdict, VERDICT_STYLES[judged.verdict]),
            Text.assemble((judged.claim.say, "bold"), "\n", judged.finding.replace("−", "-")),
        )
    return table
