"""Directions in a byte an axis, which bound dot products in a quarter of the memory and half the work.

A search reads the *codes* of all its items against a *probe*, and then works out exactly only those that may
pass. Bytes travel four to a *word*, in arrays and lanes of float32 on which no arithmetic is done.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from simulator.core.arrays import Floats, single
from simulator.core.jit import helper, kernel
from simulator.kernels.lanes import HALF, LANES, Lanes, floor, load, maximum, operation, shuffle, store, total
from simulator.kernels.vectors import dot

_WORDS = LANES // 4
"""For each block of 16 axes."""

ProbeBlock = tuple[float, float, float, float, float, float]
"""Four words, and the factor and the offset that turn their products with a code into a bound."""

_UNIT, _ZERO = 127.0, 128.0
_CODE_ERROR = math.sqrt(LANES) * 0.5 / _UNIT + 1e-4
"""The farthest that a block of a code lies from its direction, and some more for float32's rounding."""

_MOST_WEIGHT = 123.5
"""Half of a probe's bytes share a 16-bit sum. Once rounded, those of one sign add up to 128 at most."""
_FIRST_HALF = np.array([1, 1, 0, 0] * _WORDS, np.float32)


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _to_bytes(builder: Any, whole: Any) -> Any:
    packed = builder.trunc(builder.fptosi(whole, _vector(32, LANES)), _vector(8, LANES))
    return builder.bitcast(shuffle(builder, packed, [*range(LANES)] * 4), whole.type)


def _pair_sums(builder: Any, a: Any, b: Any, instruction: str) -> Any:
    """Of 256 bits, the sums of neighbouring products, twice as wide. `a` is unsigned if it is bytes."""
    bits, count = a.type.element.width, a.type.count
    if "+avx2" in cpu_target.target_context.codegen().magic_tuple()[2]:
        kind = ir.FunctionType(_vector(2 * bits, count // 2), [a.type, a.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, instruction), [a, b])
    wide = _vector(2 * bits, count)
    products = builder.mul((builder.zext if bits == 8 else builder.sext)(a, wide), builder.sext(b, wide))
    return builder.add(*(shuffle(builder, products, [*range(first, count, 2)]) for first in (0, 1)))


def _by_halves(emit: Callable[..., Any], builder: Any, *operands: Any) -> Any:
    low, high = (
        emit(*(shuffle(builder, each, [*range(first, first + HALF)]) for each in operands))
        for first in (0, HALF)
    )
    return builder.bitcast(shuffle(builder, low, [*range(2 * low.type.count)], high), operands[0].type)


def _add_products(builder: Any, sums: Any, codes: Any, weights: Any) -> Any:
    def emit(sums: Any, *words: Any) -> Any:
        a, b = (builder.bitcast(each, _vector(8, 32)) for each in words)
        pairs = _pair_sums(builder, a, b, "llvm.x86.avx2.pmadd.ub.sw")
        return builder.add(builder.bitcast(sums, pairs.type), pairs)

    return _by_halves(emit, builder, sums, codes, weights)


def _finish(builder: Any, sums: Any) -> Any:
    def emit(sums: Any) -> Any:
        shorts = _vector(16, 16)
        whole = _pair_sums(builder, builder.bitcast(sums, shorts), shorts([1] * 16), "llvm.x86.avx2.pmadd.wd")
        return builder.sitofp(whole, sums.type)

    return _by_halves(emit, builder, sums)


_as_bytes, _with_products, _as_floats = operation(_to_bytes), operation(_add_products), operation(_finish)


def quantize(vectors: Floats, as_is: bool = False) -> tuple[Floats, Floats]:
    """Each row's coded direction, and its length. `as_is` codes the row itself, if none is longer than 1."""
    rows, width = len(vectors), vectors.shape[1] // 4
    words, lengths = np.empty(rows * width + LANES, np.float32), np.empty(rows, np.float32)
    _quantize(vectors, as_is, words, lengths)
    return words[:-LANES].reshape(rows, width), lengths


@kernel
def _quantize(vectors: Floats, as_is: bool, words: Floats, lengths: Floats) -> None:
    for row in range(len(vectors)):
        vector = vectors[row]
        lengths[row] = 1.0 if as_is else math.sqrt(dot(vector, vector) + single(1e-30))
        for start in range(0, len(vector), LANES):
            steps = floor(load(vector, start) * (_UNIT / lengths[row]) + (_ZERO + 0.5))
            store(words, (row * len(vector) + start) // 4, _as_bytes(steps))


@helper
def aim(vector: Floats, probe: Floats) -> None:
    """Makes the probe for a vector, in a row of the same length."""
    for start in range(0, len(vector), LANES):
        _aim_block(load(vector, start), probe[start:])


@helper
def _aim_block(vector: Lanes, probe: Floats) -> None:
    first, rising, falling = load(_FIRST_HALF, 0), maximum(vector, 0.0), maximum(0.0 - vector, 0.0)
    heaviest = max(
        max(total(rising * first), total(rising * (1.0 - first))),
        max(total(falling * first), total(falling * (1.0 - first))),
    )
    step = max(heaviest / _MOST_WEIGHT, 1e-15)
    weights = floor(vector / step + 0.5)
    error = vector - weights * step
    slack = _CODE_ERROR * math.sqrt(total(vector * vector)) + (1 + _CODE_ERROR) * math.sqrt(
        total(error * error)
    )
    store(probe, 0, _as_bytes(weights))
    probe[_WORDS] = step / _UNIT
    probe[_WORDS + 1] = slack + 1e-15 - _ZERO * total(weights) * step / _UNIT


@helper
def first_block(probe: Floats) -> ProbeBlock:
    """Taken outside a loop, it stays in registers."""
    return probe[0], probe[1], probe[2], probe[3], probe[4], probe[5]


@helper
def upper_dots(codes: Floats, first: ProbeBlock, probe: Floats) -> Lanes:
    """For 16 codes, by word and item: at least the dot product of each direction with the probe's vector."""
    bounds = _upper_block(codes, first)
    for start in range(LANES, len(probe), LANES):
        bounds += _upper_block(codes[start // 4 :], first_block(probe[start:]))
    return bounds


@helper
def _upper_block(codes: Floats, probe: ProbeBlock) -> Lanes:
    sums = _with_products(_with_products(0.0, load(codes, 0), probe[0]), load(codes, 1), probe[1])
    sums = _with_products(_with_products(sums, load(codes, 2), probe[2]), load(codes, 3), probe[3])
    return _as_floats(sums) * probe[4] + probe[5]  # type: ignore[no-any-return]
