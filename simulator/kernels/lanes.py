"""Sixteen float32 values as one value, for use inside kernels.

Numba leaves loops as short as 16 unvectorised. These emit LLVM's portable vector
instructions, which become whatever SIMD the processor has. Only NUMBA_BOUNDSCHECK=1 checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from simulator.core.jit import helper

LANES = 16
HALF = LANES // 2
"""What fits in a register of AVX2."""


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


LANES_TYPE = _LanesType("lanes")
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def shuffle(builder: Any, vector: Any, picks: list[int], second: Any = None) -> Any:
    """Emits the lanes picked. Those of `second` count on from the first's."""
    order = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(vector, vector if second is None else second, order)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == LANES_TYPE:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), number, ir.IntType(32)(0))
    return shuffle(builder, first, [0] * LANES)


def operation(emit: Callable[..., Any], returns: Any = LANES_TYPE) -> Any:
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
    apply = operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True, "_nrt": False})(
            lambda a, b: (lambda a, b: apply(a, b)) if LANES_TYPE in (a, b) else None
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
            low, high = (shuffle(builder, vector, [*range(start, start + half)]) for start in (0, half))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return operation(emit, types.float32)


def _built_in(name: str) -> Any:
    def emit(builder: Any, a: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v16f32"), [a])

    return operation(emit)


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32"), [a, b, c]
    )


def _at_least(builder: Any, a: Any, b: Any) -> Any:
    """By halves: AVX2 takes a long way round to a mask of 16."""
    bits, word = ir.IntType(64)(0), ir.IntType(64)
    for first in (0, HALF):
        halves = (shuffle(builder, each, [*range(first, first + HALF)]) for each in (a, b))
        byte = builder.bitcast(builder.fcmp_ordered(">=", *halves), ir.IntType(HALF))
        bits = builder.or_(bits, builder.shl(builder.zext(byte, word), word(first)))
    return bits


def _biased_exponent(builder: Any, a: Any) -> Any:
    return builder.sitofp(builder.lshr(builder.bitcast(a, _INTS), _INTS([23] * LANES)), _FLOATS)


def _mantissa(builder: Any, a: Any) -> Any:
    fraction = builder.and_(builder.bitcast(a, _INTS), _INTS([0x007FFFFF] * LANES))
    return builder.bitcast(builder.or_(fraction, _INTS([0x3F800000] * LANES)), _FLOATS)


def _power_of_two(builder: Any, a: Any) -> Any:
    return builder.bitcast(builder.shl(builder.fptosi(a, _INTS), _INTS([23] * LANES)), _FLOATS)


def _choice(comparison: str) -> Any:
    return operation(
        lambda builder, a, b, then, otherwise: builder.select(
            builder.fcmp_ordered(comparison, a, b), then, otherwise
        )
    )


splat: Callable[[float], Lanes] = operation(lambda builder, a: a)
maximum: Callable[[Any, Any], Lanes] = operation(_larger)
minimum: Callable[[Any, Any], Lanes] = operation(_smaller)
sqrt: Callable[[Lanes], Lanes] = _built_in("sqrt")
unfused_sum: Callable[[Any, Any], Lanes] = operation(lambda builder, a, b: builder.fadd(a, b))
"""`a + b`, with each rounded first even if it is a product."""
multiply_add: Callable[[Any, Any, Any], Lanes] = operation(_multiply_add)
"""`a * b + c`. Where `c` is a product too, this says which of them is rounded first."""
total: Callable[[Lanes], float] = _fold(lambda builder, a, b: builder.fadd(a, b))
largest: Callable[[Lanes], float] = _fold(_larger)
smallest: Callable[[Lanes], float] = _fold(_smaller)
at_least: Callable[[Any, Any], int] = operation(_at_least, types.int64)
"""A bit for each lane in which a >= b."""
if_at_least: Callable[[Any, Any, Any, Any], Lanes] = _choice(">=")
if_equal: Callable[[Any, Any, Any, Any], Lanes] = _choice("==")
counting: Callable[[float], Lanes] = operation(lambda builder, a: builder.fadd(a, _FLOATS([*range(LANES)])))
"""The whole numbers from this one on, which are exact below 2^24."""
floor: Callable[[Lanes], Lanes] = _built_in("floor")
_with_biased_exponent = operation(_power_of_two)
_exponent_of, _mantissa_of = operation(_biased_exponent), operation(_mantissa)


def address(context: Any, builder: Any, array_type: Any, array: Any, index_type: Any, index: Any) -> Any:
    """Emits a pointer to `array[index]`. Indices left out are 0."""
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    else:
        parts = [(index, index_type)]
    whole = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    whole += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(whole))
    opened = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, opened, whole)


def vector_at(builder: Any, start: Any, offset: Any, width: int) -> Any:
    """Emits a pointer to so many values from `start[offset]` on."""
    return builder.bitcast(
        builder.gep(start, [offset]), ir.VectorType(start.type.pointee, width).as_pointer()
    )


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = address(context, builder, signature.args[0], values[0], signature.args[1], values[1])
    if config.BOUNDSCHECK:
        _check_bounds(
            context, builder, context.make_array(signature.args[0])(context, builder, values[0]), start
        )
    return builder.bitcast(start, _FLOATS.as_pointer())


def _check_bounds(context: Any, builder: Any, array: Any, start: Any) -> None:
    """Numba's own check does not reach an intrinsic."""
    word = array.nitems.type
    first = builder.sdiv(
        builder.sub(*(builder.ptrtoint(each, word) for each in (start, array.data))), word(4)
    )
    outside = builder.or_(
        builder.icmp_signed("<", first, word(0)),
        builder.icmp_signed(">", builder.add(first, word(LANES)), array.nitems),
    )
    with builder.if_then(outside, likely=False):
        context.call_conv.return_user_exc(builder, IndexError, ("lanes are out of bounds",))


def _holds_lanes(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (LANES_TYPE(array, index), generate) if _holds_lanes(array) else None


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _as_lanes(context, builder, values[2], lanes)
        builder.store(vector, _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, lanes), generate) if _holds_lanes(array) else None


load: Callable[[Any, Any], Lanes] = intrinsic(_load)
"""The 16 values that start at `array[index]`. Indices left out are 0, so `load(table, row)` reads a row."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)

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


@helper
def exp(power: Lanes) -> Lanes:
    """Within 3e-7 of itself, for powers from -87 to 87. Others count as the nearer of those."""
    power = minimum(maximum(power, -87.0), 87.0)
    twos = floor(power * 1.4426950408889634 + 0.5)
    rest = power - twos * 0.693359375 + twos * 2.1219444005469057e-4  # log 2, in two parts.
    series = 1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest * (1 / 720 + rest * (1 / 5040))))
    return (1.0 + rest * (1.0 + rest * (0.5 + rest * series))) * _with_biased_exponent(twos + 127.0)  # type: ignore[no-any-return]


def padded(count: int, multiple: int = LANES) -> int:
    """Room for `count` values in whole blocks."""
    return (-(-count // multiple) or 1) * multiple
