"""The fitted world as a file for `--world`, with its evidence in comments."""

import textwrap

from simulator.calibration.findings import NEVER, Calibration
from simulator.calibration.reading.account import printable

WIDTH = 100


def world_text(calibration: Calibration) -> str:
    lines = _comment(f"A world fitted to {calibration.name}. Use it with: funnelsim SCENARIO --world FILE")
    for sentence in [*calibration.about(), *calibration.cautions()]:
        lines += _comment(sentence)
    lines.append("world:")
    for key, value, basis in calibration.fitted():
        lines += [*_comment(basis, "  "), f"  {key}: {value}"]
    lines.append("")
    if calibration.fit.left:
        lines += _comment("This log cannot determine these, so they keep their defaults:")
    for key, reason in calibration.fit.left.items():
        lines += _comment(f"- {key}: {reason}")
    return "\n".join([*lines, *_comment(NEVER), ""])


def _comment(text: str, indent: str = "") -> list[str]:
    return [f"{indent}# {line}" for line in textwrap.wrap(printable(text), WIDTH, break_on_hyphens=False)]
