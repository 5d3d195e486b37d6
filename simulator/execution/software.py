"""The software that a run's numbers depend on."""

import hashlib
import platform
import tomllib
from functools import cache
from importlib.metadata import version
from typing import Any

from simulator.scenario.shipped import PACKAGE

SIMULATING = ("core", "kernels", "world", "recommender", "metrics", "plugins", "scenario", "engine")


def own_version() -> str:
    """A checkout runs without being installed, so there the project file is the source."""
    if (PACKAGE / "scenarios").is_dir():
        return version("funnelsim")
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text(encoding="utf-8"))
    return str(project["project"]["version"])


@cache
def software() -> dict[str, str]:
    """Jobs of one run must agree on all of it. The digest tells two checkouts of one version apart."""
    files = sorted(file for part in SIMULATING for file in (PACKAGE / part).rglob("*.py"))
    # Read as text, since a checkout on Windows may end its lines otherwise.
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return {
        "funnelsim": own_version(),
        "funnelsim's source": digest(source.encode()),
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **{library: version(library) for library in ("numpy", "numba")},
    }


def digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:12]


def differences(one: dict[str, Any], other: dict[str, Any]) -> list[tuple[str, Any, Any]]:
    return [
        (name, one.get(name), other.get(name)) for name in one | other if one.get(name) != other.get(name)
    ]
