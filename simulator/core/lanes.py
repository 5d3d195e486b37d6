"""Sixteen float32 values as one value, for use inside kernels.

Numba leaves loops as short as 16 unvectorised. These emit LLVM's portable vector
instructions, which become whatever SIMD the processor has. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from simulator.core.jit import helper

LANES = 16


class Lanes(Protocol):
    """Arithmetic works lane by lane. A plain number stands for itself in every lane."""

    def __add__(self, other: Any) -> "Lanes": ...
    def __sub__(self, other: Any) -> "Lanes": ...
    def __mul__(self, other: Any) -> "Lanes": ...
    def __truediv__(self, other: Any) -> "Lanes": ...
    def __radd__(self, other: Any) -> "Lanes": ...
    def __rsub__(self, other: Any) -> "Lanes": ...
    def __rmul__(self, other: Any) -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    )


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * LANES)


def _operation(emit: Callable[..., Any], returns: Any = _LANES) -> Any:
    """An intrinsic of one to four operands, each lanes or a number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *operand) for operand in operands))

    typers: list[Any] = [
        lambda _, a: (returns(a), generate),
        lambda _, a, b: (returns(a, b), generate),
        lambda _, a, b, c: (returns(a, b, c), generate),
        lambda _, a, b, c, d: (returns(a, b, c, d), generate),
    ]
    return intrinsic(typers[emit.__code__.co_argcount - 2])


def _overload_arithmetic(symbols: tuple[Any, Any], instruction: str) -> None:
    apply = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True, "_nrt": False})(
            lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None
        )


_overload_arithmetic((operator.add, operator.iadd), "fadd")
_overload_arithmetic((operator.sub, operator.isub), "fsub")
_overload_arithmetic((operator.mul, operator.imul), "fmul")
_overload_arithmetic((operator.truediv, operator.itruediv), "fdiv")


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _fold(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for half in (8, 4, 2, 1):
            low, high = (_shuffle(builder, vector, [*range(start, start + half)]) for start in (0, half))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _operation(emit, types.float32)


def _sqrt(builder: Any, a: Any) -> Any:
    root = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), "llvm.sqrt.v16f32"
    )
    return builder.call(root, [a])


def _at_least(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(LANES)), ir.IntType(64))


def _biased_exponent(builder: Any, a: Any) -> Any:
    return builder.sitofp(builder.lshr(builder.bitcast(a, _INTS), _INTS([23] * LANES)), _FLOATS)


def _mantissa(builder: Any, a: Any) -> Any:
    fraction = builder.and_(builder.bitcast(a, _INTS), _INTS([0x007FFFFF] * LANES))
    return builder.bitcast(builder.or_(fraction, _INTS([0x3F800000] * LANES)), _FLOATS)


splat: Callable[[float], Lanes] = _operation(lambda builder, a: a)
maximum: Callable[[Any, Any], Lanes] = _operation(_larger)
minimum: Callable[[Any, Any], Lanes] = _operation(_smaller)
sqrt: Callable[[Lanes], Lanes] = _operation(_sqrt)
total: Callable[[Lanes], float] = _fold(lambda builder, a, b: builder.fadd(a, b))
largest: Callable[[Lanes], float] = _fold(_larger)
smallest: Callable[[Lanes], float] = _fold(_smaller)
at_least: Callable[[Any, Any], int] = _operation(_at_least, types.int64)
"""A bit for each lane in which a >= b."""
if_at_least: Callable[[Any, Any, Any, Any], Lanes] = _operation(
    lambda builder, a, b, then, otherwise: builder.select(builder.fcmp_ordered(">=", a, b), then, otherwise)
)
_exponent_of, _mantissa_of = _operation(_biased_exponent), _operation(_mantissa)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    else:
        parts = [(values[1], index_type)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    array = context.make_array(array_type)(context, builder, values[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, array, index), _FLOATS.as_pointer()
    )


def _holds_lanes(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_LANES(array, index), generate) if _holds_lanes(array) else None


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _as_lanes(context, builder, values[2], lanes)
        builder.store(vector, _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, lanes), generate) if _holds_lanes(array) else None


load: Callable[[Any, Any], Lanes] = intrinsic(_load)
"""The 16 values that start at `array[index]`. Indices left out are 0, so `load(table, row)` reads a row."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)

count_bits: Callable[[int], int] = intrinsic(
    lambda _, bits: (types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0]))
)
lowest_bit: Callable[[int], int] = intrinsic(
    lambda _, bits: (
        types.int64(types.int64),
        lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit),
    )
)


@helper
def log(positive: Lanes) -> Lanes:
    """The natural logarithm, within 1e-6, by the series of artanh."""
    mantissa = _mantissa_of(positive)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square = ratio * ratio
    series = 2.0 + square * (
        2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9 + square * (2 / 11))))
    )
    return (_exponent_of(positive) - 127.0) * 0.6931471805599453 + ratio * series  # type: ignore[no-any-return]


def padded(count: int, multiple: int = LANES) -> int:
    """Room for `count` values in whole blocks."""
    return max(-(-count // multiple), 1) * multiple
