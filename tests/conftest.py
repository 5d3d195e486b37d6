import os

from hypothesis import HealthCheck, settings

quick = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=40, derandomize=True, **quick)
settings.register_profile("long", max_examples=1000, **quick)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
