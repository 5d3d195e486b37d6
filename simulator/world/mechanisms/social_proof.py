"""Visible counts draw clicks."""

from typing import ClassVar

import numpy as np

from simulator.core.settings import setting
from simulator.world.behaviour.attraction import Scene
from simulator.world.mechanisms.base import Mechanism, mechanism
from simulator.world.settings import OffByDefault


class SocialProofSettings(OffByDefault):
    """Each item shows its clicks up to last night. One with more attracts more, in any position."""

    weight: float = setting(
        0.15, "Of log(1 + clicks), less its mean over live items, in log-odds.", (0.05, 0.4), ge=0, le=5
    )


@mechanism("social_proof")
class SocialProof(Mechanism):
    groups: ClassVar = {"social_proof": SocialProofSettings}

    def shape_attraction(self, scene: Scene) -> Scene:
        population = self.world.population
        counts, live = np.log1p(population.items.clicks), population.catalogue.live
        proof = self.world.settings.of(SocialProofSettings).weight * (
            counts - counts[live].sum() / max(live.sum(), 1)
        )
        return scene._replace(appeal=scene.appeal + proof.astype(np.float32))
