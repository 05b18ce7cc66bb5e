"""Moving arrays to and from the card, and cutting data that may not fit on it into chunks."""

import math

import cupy as cp
import cupyx
import numpy as np

from esom.parallel import in_parallel

# Chunks do not depend on the free memory, since their borders decide how sums are rounded.
CHUNK_VALUES = 1 << 26
NARROWEST = 32  # a narrower row takes as much room in a search
STAGED_BYTES = 1 << 26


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
