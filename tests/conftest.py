import os

import pytest
from hypothesis import HealthCheck, settings
from runs import call, no_charts  # noqa: F401

import simulator.engine.simulation  # noqa: F401 (registers the components before a test's own are noted)
from simulator.core.registry import COMPONENTS
from simulator.metrics.definitions import MEASURES, METRICS
from simulator.plugins import loading

quick = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=40, derandomize=True, **quick)
settings.register_profile("long", max_examples=1000, **quick)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def forget_plugins():
    tables = [COMPONENTS, *COMPONENTS.values(), METRICS, MEASURES, loading._LOADED]
    before = [dict(table) for table in tables]
    yield
    for table, content in zip(tables, before, strict=True):
        table.clear()
        table.update(content)
