"""Loads plug-ins from files and entry points. A file travels to the workers as text."""

import hashlib
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from simulator.core.errors import InputError
from simulator.core.registry import COMPONENTS, Component
from simulator.metrics.definitions import MEASURES, METRICS
from simulator.world.measuring import Definition

ENTRY_POINTS = "funnelsim.plugins"


@dataclass(frozen=True)
class Plugin:
    path: str
    source: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return load_source, (self.path, self.source)


@dataclass(frozen=True)
class Registration:
    """What `component` noted of a class. One that travels by value does not pass through it again."""

    kind: type[Component]
    metric: Definition | None

    @classmethod
    def of(cls, kind: type[Component]) -> Self:
        return cls(kind, METRICS[kind.name] if kind.role == "metric" else None)

    def enter(self) -> None:
        role, name = self.kind.role, self.kind.name
        if COMPONENTS.setdefault(role, {}).get(name) is not self.kind:
            COMPONENTS[role][name] = self.kind
            _RECEIVED.add(self.kind)
            if self.metric:
                METRICS[name], MEASURES[name] = self.metric, self.metric.definition


_LOADED: dict[str, Plugin] = {}
_RECEIVED: set[type[Component]] = set()


def load_plugins(files: Sequence[str | Path] = ()) -> tuple[Plugin, ...]:
    """Loads the installed ones and these files. Returns every file that this process has loaded."""
    _load_installed()
    for path in map(Path, files):
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from error
        load_source(str(path.resolve()), source)
    return tuple(_LOADED.values())


def load_source(path: str, source: bytes) -> Plugin:
    plugin = Plugin(path, source)
    if _LOADED.get(path) != plugin:
        module = ModuleType(f"funnelsim_plugin_{hashlib.sha256(path.encode()).hexdigest()[:12]}")
        module.__file__, sys.modules[module.__name__] = path, module
        _LOADED.pop(path, None)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except Exception as error:
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
            ]
            raise _failed(f"{path}, line {lines[-1]}" if lines else path, error) from error
        _LOADED[path] = plugin
    return plugin


@cache
def _load_installed() -> None:
    for point in entry_points(group=ENTRY_POINTS):
        try:
            point.load()
        except Exception as error:
            raise _failed(f"installed plug-in '{point.name}'", error) from error


def _failed(where: str, error: Exception) -> InputError:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return InputError(f"{where}: {kind}{error}")


def forget_received_plugins() -> None:
    """A worker outlives a run, and the next one may give the same name to another component."""
    for role, by_name in COMPONENTS.items():
        for name, kind in list(by_name.items()):
            if kind in _RECEIVED or getattr(sys.modules.get(kind.__module__), "__file__", None) in _LOADED:
                del by_name[name]
                if role == "metric":
                    del METRICS[name], MEASURES[name]
    _LOADED.clear()
    _RECEIVED.clear()
