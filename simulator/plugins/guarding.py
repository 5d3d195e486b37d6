"""Registers a plug-in's class, so that whatever goes wrong in it is told under its name."""

import inspect
import re
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any

from simulator.core import registry
from simulator.core.errors import Fault, InputError
from simulator.core.registry import COMPONENTS, Component, ComponentClass
from simulator.metrics import definitions
from simulator.metrics.own import Metric
from simulator.plugins.checks import CHECKS, BrokenContractError
from simulator.plugins.read_only import argument
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Learning, Ranker, Stage
from simulator.world.behaviour.click_models import ClickModel

_WITHOUT_STATE = ("blank", "pool", "serves")


def component(name: str) -> Callable[[ComponentClass], ComponentClass]:
    """Makes a class known to scenarios by this name."""

    def register(cls: ComponentClass) -> ComponentClass:
        _check_declaration(cls, name)
        own: Any = cls
        if issubclass(cls, Stage) and not issubclass(cls, Learning) and cls.train is not Stage.train:
            own.trains = lambda self: True
        if issubclass(cls, Ranker) and "prediction_names" not in vars(cls):
            own.prediction_names = lambda self: ()
        for promise in ("best_first", "fixed_attention") if issubclass(cls, ClickModel) else ():
            setattr(cls, promise, vars(cls).get(promise, False))
        for method, check in CHECKS[cls.role].items():
            if not getattr(cls, method).__module__.startswith("simulator."):
                setattr(cls, method, _guarded(method, getattr(cls, method), check))
        if issubclass(cls, Metric):
            definitions.add(name, inspect.cleandoc(cls.__doc__ or "A plug-in's metric."), cls.percent)
        return registry.component(name)(cls)

    return register


def _check_declaration(cls: type[Component], name: str) -> None:
    if getattr(cls, "role", None) not in CHECKS:
        raise InputError(f"plug-in '{name}' must subclass the class of one of: {', '.join(CHECKS)}")
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"plug-in '{name}' needs a name of letters, digits, _ and -")
    if inspect.isabstract(cls):
        raise InputError(f"plug-in '{name}' lacks the method {', '.join(sorted(cls.__abstractmethods__))}")
    taken = COMPONENTS.get(cls.role, {}).get(name)
    reserved = cls.role == "metric" and not taken and definitions.is_taken(name)
    if reserved or (taken and taken.__module__ != cls.__module__):
        raise InputError(f"there already is a {cls.role} called '{name}'; give the plug-in another name")


def _guarded(name: str, method: Callable[..., Any], check: Callable[..., Any]) -> Callable[..., Any]:
    # A re-ranker that keeps no state need not take a model.
    skipped = int(name == "rerank" and len(inspect.signature(method, follow_wrapped=False).parameters) == 4)

    @wraps(method)
    def guarded(self: Component, *given: Any) -> Any:
        try:
            # The state comes first, and may be an array that training updates in place.
            kept = int(isinstance(self, Stage) and name not in _WITHOUT_STATE)
            return check(method(self, *given[skipped:kept], *map(argument, given[kept:])), self, *given)
        except Fault:
            raise
        except BrokenContractError as error:
            raise Fault(f"{_subject(self, given)}: `{name}` returned {error}") from None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename == method.__code__.co_filename]
            place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
            what = f"{type(error).__name__}: {error}{place}"
            if "read-only" in str(error):
                what += "; what a plug-in is given belongs to the run, so change a `.copy()` of it"
            raise Fault(f"{_subject(self, given)}: `{name}` raised {what}") from error

    return guarded


def _subject(plugin: Component, given: tuple[Any, ...]) -> str:
    views = [each.view if isinstance(each, Batch) else each for each in given]
    days = [f", on day {view.day}" for view in views if isinstance(view, View)]
    return f"plug-in {plugin.role} '{plugin.name}'{''.join(days[:1])}"
