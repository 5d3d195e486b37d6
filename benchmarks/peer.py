"""Requests a second of SARDINE, the fastest peer measured whose loop can learn. It needs `sardine-rec`.

For each user in turn, a logistic model scores the whole catalogue, shows the best ten, and learns from them.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium
import numpy as np

USERS, REQUESTS_EACH, SLATE_SIZE, DIMENSIONS, ROUNDS, STEP = 30, 100, 10, 10, 5, 0.1


def seconds_of_a_round(env: gymnasium.Env, vectors: np.ndarray) -> float:
    tastes = np.random.default_rng(0).normal(scale=0.01, size=(USERS, DIMENSIONS)).astype(np.float32)
    started = perf_counter()
    for user, taste in enumerate(tastes):
        env.reset(seed=user)
        for _ in range(REQUESTS_EACH):
            odds = vectors @ taste
            best = odds.argpartition(len(odds) - SLATE_SIZE)[len(odds) - SLATE_SIZE :]
            best = best[odds[best].argsort()[::-1]]
            observation, *_ = env.step(best)
            taste -= STEP * (1 / (1 + np.exp(-odds[best])) - observation["clicks"]) @ vectors[best]
    return perf_counter() - started


def requests_per_second(items: int) -> float:
    """The best round counts, so that noise favours the peer."""
    # Each item leans to a few topics, as SARDINE's own do.
    vectors = np.random.default_rng(0).uniform(size=(items, DIMENSIONS)) ** 4
    vectors = (vectors / np.sqrt((vectors**2).sum(axis=1))[:, None]).astype(np.float32)
    with TemporaryDirectory() as folder:
        np.save(file := Path(folder, "vectors.npy"), vectors)
        env = gymnasium.make("sardine:sardine/SlateTopK-Bored-v0", num_items=items, env_embedds=str(file))
    return USERS * REQUESTS_EACH / min(seconds_of_a_round(env.unwrapped, vectors) for _ in range(ROUNDS))


if __name__ == "__main__":
    print(round(requests_per_second(int(sys.argv[1]))))
