"""Sixteen float32 values as one Numba value, with `+ - * /` acting lane by lane.

LLVM splits such a vector into whatever registers the CPU has. Each lane is rounded as IEEE 754
says, so results are the same everywhere. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
Lanes: TypeAlias = Any

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT64 = ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, type_: models.PrimitiveModel(manager, type_, _FLOATS))


def _pick(builder: Any, first: Any, second: Any, order: Iterable[int]) -> Any:
    indices = ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(order))
    return builder.shuffle_vector(first, second, indices)


def _spread(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, _INT64(0))
    return _pick(builder, first, empty, [0] * LANES)


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INT64)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    vector = ir.VectorType(data.type.pointee, LANES)
    return builder.bitcast(builder.gep(data, [values[1]], inbounds=True), vector.as_pointer())


def _operation(build: Callable[..., Any], result: Any = _lanes) -> Any:
    """An intrinsic on up to three operands, of which plain numbers fill all lanes as float32."""

    def typed(*operands: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            vectors = [
                value
                if type_ == _lanes
                else _spread(builder, context.cast(builder, value, type_, types.float32))
                for type_, value in zip(operands, values, strict=True)
            ]
            return build(builder, *vectors)

        return result(*operands), generate

    by_arity = (
        lambda _typing, a: typed(a),
        lambda _typing, a, b: typed(a, b),
        lambda _typing, a, b, c: typed(a, b, c),
    )
    return intrinsic(by_arity[build.__code__.co_argcount - 2])


def _overload(python_operator: Any, operation: Any) -> None:
    @overload(python_operator, inline="always")
    def for_lanes(a, b):  # type: ignore[no-untyped-def]
        return (lambda a, b: operation(a, b)) if _lanes in (a, b) else None


_overload(operator.add, _operation(lambda builder, a, b: builder.fadd(a, b)))
_overload(operator.sub, _operation(lambda builder, a, b: builder.fsub(a, b)))
_overload(operator.mul, _operation(lambda builder, a, b: builder.fmul(a, b)))
_overload(operator.truediv, _operation(lambda builder, a, b: builder.fdiv(a, b)))


def _multiply_add(builder: Any, *operands: Any) -> Any:
    function_type = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.fmuladd.v16f32")
    return builder.call(function, operands)


def _unsigned_minimum(builder: Any, *operands: Any) -> Any:
    a, b = (builder.bitcast(each, ir.VectorType(ir.IntType(32), LANES)) for each in operands)
    return builder.bitcast(builder.select(builder.icmp_unsigned("<", a, b), a, b), _FLOATS)


filled = _operation(lambda _builder, a: a)
minimum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# Floats with no sign order as their bits do, and comparing those leaves the CPU's adders free.
unsigned_minimum = _operation(lambda builder, a, b: _unsigned_minimum(builder, a, b))
# The lanes where a > b: as 1.0 among zeros, and as the bits of an integer.
ones_above = _operation(
    lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), _FLOATS)
)
bits_above = _operation(
    lambda builder, a, b: _as_bits(builder, builder.fcmp_ordered(">", a, b)), types.int64
)
# a * b + c, fused if the CPU can. Only for exact products: any other would round by CPU.
exact_multiply_add = _operation(lambda builder, a, b, c: _multiply_add(builder, a, b, c))


def shuffler(source: Callable[[int], int]) -> Any:
    """An intrinsic `(a, b)` whose lane `i` is lane `source(i)` of `a` and `b` laid end to end."""
    return _operation(lambda builder, a, b: _pick(builder, a, b, map(source, range(LANES))))


@intrinsic  # type: ignore[untyped-decorator]
def load(_typing: Any, array: Any, _start: Any) -> Any:
    """Sixteen values of a contiguous float32 array, from a flat index on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_typing: Any, array: Any, _start: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, _lanes), generate


@intrinsic  # type: ignore[untyped-decorator]
def members(_typing: Any, array: Any, _start: Any, _wanted: Any) -> Any:
    """As bits, which of sixteen bytes (each below 64) name a bit that is set in `wanted`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = builder.load(_address(context, builder, signature, values), align=1)
        wide = ir.VectorType(_INT64, LANES)
        bits = builder.shl(ir.Constant(wide, [1] * LANES), builder.zext(numbers, wide))
        found = builder.and_(bits, _spread(builder, values[2]))
        return _as_bits(builder, builder.icmp_unsigned("!=", found, ir.Constant(wide, None)))

    return types.int64(array, types.int64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def fence(_typing: Any) -> Any:
    """Stop the compiler from carrying loaded values past here, more than the registers hold."""

    def generate(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)
        return context.get_dummy_value()

    return types.none(), generate


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """The index of the lowest set bit of a number that is not zero."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), generate
