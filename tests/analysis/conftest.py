import numpy as np
import pandas as pd
import pytest

from simulator.results.run import Run
from simulator.scenario.study import Study


@pytest.fixture
def make_run():
    """A run of one metric, from replicate × day values by arm. A tuple is a rate's two parts."""

    def make(arms, metric="clicks", claims=()):
        frames = []
        for arm, measured in arms.items():
            is_rate = isinstance(measured, tuple)
            top, bottom = np.array(measured if is_rate else (measured, measured), dtype=float)
            replicate, day = np.indices(top.shape)
            columns = {
                "value": top / np.where(bottom > 0, bottom, np.nan) if is_rate else top,
                "numerator": top if is_rate else top * np.nan,
                "denominator": bottom if is_rate else top * np.nan,
                "replicate": replicate,
                "day": day,
            }
            flat = {name: column.ravel() for name, column in columns.items()}
            frames.append(pd.DataFrame({"arm": arm, "segment": "all", "metric": metric, **flat}))
        replicates, days = top.shape
        study = Study(
            title="t", days=days, replicates=replicates, arms={arm: {} for arm in arms}, claims=list(claims)
        )
        return Run(study, [], pd.concat(frames, ignore_index=True), pd.DataFrame(), {})

    return make
