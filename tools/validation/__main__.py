"""Rewrites docs/validation.md and its pictures. It exits with 1 if a binding row disagrees."""

import sys
from collections.abc import Callable

from tools.validation import click_models, coverage, lock_in, musiclab, regret, retraining, ticks
from tools.validation.section import PICTURES, ROOT, Section, save_picture, table

CHECKS: list[Callable[[], Section]] = [
    *(click_models.check, lock_in.check, regret.check),
    *(musiclab.check, retraining.check, coverage.check, ticks.check),
]


def page(sections: list[Section]) -> str:
    overview = [
        [
            f"[{each.title}](#{each.title.lower().replace(' ', '-')})",
            f"{sum(bool(row.agrees) for row in each.rows)} of {len(each.rows)}",
            "; ".join(f"{row.what} ({row.verdict})" for row in each.rows if not row.agrees),
        ]
        for each in sections
    ]
    parts = [
        "# Validation",
        "Known results, set beside what the ordinary engine gives on the files in\n"
        "[`scenarios/validation`](../scenarios/validation). `make validation` computes every figure\n"
        "and verdict, and rewrites this page. It takes about twelve core-minutes.\n"
        "[Sensitivity](sensitivity.md) tests the shipped claims in other worlds.",
        table(["Check", "Rows that agree", "The others"], overview),
    ]
    for each in sections:
        rows = [
            [row.what, row.expected, row.found, row.verdict if row.agrees else f"**{row.verdict}**"]
            for row in each.rows
        ]
        parts += [f"## {each.title}", table(["", "Expected", "Simulated", "Verdict"], rows), each.method]
        parts += [f"![{each.chart.title}](../{PICTURES}/{each.chart.name}.png)"] if each.chart else []
    return "\n\n".join(parts) + "\n"


def main() -> int:
    sections = []
    for check in CHECKS:
        sections.append(section := check())
        for row in section.rows:
            print(
                f"{row.verdict:12} {section.title}, {row.what}: {row.found}, expected {row.expected}",
                flush=True,
            )
        if section.chart:
            save_picture(section.chart, section.chart.name)
    (ROOT / "docs" / "validation.md").write_text(page(sections), encoding="utf-8")
    return any(row.binding and row.verdict == "disagrees" for section in sections for row in section.rows)


if __name__ == "__main__":
    sys.exit(main())
