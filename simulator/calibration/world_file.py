"""The fitted world as a file for `--world`, with its evidence in comments, and its tables."""

import json
import textwrap
from functools import partial
from pathlib import Path
from typing import Any

from simulator.calibration.findings import NEVER, PRIVACY, Calibration
from simulator.calibration.reading.account import printable
from simulator.scenario.table_files import copy_name

WIDTH = 100
UNMEASURED = ("churn.unhappy",)


def table_paths(out: Path) -> dict[str, Path]:
    """By part, beside the world file."""
    return {part: out.with_name(f"{out.stem}_{part}.parquet") for part in ("users", "items")}


def write_world(calibration: Calibration, out: Path) -> None:
    """The tables go first, so that a world file never lacks them. Nothing is overwritten."""
    out.parent.mkdir(parents=True, exist_ok=True)
    paths = table_paths(out)
    contents = {paths[part]: content for part, content in calibration.fit.files.items()}
    for path, content in (contents | {out: _world_text(calibration, paths).encode()}).items():
        with path.open("xb") as file:
            file.write(content)


def _world_text(calibration: Calibration, paths: dict[str, Path]) -> str:
    files = calibration.fit.files
    lines = _comment(f"A world fitted to {calibration.name}. Use it with: funnelsim SCENARIO --world FILE")
    for sentence in [*calibration.about(), *calibration.of_tastes(), *calibration.cautions()]:
        lines += _comment(sentence)
    lines += ["world:", *(_comment(PRIVACY, "  ") if files else [])]
    lines += [f"  {part}.from: {json.dumps(paths[part].name, ensure_ascii=False)}" for part in files]
    for key, value, basis, _ in calibration.fitted():
        lines += [*_comment(basis, "  "), f"  {key}: {value}"]
    lines.append("")
    if calibration.fit.left:
        lines += _comment("This log cannot determine these, so they keep their defaults:")
    for key, reason in calibration.fit.left.items():
        lines += _comment(f"- {key}: {reason}")
    lines += [*_comment(NEVER), "", *_comment("What reports say of this world. It changes no number.")]
    return "\n".join([*lines, *_record(calibration, paths), ""])


def _record(calibration: Calibration, paths: dict[str, Path]) -> list[str]:
    """JSON is YAML too."""
    (match, misses), fit = calibration.match(), calibration.fit
    settings: list[dict[str, Any]] = [
        {"key": f"{part}.from", "value": copy_name(part, paths[part], content)}
        for part, content in fit.files.items()
    ]
    for each in calibration.fitted():
        if each.key in UNMEASURED or (each.key == "attraction.base" and "clicks" not in calibration.real):
            continue
        own = (
            {f"clicks.{key}": value for key, value in fit.changes["clicks"].items()}
            if each.key == "clicks"
            else {each.key: fit.changes[each.key]}
        )
        for key, value in own.items():
            settings.append(
                {"key": key, "value": value}
                | ({"interval": each.interval} if each.interval and key != "clicks.use" else {})
            )
    spelled = partial(json.dumps, ensure_ascii=False)
    lines = [
        "fit:",
        f"  log: {spelled(calibration.name)}",
        f"  match: {spelled(match)}",
        f"  misses: {spelled(misses)}",
    ]
    return [*lines, "  settings:", *(f"    - {spelled(each)}" for each in settings)]


def _comment(text: str, indent: str = "") -> list[str]:
    return [f"{indent}# {line}" for line in textwrap.wrap(printable(text), WIDTH, break_on_hyphens=False)]
