"""The scenarios that come with funnelsim, and how a name finds its file."""

import os
from pathlib import Path

from simulator.core.errors import InputError, unknown_name

PACKAGE = Path(__file__).parents[1]


def shipped_scenarios() -> dict[str, Path]:
    """They lie inside the package in a wheel, and beside it in a checkout."""
    in_wheel = PACKAGE / "scenarios"
    folder = in_wheel if in_wheel.is_dir() else PACKAGE.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_scenario(name: str | Path) -> Path:
    """A file of the user's own comes before a shipped scenario of the same name."""
    shipped = shipped_scenarios()
    for path in (name, f"{name}.yaml", shipped.get(str(name).removesuffix(".yaml"))):
        if path and os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (never raise)
            return Path(path)
    if os.path.isdir(name):  # noqa: PTH112
        raise InputError(f"{name} is a folder; give a scenario file, such as a run folder's scenario.yaml")
    raise InputError(f"there is no file {name}, and {unknown_name('shipped scenario', name, shipped)}")


def write_starter(name: str) -> Path:
    """Writes the commented starter scenario, but never over a file."""
    if not name.strip() or name.endswith("/"):
        raise InputError("give a name for the new file, such as my_study")
    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    try:
        with path.open("xb") as file:
            file.write(Path(__file__).with_name("starter.yaml").read_bytes())
    except FileExistsError:
        raise InputError(f"{path} already exists; pick another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    return path
