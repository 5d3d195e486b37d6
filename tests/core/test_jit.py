import os
import shutil
import subprocess
import sys
from pathlib import Path

from worlds import metrics

import simulator
from simulator.core.jit import KERNELS

DRAW = """
import numpy as np
from simulator.core import draws
print(draws.Draws(1, 0).keys("x", np.arange(1))[0], sum(draws._mix_each.stats.cache_hits.values()))
"""


def run_copy(folder, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", DRAW], cwd=folder, env=environment, capture_output=True, check=True
    )
    return [int(word) for word in done.stdout.split()]


def test_the_cache_lies_outside_the_package_and_follows_imported_files(tmp_path):
    package = tmp_path / "simulator"
    shutil.copytree(Path(simulator.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    key, hits = run_copy(tmp_path, tmp_path / "cache")
    assert hits == 0
    assert run_copy(tmp_path, tmp_path / "cache") == [key, 1]
    assert not list(package.rglob("*.nb[ic]"))

    with (package / "core" / "arrays.py").open("a") as imported:
        imported.write("# edited\n")
    assert run_copy(tmp_path, tmp_path / "cache") == [key, 0]

    (tmp_path / "a file").touch()
    assert run_copy(tmp_path, tmp_path / "a file" / "no folder can be here") == [key, 0]


def test_each_kernel_has_one_signature_so_workers_cannot_corrupt_its_cache():
    metrics({"system.slate_size": 1}, users=1, items=1)
    metrics()
    assert [kernel.__name__ for kernel in KERNELS if len(kernel.signatures) > 1] == []
