"""A vector of 16 numbers for numba, which vectorises short loops poorly by itself.

LLVM maps it to the registers that the processor has. A plain number may stand for a vector
of copies of it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from esom.kernels.jit import PART_OPTIONS

WIDTH = 16
_INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, WIDTH))


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.VectorType(number.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(empty, number, _INT(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT, WIDTH)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, **options)


def _math(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    name = f"llvm.{name}.v{WIDTH}{kind.element.intrinsic_name}"
    # The flags let LLVM turn a constant power into products and square roots.
    return _call(builder, name, kind, *vectors, fastmath=("afn", "ninf", "nsz", "reassoc"))


def _fold(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    """Combine the halves of a vector until one number is left."""
    while (half := vector.type.count // 2) > 0:
        halves = (ir.VectorType(_INT, half)(list(range(at, at + half))) for at in (0, half))
        vector = combine(builder, *(builder.shuffle_vector(vector, vector, h) for h in halves))
    return builder.extract_element(vector, _INT(0))


def _operation(emit: Callable[..., Any], result: Callable[[Lanes], Any] = lambda v: v) -> Any:
    """A numba function of one or two vectors, from the code that `emit(builder, ...)` makes."""

    def define(*kinds: Any) -> Any:
        lanes = next(kind for kind in kinds if isinstance(kind, Lanes))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vectors = [
                value
                if isinstance(kind, Lanes)
                else _repeat(builder, context.cast(builder, value, kind, lanes.dtype))
                for value, kind in zip(values, signature.args, strict=True)
            ]
            return emit(builder, *vectors)

        return result(lanes)(*kinds), generate

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda _, a: define(a))
    return intrinsic(lambda _, a, b: define(a, b))


def _sum(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=("contract",))


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


def _number(lanes: Lanes) -> Any:
    return lanes.dtype


minimum = _operation(_lesser)
maximum = _operation(_greater)
absolute = _operation(lambda ir, a: _math(ir, "fabs", a))
sqrt = _operation(lambda ir, a: _math(ir, "sqrt", a))
power = _operation(lambda ir, a, b: _math(ir, "pow", a, b))
like = _operation(lambda ir, a, b: b)  # b as a vector of a's kind
if_known = _operation(lambda ir, a, b: ir.select(ir.fcmp_ordered("ord", a, a), b, b.type(None)))
at_most = _operation(_at_most, lambda _: types.int64)  # one bit for each lane with a <= b
total = _operation(lambda ir, a: _fold(ir, a, _sum), _number)
least = _operation(lambda ir, a: _fold(ir, a, _lesser), _number)
greatest = _operation(lambda ir, a: _fold(ir, a, _greater), _number)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded alike wherever it stands; LLVM does not always fuse the plain form."""
    return a(a, b, c), lambda context, builder, signature, values: _math(
        builder, "fmuladd", *values
    )


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    operation = _operation(lambda ir, a, b: getattr(ir, instruction)(a, b, flags=("contract",)))

    @overload(symbol, jit_options=PART_OPTIONS)
    def _(a, b):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if isinstance(a, Lanes) or isinstance(b, Lanes):
            return lambda a, b: operation(a, b)
        return None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@intrinsic
def keep_rolled(_: Any) -> Any:
    """For a loop that fills the registers: LLVM unrolls none that holds assembly, even if empty."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, index = signature.args[:2]
    data = context.make_array(array)(context, builder, values[0]).data
    place = builder.gep(data, [context.cast(builder, values[1], index, types.intp)])
    return builder.bitcast(place, context.get_value_type(Lanes(array.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The 16 numbers of a contiguous array from a flat index on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return Lanes(array.dtype)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, index, lanes), generate


@intrinsic
def lane(_: Any, lanes: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return lanes.dtype(lanes, index), generate
