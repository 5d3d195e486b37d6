"""The `calibrate` command. It imports late, so that `--help` stays quick."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simulator.cli.terminal import console, progress_bar, say
from simulator.core.errors import InputError

if TYPE_CHECKING:
    from simulator.calibration.database import Database
    from simulator.calibration.findings import Calibration
    from simulator.calibration.reading.account import Reading
    from simulator.calibration.reading.options import LogFile


def calibrate(
    log: Annotated[
        Path,
        typer.Argument(
            metavar="LOG", help="Impressions, interactions or ratings: CSV, Parquet, JSON Lines or a folder."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new world file. Its page and tables go beside it.")
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Shows how the log is read, and stops. Needs no --out.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="Names the column of item_id, position, click, user_id, request_id, timestamp, category, "
            "propensity, event, rating or a signal, or gives its number from 1. With no name, leaves it out.",
        ),
    ] = None,
    event: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND=VALUE", help="The value that marks an impression or a click, like click=tap."
        ),
    ] = None,
    guest: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="A user id that guests share, or '' if none is. Default: looked for."
        ),
    ] = None,
    repeats: Annotated[
        str | None,
        typer.Option(
            metavar="keep|merge", help="Of rows that are alike. Default: merged if surely one impression."
        ),
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(
            metavar="SCENARIO", help="Its system wrote the log. Default: the likeliest stock system."
        ),
    ] = None,
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A plug-in that the policy uses.")
    ] = None,
    time_format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="day-first, month-first, days, hours, seconds, milliseconds, or a pattern like %d/%m/%Y.",
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a text file. Default: UTF-8, UTF-16 or UTF-32.")
    ] = None,
    no_tastes: Annotated[
        bool, typer.Option("--no-tastes", help="Fits only settings, and writes no table of users or items.")
    ] = False,
) -> None:
    """Fits a world to a real log."""
    if missing := [name for name in ("duckdb", "xopen") if find_spec(name) is None]:
        raise InputError(f"calibrate needs more packages: pip install {' '.join(missing)}")
    if plugin and not policy:
        raise InputError("--plugin goes with --policy, the scenario that uses it")
    if repeats not in (None, "keep", "merge"):
        raise InputError(f"--repeats {repeats}: needs keep or merge")
    if out is None and not preview:
        raise InputError("give --out FILE for the world, or --preview to see only how the log is read")

    from simulator.calibration.database import open_database
    from simulator.calibration.reading.columns import parse_choices
    from simulator.calibration.reading.options import LogFile, parse_events

    chosen, events = parse_choices(column or ()), parse_events(event or ())
    file = LogFile(log, chosen, encoding, time_format, events, guest or None, repeats)
    with open_database() as database:
        if out is None or preview:
            _read(database, file)
        else:
            _fit(database, file, out, policy, plugin or [], not no_tastes)


def _read(database: "Database", file: "LogFile") -> "Reading":
    from simulator.calibration.reading.log import read_log

    with console(stderr=True).status("Reading the log"):
        reading = read_log(database, file)
    for sentence in reading.account():
        say(sentence)
    return reading


def _fit(
    database: "Database",
    file: "LogFile",
    out: Path,
    policy: str | None,
    plugins: list[Path],
    with_tastes: bool,
) -> None:
    page = _page_beside(out)

    from simulator.calibration.calibrate import fit_log
    from simulator.calibration.findings import PRIVACY
    from simulator.calibration.page import page_text
    from simulator.calibration.policies import named_policy
    from simulator.calibration.world_file import table_paths, write_world

    tables = table_paths(out)
    for path in filter(os.path.lexists, tables.values() if with_tastes else ()):
        raise InputError(f"a table would overwrite {path}; give --out another name")
    named = named_policy(policy, plugins) if policy else None
    reading = _read(database, file)
    with progress_bar() as progress:
        task = progress.add_task("Measuring the log", total=1)

        def on_step(stage: str, share: float) -> None:
            progress.update(task, description=stage, advance=share)

        calibration = fit_log(database, file, reading, named, with_tastes, on_step)
    write_world(calibration, out)
    _present(calibration)
    say(f"World: {out}")
    if calibration.tastes:
        say(f"Tables: {', '.join(map(str, tables.values()))}. {PRIVACY}")
    with page.open("x", encoding="utf-8") as written:
        written.write(page_text(calibration))
    say(f"Page: {page}")


def _page_beside(out: Path) -> Path:
    """Refuses now what could not be written after the fit."""
    if os.path.lexists(out):
        raise InputError(f"{out} already exists, and is never overwritten; give --out a new file name")
    page = out.with_suffix(".html")
    if out.suffix.lower() == ".html":
        raise InputError("--out names the world file, like world.yaml; the page goes beside it")
    if os.path.lexists(page):
        raise InputError(f"the page would overwrite {page}; give --out another name")
    folder = next(parent for parent in out.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {out}: {folder} is not a folder that can be written to")
    return page


def _present(calibration: "Calibration") -> None:
    from simulator.calibration.findings import NEVER

    say()
    for sentence in [*calibration.method(), *calibration.of_tastes()]:
        say(sentence)
    say("\nFitted", "bold")
    for setting in calibration.fitted():
        say(f"  {setting.key}: {setting.value}")
    for title, held_out in (("Your log", False), ("Its held-out days", True))[: 1 + bool(calibration.held)]:
        if rows := calibration.comparisons(held_out):
            say(f"\n{title} against the fitted world", "bold")
        for row in rows:
            say(f"  {row.label}: {row.real} against {row.simulated}")
    say("\nLeft at their defaults", "bold")
    for key, reason in calibration.fit.left.items():
        say(f"  {key}: {reason}")
    say(f"  {NEVER}\n")
    for sentence in calibration.cautions():
        say(sentence, "yellow")
