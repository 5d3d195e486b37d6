"""What kernels do 16 at a time, against NumPy."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from simulator.core.arrays import aligned, floats, ints
from simulator.kernels.columns import dots, totals, transpose
from simulator.kernels.lanes import at_least, exp, load, store, total
from simulator.kernels.packing import find_at_least, pack
from simulator.kernels.quantize import aim, first_block, quantize, upper_dots

compiled = numba.njit(_nrt=False, error_model="numpy")


def test_aligned_arrays_start_on_a_cache_line():
    assert all(each.ctypes.data % 64 == 0 for each in [aligned(rows, 16) for rows in range(1, 30)])


def test_exp_is_as_close_as_it_says():
    @compiled
    def apply(values):
        for start in range(0, len(values), 16):
            store(values, start, exp(load(values, start)))

    powers = np.linspace(-100, 100, 16_000, dtype=np.float32)
    apply(values := powers.copy())
    assert np.abs(values / np.exp(np.float64(powers).clip(-87, 87)) - 1).max() < 3e-7


def test_packing_keeps_what_is_picked_in_order():
    @compiled
    def pick(values, count, places, picked):
        found, kept = find_at_least(values, count, 0.5, places), 0
        for start in range(0, count, 16):
            kept = pack(picked, kept, load(values, start), at_least(load(values, start), 0.5))
        return found, kept

    for count in (0, 1, 16, 17, 20_000):
        values = np.random.default_rng(count).random(count + 16, np.float32)
        wanted, places, picked = np.flatnonzero(values[:count] >= 0.5), ints(count + 16), floats(count + 16)
        assert pick(values, count, places, picked) == (len(wanted), len(wanted))
        assert np.array_equal(places[: len(wanted)], wanted)
        assert np.array_equal(picked[: len(wanted)], values[wanted])


def test_sums_side_by_side_round_just_as_one_at_a_time():
    @compiled
    def three_ways(table, rows, vector, columns, products, sums):
        transpose(table, rows, 0, columns, 0)
        store(sums, 0, dots(columns, vector))
        for lane in range(16):
            store(products, lane, load(table, rows[min(lane, len(rows) - 1)]) * load(vector, 0))
            sums[1, lane] = total(load(products, lane))
        store(sums, 2, totals(products))

    for count in (1, 15, 16, 17):
        rng, columns, sums = np.random.default_rng(count), floats(16, 16), floats(3, 16)
        table, rows = np.float32(rng.normal(size=(40, 16))), np.int32(rng.permutation(40)[:count])
        three_ways(table, rows, table[0], columns, floats(16, 16), sums)
        assert np.array_equal(columns.T, table[rows.take(range(16), mode="clip")])
        assert sums[0] == pytest.approx(table[0] @ columns, abs=1e-5)
        assert (sums == sums[0]).all()


@pytest.mark.parametrize("width", [16, 48])
def test_codes_bound_dot_products_closely(width):
    @compiled
    def bound(blocks, queries, probe, bounds):
        for row in range(len(queries)):
            aim(queries[row], probe)
            for block in range(len(blocks)):
                store(bounds, (row, 16 * block), upper_dots(blocks[block], first_block(probe), probe))

    rng, axes = np.random.default_rng(0), np.eye(width)
    halves = np.tile([[1, 1, 0, 0], [1, -1, 1, -1], [1, 1, 1, 1], [0, 0, 0, 0]], width // 4)
    shapes = np.vstack(
        [axes, -axes, halves, -halves, rng.normal(size=(600, width)), rng.standard_cauchy((160, width))]
    )
    vectors = np.float32(shapes * 10.0 ** rng.integers(-6, 6, (len(shapes), 1)))
    (codes, lengths), bounds = quantize(vectors), floats(len(vectors), len(vectors))
    bound(codes.reshape(-1, 16, width // 4).transpose(0, 2, 1).copy(), vectors, floats(width), bounds)
    slack = bounds * lengths - np.float64(vectors) @ vectors.T
    assert (slack >= 0).all()
    # At worst a code is off by 2 / 127 and a probe by 2√8 / 123.5, and the slack is twice both.
    # The errors of further blocks of 16 axes add up as the sides of a box do.
    shares = slack / np.outer(lengths.clip(1e-9), lengths.clip(1e-9))
    assert shares.max() < 0.125 * np.sqrt(width / 16)
    assert np.median(shares) < 0.03 * np.sqrt(width / 16)


def test_codes_work_on_a_processor_without_avx2(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = f"import runpy; runpy.run_path({__file__!r})['test_codes_bound_dot_products_closely'](16)"
    subprocess.run([sys.executable, "-c", run], env=os.environ | plain, check=True)
