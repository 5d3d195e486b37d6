"""What a plug-in is handed: the engine's own data, in a form through which it cannot be changed."""

from collections import deque
from copy import copy, deepcopy
from typing import Any

import numpy as np

from simulator.core.batches import Candidates
from simulator.core.settings import Settings
from simulator.recommender.features.groups import Schema
from simulator.recommender.training.log import Log
from simulator.world.measuring import Traffic


def argument(given: Any) -> Any:
    """An array that is an argument in itself is copied, so that a plug-in may sort or scale it in place."""
    if isinstance(given, Candidates):
        return Candidates(given.items.copy(), given.scores.copy())
    if isinstance(
        given, Log | Traffic
    ):  # The metrics count these very arrays, and `np.add.at` heeds no flag.
        given = deepcopy(given)
    return given.copy() if isinstance(given, np.ndarray) else read_only(given)


def read_only(given: Any) -> Any:
    """New containers all the way down, around arrays that share their memory but refuse to be written."""
    if isinstance(given, np.ndarray):
        return np.asarray(given.data.toreadonly())  # Unlike a view, it cannot be made writeable again.
    if isinstance(given, tuple | list | deque):
        return getattr(given, "_make", type(given))(map(read_only, given))
    if isinstance(given, dict):
        given = copy(given)
        for key in given:
            given[key] = read_only(given[key])
        return given
    if type(given).__module__.startswith("simulator.") and not isinstance(given, Settings | Schema):
        given = copy(given)
        vars(given).update(read_only(vars(given)))
    return given
