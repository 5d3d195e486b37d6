"""Packs what goes to a worker. A class from a script or a notebook, which it cannot import, goes by value."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, get_type_hints

import cloudpickle
from pydantic import BaseModel

from simulator.core.registry import Component
from simulator.plugins.loading import Registration


def order_for(task: Callable[..., Any], argument: object, kinds: Sequence[type[Component]] = ()) -> bytes:
    """What `tasks.perform` takes. `kinds` are the components that the worker has to register."""
    return packed((task, argument, [Registration.of(kind) for kind in kinds]))


def packed(content: object) -> bytes:
    with io.BytesIO() as file:
        _Pickler(file).dump(content)
        return file.getvalue()


def goes_by_value(kind: type) -> bool:
    """It is defined in a script, a notebook or a function."""
    return kind.__module__ == "__main__" or "<locals>" in kind.__qualname__


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type) and goes_by_value(part) and not issubclass(part, BaseModel):
            # A state's `PerItem` marks may be text, which only the script's own names can resolve.
            with suppress(NameError):
                hints = get_type_hints(part, include_extras=True)
                own = vars(part).get("__annotations__", {})
                own.update({name: hints[name] for name in own})
        return super().reducer_override(part)
