"""Sixteen rows side by side, a lane for each, for use inside kernels. Nothing here checks bounds."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simulator.core.arrays import Floats, Ints
from simulator.core.jit import helper
from simulator.kernels.lanes import (
    HALF,
    LANES,
    LANES_TYPE,
    Lanes,
    address,
    load,
    shuffle,
    unfused_sum,
    vector_at,
)

_INT, _QUARTER = ir.IntType(32), LANES // 4


def _sixteen(context: Any, builder: Any, rows_type: Any, rows: Any, start: Any) -> Any:
    """A pointer to `rows[start:]`, or near the end to a copy that repeats the last."""
    own = address(context, builder, rows_type, rows, types.int64, start)
    last = builder.sub(context.make_array(rows_type)(context, builder, rows).nitems, start.type(1))
    short = builder.icmp_signed(">", builder.add(start, start.type(LANES - 1)), last)
    copy = cgutils.alloca_once(builder, _INT, LANES)
    with builder.if_then(short), cgutils.for_range(builder, start.type(LANES)) as loop:
        index = builder.add(start, loop.index)
        index = builder.select(builder.icmp_signed("<", index, last), index, last)
        row = builder.load(address(context, builder, rows_type, rows, types.int64, index))
        builder.store(row, builder.gep(copy, [loop.index]))
    return builder.select(short, copy, own)


def _transpose(width: int, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (table_type, rows_type, _, out_type, *_), (table, rows, start, out, column, first) = (
        signature.args,
        values,
    )
    whole, place = start.type, types.UniTuple(types.int64, 2)
    numbers = _sixteen(context, builder, rows_type, rows, start)

    def row_at(lane: int) -> Any:
        row = builder.load(builder.gep(numbers, [_INT(lane)]))
        return builder.gep(address(context, builder, table_type, table, types.uint32, row), [first])

    for half in (0, HALF):
        starts = [row_at(half + lane) for lane in range(HALF)]
        for axis in range(0, width, _QUARTER):
            parts = [builder.load(vector_at(builder, row, _INT(axis), _QUARTER), align=4) for row in starts]
            a, b, c, d = (shuffle(builder, parts[i], [*range(HALF)], parts[i + 4]) for i in range(4))
            for _ in range(2):  # Two perfect shuffles transpose each square of four.
                low, high = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
                a, b, c, d = (
                    shuffle(builder, x, picks, y) for x, y in ((a, c), (b, d)) for picks in (low, high)
                )
            for step, across in enumerate((a, b, c, d)):
                index = context.make_tuple(builder, place, [whole(axis + step), column])
                line = address(context, builder, out_type, out, place, index)
                builder.store(across, vector_at(builder, line, _INT(half), HALF), 4)
    return context.get_dummy_value()


def _transposing(width: int) -> Callable[[Floats, Ints, int, Floats, int, int], None]:
    def typed(_: Any, table: Any, rows: Any, start: Any, out: Any, column: Any, first: Any) -> Any:
        return types.none(table, rows, types.int64, out, types.int64, types.int64), lambda *parts: _transpose(
            width, *parts
        )

    return intrinsic(typed)  # type: ignore[no-any-return]


_transpose_sixteen, _transpose_four = _transposing(LANES), _transposing(_QUARTER)


@helper
def transpose(table: Floats, rows: Ints, start: int, out: Floats, column: int) -> None:
    """Sets `out[:, column + i] = table[rows[start + i]]` for 16 `i`. The last of `rows` repeats."""
    for first in range(0, table.shape[1], LANES):
        _transpose_sixteen(table, rows, start, out[first:], column, first)


@helper
def transpose_tail(table: Floats, rows: Ints, start: int, out: Floats) -> None:
    """The same for the last values of each row: as many as `out` has rows, which is a multiple of four."""
    for first in range(0, len(out), _QUARTER):
        _transpose_four(table, rows, start, out[first:], 0, table.shape[1] - len(out) + first)


@helper
def dots(columns: Floats, vector: Floats) -> Lanes:
    """The dot product of each of 16 columns with a vector."""
    sums = _block_of_dots(columns, vector)
    for first in range(LANES, len(vector), LANES):
        sums = unfused_sum(sums, _block_of_dots(columns[first:], vector[first:]))
    return sums


@helper
def _block_of_dots(columns: Floats, vector: Floats) -> Lanes:
    """Over 16 axes, rounded just as `total` would."""
    return unfused_sum(
        unfused_sum(_fourth_of_dots(columns, vector, 0), _fourth_of_dots(columns, vector, 2)),
        unfused_sum(_fourth_of_dots(columns, vector, 1), _fourth_of_dots(columns, vector, 3)),
    )


@helper
def _fourth_of_dots(columns: Floats, vector: Floats, axis: int) -> Lanes:
    return unfused_sum(
        unfused_sum(load(columns, axis) * vector[axis], load(columns, axis + 8) * vector[axis + 8]),
        unfused_sum(load(columns, axis + 4) * vector[axis + 4], load(columns, axis + 12) * vector[axis + 12]),
    )


def _totals(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = address(context, builder, signature.args[0], values[0], types.int32, _INT(0))

    def folded(a: Any, b: Any, low: list[int], step: int) -> Any:
        return builder.fadd(shuffle(builder, a, low, b), shuffle(builder, a, [i + step for i in low], b))

    def of_eight(first: int) -> Any:
        halves = [
            builder.load(vector_at(builder, start, _INT(first * LANES + half * HALF), HALF), align=4)
            for half in range(2 * HALF)
        ]
        eights = [builder.fadd(*halves[2 * row : 2 * row + 2]) for row in range(HALF)]
        fours = [folded(eights[row], eights[row + 4], [0, 1, 2, 3, 8, 9, 10, 11], 4) for row in range(4)]
        twos = [folded(fours[row], fours[row + 1], [0, 1, 8, 9, 4, 5, 12, 13], 2) for row in (0, 2)]
        return folded(twos[0], twos[1], [0, 2, 8, 10, 4, 6, 12, 14], 1)

    return shuffle(builder, of_eight(0), [*range(LANES)], of_eight(HALF))


totals: Callable[[Floats], Lanes] = intrinsic(lambda _, rows: (LANES_TYPE(rows), _totals))
"""The `total` of each of 16 rows, in a fraction of the time."""
