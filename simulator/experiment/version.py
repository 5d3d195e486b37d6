"""funnelsim's own version."""

import tomllib
from importlib.metadata import version

from simulator.scenario.shipped import PACKAGE


def own_version() -> str:
    """A checkout runs without being installed, so there the project file is the source."""
    if (PACKAGE / "scenarios").is_dir():
        return version("funnelsim")
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text(encoding="utf-8"))
    return str(project["project"]["version"])
