"""A vector of 16 numbers for numba, which vectorises short loops poorly by itself.

LLVM maps it to the registers that the processor has. A plain number may stand for a vector
of copies of it.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from esom.kernels.jit import PART_OPTIONS

WIDTH = 16
_INT, _ZERO = ir.IntType(32), ir.IntType(64)(0)


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, WIDTH))


def _indices(numbers: Iterable[int]) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(numbers := list(numbers))), numbers)


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.VectorType(number.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(empty, number, _INT(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT, WIDTH)(None))


def _math(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    name = f"llvm.{name}.v{WIDTH}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    # The flags let LLVM turn a constant power into products and square roots.
    return builder.call(function, vectors, fastmath=("afn", "ninf", "nsz", "reassoc"))


def _fold(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    """Combine the halves of a vector until one number is left."""
    while (half := vector.type.count // 2) > 0:
        halves = (_indices(range(at, at + half)) for at in (0, half))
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


def _if_above(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, a.type(math.nan))


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


def _any_power(builder: Any, x: Any, power: Any) -> Any:
    """2 ** (power * log2(x)) by two series. The C library would take one lane at a time."""
    real, info = x.type, np.finfo("f4" if x.type.element == ir.FloatType() else "f8")
    whole, terms = ir.VectorType(ir.IntType(info.bits), WIDTH), info.nmant // 5 + 1

    def series(at: Any, factors: list[float]) -> Any:
        rest = series(at, factors[1:]) if factors[1:] else None
        return _math(builder, "fmuladd", at, rest, real(factors[0])) if rest else real(factors[0])

    # x = mantissa * 2 ** exponent, with a mantissa from sqrt(1/2) to sqrt(2)
    bits, lowest = builder.bitcast(x, whole), builder.bitcast(real(math.sqrt(0.5)), whole)
    exponent = builder.ashr(builder.sub(bits, lowest), whole(info.nmant))
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, whole(info.nmant))), real)
    s = builder.fdiv(builder.fsub(mantissa, real(1)), builder.fadd(mantissa, real(1)))
    log = series(builder.fmul(s, s), [2 / math.log(2) / (2 * n + 1) for n in range(terms)])
    log = builder.fmul(power, _math(builder, "fmuladd", s, log, builder.sitofp(exponent, real)))
    log = _lesser(builder, _greater(builder, log, real(info.minexp - 1)), real(info.maxexp))
    exponent = _math(builder, "rint", log)
    scale = builder.add(builder.fptosi(exponent, whole), whole(info.maxexp - 1))
    scale = builder.bitcast(builder.shl(scale, whole(info.nmant)), real)
    factors = [math.log(2) ** n / math.factorial(n) for n in range(terms + 3)]
    raised = builder.fmul(scale, series(builder.fsub(log, exponent), factors))
    return builder.select(builder.fcmp_ordered(">", x, real(0)), raised, real(0))


def _widened(builder: Any, a: Any) -> Any:
    return builder.fpext(a, ir.VectorType(ir.DoubleType(), WIDTH))


def _number(lanes: Lanes) -> Any:
    return lanes.dtype


minimum = _operation(_lesser)
maximum = _operation(_greater)
absolute = _operation(lambda ir, a: _math(ir, "fabs", a))
sqrt = _operation(lambda ir, a: _math(ir, "sqrt", a))
power = _operation(lambda ir, a, b: _math(ir, "pow", a, b))  # for a constant whole b, 1/2 or 1/4
any_power = _operation(_any_power)  # of an a of 0 or more
widened = _operation(_widened, lambda _: Lanes(types.float64))
like = _operation(lambda ir, a, b: b)  # b as a vector of a's kind
if_known = _operation(lambda ir, a, b: ir.select(ir.fcmp_ordered("ord", a, a), b, b.type(None)))
known_or = _operation(lambda ir, a, b: ir.select(ir.fcmp_ordered("ord", a, a), a, b))
if_above = _operation(_if_above)  # a, or NaN where it is not above b
at_most = _operation(_at_most, lambda _: types.int64)  # one bit for each lane with a <= b
total = _operation(lambda ir, a: _fold(ir, a, _sum), _number)
least = _operation(lambda ir, a: _fold(ir, a, _lesser), _number)
greatest = _operation(lambda ir, a: _fold(ir, a, _greater), _number)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded alike wherever it stands; LLVM does not always fuse the plain form."""
    return a(a, b, c), lambda _, builder, signature, values: _math(builder, "fmuladd", *values)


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
    """For a loop that fills the registers, or gains too little to be compiled eight times over.

    LLVM unrolls no loop that holds assembly, even if that is empty.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    for at in (index, builder.add(index, index.type(WIDTH - 1))) if config.BOUNDSCHECK else ():
        cgutils.do_boundscheck(context, builder, at, array.nitems)
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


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
def will_read(_: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line at a flat index, without waiting. No index is out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # read, keep, of data

    return types.void(array, types.intp), generate


@intrinsic
def zeros_for(_: Any, array: Any) -> Any:
    lanes = Lanes(array.dtype)
    return lanes(array), lambda context, *_: context.get_constant_null(lanes)


@intrinsic
def with_lane(_: Any, lanes: Any, index: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        here = builder.trunc(values[1], _INT)
        here = builder.icmp_signed("==", _repeat(builder, here), _indices(range(WIDTH)))
        return builder.select(here, _repeat(builder, values[2]), values[0])

    return lanes(lanes, types.intp, lanes.dtype), generate


@intrinsic
def transpose(_: Any, square: Any) -> Any:
    """A contiguous array of 16 x 16 numbers, in place."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = _address(context, builder, types.void(square, types.intp), (*values, _ZERO))
        places, half = [builder.gep(first, [_INT(row)]) for row in range(WIDTH)], WIDTH // 2
        rows = [builder.load(place, align=4) for place in places]
        zips = [_indices(at + i // 2 + i % 2 * WIDTH for i in range(WIDTH)) for at in (0, half)]
        for _ in range(4):  # each round moves one bit of the row's index to the column's
            pairs = zip(rows[:half], rows[half:], strict=True)
            rows = [builder.shuffle_vector(a, b, each) for a, b in pairs for each in zips]
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return types.void(square), generate
