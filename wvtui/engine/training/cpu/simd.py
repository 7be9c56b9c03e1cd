"""Vector registers for numba.

`Lanes` is one register of floats. A tile is a tuple of TILE of them, or of TILE addresses, and the
operations here apply to each part of a tile as numpy would broadcast them. They emit LLVM's
portable vector types, which LLVM maps onto whatever the CPU has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from wvtui.engine.common.jit import cpu_features

LANES = 16 if "+avx512f" in cpu_features() else 8
BYTES = 4 * LANES
TILE = 6
"""Six rows and their six updates, with three more values, fill AVX2's 16 registers."""

SLOT = 32
"""Bytes for one float from each part of a tile. AVX-512 holds two slots in a register."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


Lanes = _LanesType()
Tile = types.UniTuple(Lanes, TILE)
Emit = Callable[..., Any]


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def row_width(dim: int) -> int:
    """A row's length in bytes, rounded up to whole registers."""
    return -(-dim // LANES) * BYTES


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, LANES), order))


def _splat(builder: Any, number: Any) -> Any:
    single = builder.insert_element(_VECTOR(None), number, _INT(0))
    return _shuffle(builder, single, single, [0] * LANES)


def _declared(builder: Any, shape: Any, name: str) -> Any:
    return builder.module.globals.get(name) or ir.Function(builder.module, shape, name)


def _llvm(builder: Any, name: str, *operands: Any) -> Any:
    shape = ir.FunctionType(_VECTOR, [_VECTOR] * len(operands))
    function = _declared(builder, shape, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, operands)


def _pointer(builder: Any, address: Any, offset: Any, target: Any = _VECTOR) -> Any:
    base = builder.inttoptr(address, ir.IntType(8).as_pointer())
    return builder.bitcast(builder.gep(base, [offset]), target.as_pointer())


def _parts(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """An argument as its LLVM values: a float fills all lanes, an integer is an address."""
    if isinstance(kind, types.UniTuple):
        return [builder.extract_value(value, n) for n in range(len(kind))]
    if isinstance(kind, types.Float):
        return [_splat(builder, context.cast(builder, value, kind, types.float32))]
    return [value if kind == Lanes else context.cast(builder, value, kind, types.int64)]


def _typed(result: Any, kinds: tuple[Any, ...], emit: Emit) -> tuple[Any, Emit]:
    """An intrinsic whose `emit` takes a list of parts for each argument."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        parts = (_parts(context, builder, *pair) for pair in zip(kinds, values, strict=True))
        made = emit(builder, *parts)
        return _packed(context, builder, result, made)

    return result(*kinds), generate


def _packed(context: Any, builder: Any, kind: Any, made: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        parts = [_packed(context, builder, *pair) for pair in zip(kind, made, strict=True)]
        return context.make_tuple(builder, kind, parts)
    return context.get_dummy_value() if kind == types.none else made


def _broadcast(result: Any, kinds: tuple[Any, ...], emit: Emit) -> tuple[Any, Emit]:
    """An intrinsic whose `emit` handles one part, and is repeated if any argument is a tile."""
    tiled = any(isinstance(kind, types.UniTuple) for kind in kinds)

    def emit_each(builder: Any, *arguments: list[Any]) -> Any:
        made = [
            emit(builder, *(parts[n % len(parts)] for parts in arguments))
            for n in range(TILE if tiled else 1)
        ]
        return made if tiled else made[0]

    return _typed(Tile if tiled and result == Lanes else result, kinds, emit_each)


def _define(function: Any, emit: Emit, *operand_lists: tuple[Any, ...]) -> None:
    """Let a Python operator work on Lanes."""

    def result(*kinds: Any) -> Any:
        return Lanes if Lanes in kinds else None

    unary = len(operand_lists[0]) == 1
    type_callable(function)(lambda _: (lambda a: result(a)) if unary else lambda a, b: result(a, b))
    for operands in operand_lists:
        lower_builtin(function, *operands)(
            lambda context, builder, signature, values: _broadcast(Lanes, signature.args, emit)[1](
                context, builder, signature, values
            )
        )


_PAIRS = ((Lanes, Lanes), (Lanes, types.Float), (types.Float, Lanes))
_define(operator.add, ir.IRBuilder.fadd, *_PAIRS)
_define(operator.sub, ir.IRBuilder.fsub, *_PAIRS)
_define(operator.mul, ir.IRBuilder.fmul, *_PAIRS)
_define(operator.truediv, ir.IRBuilder.fdiv, *_PAIRS)
_define(abs, lambda builder, value: _llvm(builder, "fabs", value), (Lanes,))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _broadcast(Lanes, (number,), lambda builder, value: value)


@intrinsic
def zero_tile(_: Any) -> Any:
    return _typed(Tile, (), lambda builder: [_VECTOR(None)] * TILE)


@intrinsic
def zeros_like(_: Any, offset: Any) -> Any:
    """A tile for a tile of offsets, and otherwise one register."""
    return _broadcast(Lanes, (offset,), lambda builder, at: _VECTOR(None))


@intrinsic
def load(_: Any, address: Any, offset: Any) -> Any:
    return _broadcast(Lanes, (address, offset), lambda b, *at: b.load(_pointer(b, *at), align=4))


@intrinsic
def store(_: Any, address: Any, offset: Any, value: Any) -> Any:
    def emit(builder: Any, address: Any, offset: Any, value: Any) -> None:
        builder.store(value, _pointer(builder, address, offset), align=4)

    return _broadcast(types.none, (address, offset, value), emit)


@intrinsic
def add_to(_: Any, address: Any, offset: Any, value: Any) -> Any:
    """One part after the other, so a row that stands twice in a tile gets both additions."""

    def emit(builder: Any, address: Any, offset: Any, value: Any) -> None:
        pointer = _pointer(builder, address, offset)
        builder.store(builder.fadd(builder.load(pointer, align=4), value), pointer, align=4)

    return _broadcast(types.none, (address, offset, value), emit)


@intrinsic
def add_product(_: Any, address: Any, offset: Any, a: Any, b: Any) -> Any:
    """`add_to` for a · b."""

    def emit(builder: Any, address: Any, offset: Any, a: Any, b: Any) -> None:
        pointer = _pointer(builder, address, offset)
        builder.store(
            _llvm(builder, "fmuladd", a, b, builder.load(pointer, align=4)), pointer, align=4
        )

    return _broadcast(types.none, (address, offset, a, b), emit)


@intrinsic
def prefetch(_: Any, address: Any, offset: Any) -> Any:
    """Ask for a cache line that is about to be written."""

    def emit(builder: Any, address: Any, offset: Any) -> None:
        pointer = _pointer(builder, address, offset, ir.IntType(8))
        shape = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = _declared(builder, shape, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT(1), _INT(3), _INT(1)])

    return _broadcast(types.none, (address, offset), emit)


@intrinsic
def address_tile(_: Any, address: Any) -> Any:
    """The TILE addresses that are stored from `address` on."""
    long = ir.IntType(64)

    def emit(builder: Any, at: list[Any]) -> list[Any]:
        return [builder.load(_pointer(builder, at[0], long(8 * n), long)) for n in range(TILE)]

    return _typed(types.UniTuple(types.int64, TILE), (address,), emit)


@intrinsic
def spread(_: Any, address: Any) -> Any:
    """A tile whose n-th part has, in all lanes, the n-th float from `address` on."""

    def emit(builder: Any, at: list[Any]) -> list[Any]:
        pointers = (_pointer(builder, at[0], _INT(4 * n), _FLOAT) for n in range(TILE))
        return [_splat(builder, builder.load(pointer)) for pointer in pointers]

    return _typed(Tile, (address,), emit)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c"""
    return _broadcast(Lanes, (a, b, c), lambda builder, *abc: _llvm(builder, "fmuladd", *abc))


@intrinsic
def weighted_sum(_: Any, weights: Any, tile: Any, start: Any) -> Any:
    """start + Σ weights[n] · tile[n]"""

    def emit(builder: Any, weights: list[Any], tile: list[Any], start: list[Any]) -> Any:
        result = start[0]
        for weight, part in zip(weights, tile, strict=True):
            result = _llvm(builder, "fmuladd", weight, part, result)
        return result

    return _typed(Lanes, (weights, tile, start), emit)


# LLVM keeps the order of these two, which use up each load before the next. Written with the
# operations above, they would load a whole tile first, and AVX2 would run out of registers.


@intrinsic
def two_products(_: Any, addresses: Any, offset: Any, one: Any, other: Any, sums: Any) -> Any:
    """Add the loaded tile times `one` and times `other` to the two tiles of `sums`."""

    def emit(builder: Any, rows: Any, at: Any, one: Any, other: Any, sums: Any) -> Any:
        made: list[list[Any]] = [[], []]
        for n, row in enumerate(rows):
            value = builder.load(_pointer(builder, row, at[0]), align=4)
            for factor, before, after in zip((*one, *other), sums, made, strict=True):
                start = builder.extract_value(before, n)
                after.append(_llvm(builder, "fmuladd", factor, value, start))
        return made

    return _typed(types.UniTuple(Tile, 2), (addresses, offset, one, other, sums), emit)


@intrinsic
def cross_update(_: Any, weights: Any, value: Any, tile: Any, sums: Any) -> Any:
    """value + Σ w[n] · tile[n], and each sums[n] + w[n] · value, for the floats at `weights`."""

    def emit(builder: Any, at: Any, value: Any, tile: Any, sums: Any) -> Any:
        result, made = value[0], []
        for n, (part, start) in enumerate(zip(tile, sums, strict=True)):
            weight = _splat(builder, builder.load(_pointer(builder, at[0], _INT(4 * n), _FLOAT)))
            made.append(_llvm(builder, "fmuladd", weight, value[0], start))
            result = _llvm(builder, "fmuladd", weight, part, result)
        return result, made

    return _typed(types.Tuple((Lanes, Tile)), (weights, value, tile, sums), emit)


@intrinsic
def copysign(_: Any, size: Any, sign: Any) -> Any:
    return _broadcast(Lanes, (size, sign), lambda builder, *two: _llvm(builder, "copysign", *two))


@intrinsic
def over_root(_: Any, value: Any, square: Any) -> Any:
    """value / √square, by the CPU's estimate and a Newton step where that is faster."""

    def emit(builder: Any, value: Any, square: Any) -> Any:
        root = _llvm(builder, "sqrt", square)
        root.fastmath.add("fast")
        return builder.fdiv(value, root, flags=["fast"])

    return _broadcast(Lanes, (value, square), emit)


@intrinsic
def at_most(_: Any, value: Any, limit: Any) -> Any:
    def emit(builder: Any, value: Any, limit: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", value, limit), value, limit)

    return _broadcast(Lanes, (value, limit), emit)


@intrinsic
def store_sums(_: Any, address: Any, one: Any, other: Any) -> Any:
    """Fill a SLOT for each tile with the sums over its parts' lanes, and then zeros."""

    def emit(builder: Any, at: list[Any], one: list[Any], other: list[Any]) -> None:
        spare = [_VECTOR(None)] * (SLOT // 4 - TILE)
        parts = [*one, *spare, *other, *spare]
        # Within groups of four lanes first, where shuffles are cheapest; then across the groups.
        in_fours = [n // 4 * 4 + n % 2 * 2 + n % 4 // 2 * LANES for n in range(LANES)]
        across = [n // 4 * 8 + n % 4 for n in range(LANES)]
        for level in range(LANES.bit_length() - 1):
            picks, gap = (in_fours, 1) if level < 2 else (across, 4)
            parts = [
                builder.fadd(
                    _shuffle(builder, first, second, picks),
                    _shuffle(builder, first, second, [pick + gap for pick in picks]),
                )
                for first, second in zip(parts[::2], parts[1::2], strict=True)
            ]
        for n, part in enumerate(parts):
            builder.store(part, _pointer(builder, at[0], _INT(n * BYTES)), align=4)

    return _typed(types.none, (address, one, other), emit)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, parts: list[Any]) -> Any:
        folded = parts[0]
        for level in range(LANES.bit_length() - 1):
            swapped = _shuffle(builder, folded, folded, [n ^ 1 << level for n in range(LANES)])
            folded = builder.fadd(folded, swapped)
        return builder.extract_element(folded, _INT(0))

    return _typed(types.float32, (value,), emit)
