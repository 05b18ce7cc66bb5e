"""Arrays as kernels want them: in the right precision, padded and aligned."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from esom.errors import InputError
from esom.kernels.jit import Array, part
from esom.kernels.lanes import WIDTH, keep_rolled, load, will_read, with_lane, zeros_for
from esom.kernels.metric import Metric
from esom.parallel import in_parallel
from esom.storage.blocks import each_block, every, in_memory

SAMPLE = 256


def has_gaps(rows: Array) -> bool:
    return bool(np.isnan(_of_parts(lambda part: part.min(initial=0), rows)).any())


def _largest(array: Array) -> float:
    return max(np.fmax.reduce(array, None, initial=0), -np.fmin.reduce(array, None, initial=0))


def _of_parts(figure: Callable[[Array], float], array: Array) -> list[float]:
    """A figure for each part of the array, in any order; one core cannot keep the memory busy."""
    if not in_memory(array):
        return list(each_block(figure, array))
    figures: list[float] = []
    in_parallel(lambda at: figures.append(figure(array[at])), len(array), array.size)
    return figures


def precision(metric: Metric, *arrays: Array) -> type[np.floating]:
    """float32, which is twice as fast, unless these numbers would lose something in it."""
    power = metric.order
    largest = max(max(_of_parts(_largest, array)) for array in arrays)
    digits = power * math.log10(largest or 1)
    if abs(digits) > 280:
        raise InputError(
            f"values that reach {largest:.3g} are out of range for the {metric.distance} "
            "distance; normalize the data"
        )
    if digits > 30 or power > 4:
        return np.float64
    ordered = np.sort(every(len(arrays[0]) // SAMPLE + 1, arrays[0]), axis=0).astype(np.float64)
    steps, sizes = np.diff(ordered, axis=0), np.abs(ordered[1:])
    # Steps that drown in an offset, as in timestamps, or whose powers would underflow.
    lost = (steps > 0) & (steps < np.maximum(sizes * 2.0**-16, 1e-30 ** (1 / power)))
    if np.any(lost.sum(axis=0) > 0.1 * (steps > 0).sum(axis=0)):
        return np.float64
    # A constant column has no steps, but its rounding errors would still count as distance.
    spread = np.fmax.reduce(ordered) - np.fmin.reduce(ordered)
    if np.fmax.reduce(np.abs(ordered), None) > 2**10 * np.fmax.reduce(spread):
        return np.float64
    if metric.centred and np.any(np.ptp(ordered, axis=1) < 0.1 * np.abs(ordered[:, 0])):
        return np.float64
    return np.float32


def contiguous(array: Array, dtype: DTypeLike | None = None) -> Array:
    """In the one layout that kernels are compiled for; a copy only if it must be."""
    return np.require(array, dtype, ["C", "W"])


def aligned(shape: tuple[int, ...], dtype: np.dtype, new: Callable = np.zeros) -> Array:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = new(size + WIDTH, dtype)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(spare)) % 64 // spare.itemsize
    return spare[start : start + size].reshape(shape)


def whole_vectors(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def padded(vectors: Array, dtype: np.dtype) -> Array:
    """A copy with zero columns added, up to a whole number of vectors."""
    count, width = vectors.shape
    copy = aligned((count, whole_vectors(width)), dtype)
    copy[:, :width] = vectors
    return copy


@part
def copy_row(rows: Array, row: int, into: Array) -> None:
    for k in range(rows.shape[1]):
        keep_rolled()
        into[k] = rows[row, k]


@part
def will_read_row(rows: Array, row: int) -> None:
    """Its first and last value; the processor follows a long row by itself."""
    will_read(rows, row * rows.shape[1])
    will_read(rows, (row + 1) * rows.shape[1] - 1)


@part
def load_row(rows: Array, row: int, first: int) -> Any:
    """A row's 16 values from this column on. Those beyond its end are the next rows', or 0."""
    start, values = row * rows.shape[1] + first, zeros_for(rows)
    if start + WIDTH <= rows.size:
        return load(rows, start)
    for at in range(start, rows.size):
        keep_rolled()
        values = with_lane(values, at - start, rows.flat[at])
    return values
