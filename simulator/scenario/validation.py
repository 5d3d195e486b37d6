"""Validates merged data against settings, and words what is wrong with it."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from simulator.core.errors import InputError, unknown_name
from simulator.core.settings import Settings
from simulator.scenario.keys import KeyPath, Tree, error_at, leaves, plain, trace

Model = TypeVar("Model", bound=Settings)
MAX_ERRORS_SHOWN = 5
NEEDS_MAPPING = "needs settings written as `key: value`"
WORDING = {
    "dict_type": NEEDS_MAPPING,
    "model_type": NEEDS_MAPPING,
    "list_type": "needs a list",
    "tuple_type": "needs a list in square brackets",
    "string_type": "needs text (in quotes, if it holds a colon)",
}


def validate(model: type[Model], data: Tree, at: KeyPath = (), raw: tuple[str, ...] = ()) -> Model:
    """`at` is where the data lies in the scenario. Nulls count as absent, except under the keys in `raw`."""
    given = {
        key: value if key in raw else _without_nulls(value)
        for key, value in data.items()
        if value is not None
    }
    try:
        settings = model.model_validate(plain(given))
    except ValidationError as error:
        messages = dict.fromkeys(
            str(_explain(details, data, at)) for details in error.errors()[:MAX_ERRORS_SHOWN]
        )
        raise InputError("\n".join(messages)) from None
    _refuse_stray_nulls({key: data[key] for key in data if key not in raw}, settings.model_dump(), at)
    return settings


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return data


def _refuse_stray_nulls(data: Tree, filled: Tree, at: KeyPath) -> None:
    """A null under a misspelt name would otherwise remove nothing, silently."""
    for path, value in leaves(data):
        if value is None:
            parent = filled
            for key in path[:-1]:
                parent = parent[key]
            if path[-1] not in parent:
                raise error_at((*at, *path), f"nothing to remove: {unknown_name('name', path[-1], parent)}")


def _explain(details: ErrorDetails, data: Tree, at: KeyPath) -> InputError:
    kind, context, given = details["type"], details.get("ctx", {}), details["input"]
    path = trace(data, (*details["loc"], context["key"]) if "key" in context else details["loc"])
    message = details["msg"].removeprefix("Value error, ")
    if kind == "missing":
        absent = details["loc"][-1]
        message = "needs a list like [0, 7]" if isinstance(absent, int) else f"needs `{absent}`"
    elif kind == "literal_error":
        message = unknown_name(
            "value", given, context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        )
    elif kind == "too_long":
        message = f"has {context['actual_length']} entries, over the limit of {context['max_length']}"
    elif kind == "too_short":
        message = f"needs at least {context['min_length']}"
    elif kind not in ("at_key", "value_error"):
        wanted = WORDING.get(kind, message.replace("Input should", "should").split(", ")[0])
        message = f"{wanted}, not {given!r:.60}"
        if context.get("le") == 1 and isinstance(given, int | float) and given <= 100:
            message += f"; for a percentage, write {given:g}%"
    return error_at((*at, *path), message)
