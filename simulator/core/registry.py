"""Components: the parts that a scenario picks by name with `use`."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

from pydantic import ModelWrapValidatorHandler, model_validator

from simulator.core.errors import unknown_name
from simulator.core.settings import Settings, refusal, setting

COMPONENTS: dict[str, dict[str, type["Component"]]] = {}
"""Every registered component, by role and then by name."""


class Component(Settings):
    """Frozen settings plus behaviour. A role subclasses this and sets `role`."""

    role: ClassVar[str]
    name: ClassVar[str] = ""

    use: str = setting("", "The component's registered name.")

    @model_validator(mode="wrap")
    @classmethod
    def _pick_by_use(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Any:
        if not isinstance(data, dict):
            return validate(data)
        if cls.name:
            return validate({**data, "use": cls.name})
        choices = COMPONENTS.get(cls.role, {})
        if "use" not in data:
            raise ValueError(f"needs `use`, one of: {', '.join(choices)}")
        if str(data["use"]) not in choices:
            raise refusal("use", unknown_name(cls.role, data["use"], choices))
        return choices[data["use"]].model_validate(data)


ComponentClass = TypeVar("ComponentClass", bound=type[Component])


def component(name: str) -> Callable[[ComponentClass], ComponentClass]:
    """Registers a class under its role, for scenarios, `list`, the reference and the contract tests."""

    def register(cls: ComponentClass) -> ComponentClass:
        cls.name = name
        COMPONENTS.setdefault(cls.role, {})[name] = cls
        return cls

    return register


def register_all(*packages: str) -> None:
    """Imports every module of the packages, so that a new component is one file and no list."""
    for package in packages:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
