"""All that a plug-in needs to import."""

from simulator.core.arrays import EMPTY
from simulator.core.batches import Candidates
from simulator.core.settings import setting
from simulator.core.tables import PerItem, PerUser
from simulator.metrics.own import Metric
from simulator.plugins.conveniences import best_of, exposures_in, late_signals_in
from simulator.plugins.guarding import component
from simulator.recommender.features.basic import FEATURES
from simulator.recommender.stages.roles import (
    Channel,
    Explorer,
    Merger,
    Objective,
    Placement,
    Preranker,
    Ranker,
    Reranker,
)
from simulator.world.behaviour.click_models import ClickModel

__all__ = [
    "EMPTY",
    "FEATURES",
    "Candidates",
    "Channel",
    "ClickModel",
    "Explorer",
    "Merger",
    "Metric",
    "Objective",
    "PerItem",
    "PerUser",
    "Placement",
    "Preranker",
    "Ranker",
    "Reranker",
    "best_of",
    "component",
    "exposures_in",
    "late_signals_in",
    "setting",
]
