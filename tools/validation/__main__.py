"""Rewrites docs/validation.md and its pictures. It exits with 1 if a binding row disagrees."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tools.validation import click_models, coverage, lock_in, musiclab, real_tastes, regret, retraining, ticks
from tools.validation.section import PICTURES, ROOT, Section, save_picture, table

PAGE = ROOT / "docs" / "validation.md"
CHECKS: dict[str, Callable[[], Section]] = {
    module.__name__.rpartition(".")[2]: module.check
    for module in (click_models, lock_in, regret, musiclab, retraining, coverage, ticks)
}
OPENING = """\
# Validation

Known results, set beside what the ordinary engine gives on the files in
[`scenarios/validation`](../scenarios/validation). `make validation` computes the figures
and verdicts, and rewrites this page. It takes about twelve core-minutes; `ARGS=ticks` runs one check.
[Sensitivity](sensitivity.md) tests the shipped claims in other worlds."""


def section_text(section: Section) -> str:
    rows = [
        [row.what, row.expected, row.found, row.verdict if row.agrees else f"**{row.verdict}**"]
        for row in section.rows
    ]
    parts = [f"## {section.title}", table(["", "Expected", "Simulated", "Verdict"], rows), section.method]
    parts += [f"![{section.chart.title}](../{PICTURES}/{section.chart.name}.png)"] if section.chart else []
    return "\n\n".join(parts)


def page(sections: list[Section], earlier: str) -> str:
    """The sections that were not run again stay as they are."""
    texts = {text.partition("\n")[0]: f"## {text.strip()}" for text in earlier.split("\n## ")[1:]}
    texts |= {each.title: section_text(each) for each in sections}
    overview = []
    for title, text in texts.items():
        rows = re.findall(r"^\| (.+?) \|.*\| \**(agrees|disagrees|inconclusive)\** \|$", text, re.M)
        others = [f"{what} ({verdict})" for what, verdict in rows if verdict != "agrees"]
        link = f"[{title}](#{title.lower().replace(' ', '-')})"
        overview.append([link, f"{len(rows) - len(others)} of {len(rows)}", "; ".join(others)])
    return (
        "\n\n".join([OPENING, table(["Check", "Rows that agree", "The others"], overview), *texts.values()])
        + "\n"
    )


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Checks. Default: all.")] = None,
    ratings: Annotated[Path | None, typer.Option(help="Jester's ratings, which `real_tastes` needs.")] = None,
) -> None:
    checks, sections = CHECKS | ({"real_tastes": partial(real_tastes.check, ratings)} if ratings else {}), []
    if unknown := set(names or ()) - set(checks):
        raise typer.BadParameter(
            f"{', '.join(unknown)}: choose from {', '.join(CHECKS)}, or real_tastes with --ratings"
        )
    for name in names or checks:
        sections.append(section := checks[name]())
        for row in section.rows:
            print(
                f"{row.verdict:12} {section.title}, {row.what}: {row.found}, expected {row.expected}",
                flush=True,
            )
        if section.chart:
            save_picture(section.chart, section.chart.name)
    PAGE.write_text(page(sections, PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    raise typer.Exit(
        any(row.binding and row.verdict == "disagrees" for each in sections for row in each.rows)
    )


if __name__ == "__main__":
    typer.run(main)
