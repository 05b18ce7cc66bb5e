"""Running the .cu files on the card, and moving arrays there in chunks that fit."""

import functools
import math
from importlib.resources import files
from typing import Any

import cupy as cp
import cupyx
import numpy as np

from esom.parallel import in_parallel

C_TYPES = {np.dtype(np.float32): "float", np.dtype(np.float64): "double"}
# Chunks do not depend on the free memory, since their borders decide how sums are rounded.
CHUNK_VALUES = 1 << 26
NARROWEST = 32  # a narrower row takes as much room in a search
STAGED_BYTES = 1 << 26


class Program:
    """Files in a row, after the types and numbers given. CuPy keeps the compiled code on disk."""

    def __init__(self, *names: str, **defined: Any) -> None:
        parts = [
            f"using {name} = {C_TYPES[value]};"
            if isinstance(value, np.dtype)
            else f"constexpr int {name} = {value:d};"
            for name, value in defined.items()
        ]
        parts += [files(__package__).joinpath(name).read_text() for name in names]
        self._module = cp.RawModule(code="\n".join(parts), options=("--std=c++17",))

    def launch(self, name: str, grid: tuple[int, ...], block: tuple[int, ...], *args: Any) -> None:
        """Arrays must be contiguous. Python's whole numbers are passed as C's int."""
        args = tuple(np.int32(arg) if isinstance(arg, int) else arg for arg in args)
        self._module.get_function(name)(grid, block, args)


get_program = functools.cache(Program)


def pieces(count: int, length: int) -> int:
    return -(-count // length)


def room() -> int:
    """The bytes that can still be taken on the card."""
    pool = cp.get_default_memory_pool()
    free = cp.cuda.Device().mem_info[0] + pool.free_bytes()
    return min(free, (pool.get_limit() or math.inf) - pool.used_bytes())


def chunks(count: int, width: int) -> list[slice]:
    return slices(count, CHUNK_VALUES // max(width, NARROWEST))


def slices(count: int, length: int) -> list[slice]:
    length = max(length, 1)
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


def upload(array: np.ndarray, rows: np.ndarray | None = None) -> cp.ndarray:
    """The array, or these rows of it. All cores fill pinned memory, which the card reads fast."""
    copy = cp.empty((len(array if rows is None else rows), *array.shape[1:]), array.dtype)
    for at, staged in _staging(copy):
        if rows is None:
            _copy(array[at], staged)
        else:
            _gather(array, rows[at], staged)
        copy[at].set(staged)
        cp.cuda.get_current_stream().synchronize()
    return copy


def download(array: cp.ndarray) -> np.ndarray:
    copy = np.empty(array.shape, array.dtype)
    for at, staged in _staging(array):
        _copy(array[at].get(out=staged), copy[at])
    return copy


def _staging(array: cp.ndarray) -> list[tuple[slice, np.ndarray]]:
    parts = slices(len(array), STAGED_BYTES * len(array) // array.nbytes)
    buffer = cupyx.empty_pinned((parts[0].stop, *array.shape[1:]), array.dtype)
    return [(at, buffer[: at.stop - at.start]) for at in parts]


def _copy(array: np.ndarray, out: np.ndarray) -> None:
    in_parallel(lambda at: np.copyto(out[at], array[at]), len(out), out.nbytes)


def _gather(array: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    # In its default mode, `take` would write to a buffer first.
    in_parallel(lambda at: array.take(rows[at], 0, out[at], "clip"), len(out), 2 * out.nbytes)
