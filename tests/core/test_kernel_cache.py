import os
import shutil
import subprocess
import sys

import pytest
from runs import ROOT

FIRST_CALL = """
import sys
from simulator.core.kernel_cache import guard_cache

sys.path.insert(0, sys.argv[1])
import doubling
guard_cache(doubling.double)
doubling.double.targetctx.refresh()
print(flush=True)
input()
print(doubling.double(2), len(doubling.double.stats.cache_misses))
"""
KERNEL = "import numba\n\n@numba.njit(cache=True)\ndef double(x):\n    return 2 * x\n"


def test_of_two_processes_that_need_a_kernel_at_once_only_one_compiles_it(tmp_path):
    (tmp_path / "doubling.py").write_text(KERNEL)
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    options["env"] = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    both = [subprocess.Popen([sys.executable, "-c", FIRST_CALL, tmp_path], **options) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert sorted(process.communicate(timeout=120)[0] for process in both) == ["4 0\n", "4 1\n"]


DRAW = """
import numpy as np
from simulator.core import draws
print(draws.Draws(1, 0).keys("x", np.arange(1))[0], sum(draws._mix_each.stats.cache_hits.values()))
"""


def draw(cache, before="", **variables):
    """A key, and how many kernels came from the cache. Every entry point reaches a kernel as this does."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_BOUNDSCHECK": "0"} | variables
    output = subprocess.check_output([sys.executable, "-c", before + DRAW], cwd=ROOT, env=environment)
    return [int(word) for word in output.split()]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return cache, draw(cache)[0]


def without_machine_code(data):
    """It is still a pickle."""
    start = data.index(b"\x7fELF") + 64 if b"\x7fELF" in data else len(data) // 8
    return data[:start] + bytes(500) + data[start + 500 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: b"garbage"),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", without_machine_code),
    ],
    ids=["an empty index", "garbage", "half the data", "wiped machine code"],
)
def test_a_damaged_entry_is_compiled_again_and_healed(sound, tmp_path, suffix, damage):
    cache, key = shutil.copytree(sound[0], tmp_path / "cache"), sound[1]
    [file] = cache.rglob(f"*_mix_each*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [draw(cache), draw(cache)] == [[key, 0], [key, 1]]


def test_a_full_disk_under_the_cache_stops_nothing(sound, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert draw(tmp_path, full, PYTHONDONTWRITEBYTECODE="1") == [sound[1], 0]


def test_code_with_bounds_checks_has_a_cache_of_its_own(sound):
    cache, key = sound
    assert [draw(cache, NUMBA_BOUNDSCHECK="1"), draw(cache)] == [[key, 0], [key, 1]]
