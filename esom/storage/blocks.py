"""Walking rows a block at a time, wherever they are.

Rows on disk are an ordinary array over a mapped file, so any code gives the right result on them.
Code that walks them by `blocks` also stays small, as each block's pages are handed back after it.
Rows on a cluster are no array: they have a shape, and an `each_part` that sends a task to them.
"""

import mmap
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.lib.array_utils import byte_bounds

BLOCK = 1 << 24  # bytes
NARROWEST_ROW = 128  # bytes; work on a row takes about so many, however few the row has
HUGE_PAGE = 1 << 21  # touching one byte can map this many around it

Result = TypeVar("Result")


def on_cluster(rows: Any) -> bool:
    return hasattr(rows, "each_part")


def in_memory(*arrays: Any) -> bool:
    return not any(on_cluster(array) or _mapping(array) is not None for array in arrays)


def blocks(*arrays: np.ndarray, size: int = 0, row: int = 0) -> Iterator[slice]:
    """Slices that cover arrays of one length: of `size` bytes or more, at `row` bytes or more."""
    widest = max(max(array[:1].nbytes, array.strides[0]) for array in arrays)
    step = max(max(size, BLOCK) // max(widest, row, NARROWEST_ROW), 1)
    mapped = [array for array in arrays if not in_memory(array)]
    for first in range(0, len(arrays[0]), step):
        at = slice(first, min(first + step, len(arrays[0])))
        try:
            yield at
        finally:
            for array in mapped:
                release(array[at])


def each_part(task: Callable[[np.ndarray, int], Result], rows: Any) -> Iterable[Result]:
    """In order, `task(part, number of its first row)`, run where each part of the rows lies."""
    return rows.each_part(task) if on_cluster(rows) else [task(rows, 0)]


def each_block(task: Callable[[np.ndarray], Result], rows: Any) -> Iterator[Result]:
    if on_cluster(rows):
        return chain.from_iterable(rows.each_part(lambda part, _: list(each_block(task, part))))
    return (task(rows[at]) for at in blocks(rows))


def take(rows: Any, wanted: np.ndarray) -> np.ndarray:
    """rows[wanted], in memory."""
    if in_memory(rows):
        return rows[wanted]
    wanted = np.flatnonzero(wanted) if wanted.dtype == bool else wanted
    distinct, places = np.unique(wanted, return_inverse=True)

    def from_part(part: np.ndarray, first: int) -> list[np.ndarray]:
        own = distinct - first
        return [part[within(own, at)] for at in blocks(part)]

    return np.concatenate([*chain.from_iterable(each_part(from_part, rows))])[places]


def first_where(test: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> list[int] | None:
    """The place of the first value that passes the test."""
    for at in blocks(rows):
        if (passed := test(rows[at])).any():
            row, *rest = np.argwhere(passed)[0].tolist()
            return [at.start + row, *rest]
    return None


def every(step: int, rows: Any) -> np.ndarray:
    return rows[::step] if in_memory(rows) else take(rows, np.arange(0, len(rows), step))


def within(ascending: np.ndarray, at: slice) -> np.ndarray:
    return ascending[slice(*ascending.searchsorted([at.start, at.stop]))]


def ascends(column: np.ndarray) -> bool:
    """Whether each value is above the one before."""
    return all((column[1:][at] > column[:-1][at]).all() for at in blocks(column[1:]))


def release(array: np.ndarray) -> None:
    """Take an array's pages out of this process's memory. Its file keeps them."""
    mapping = _mapping(array)
    if mapping is not None and array.size and hasattr(mmap, "MADV_DONTNEED"):
        start = byte_bounds(np.frombuffer(mapping, np.uint8))[0]
        low, high = (bound - start for bound in byte_bounds(array))
        low = max(low // HUGE_PAGE - 1, 0) * HUGE_PAGE
        mapping.madvise(mmap.MADV_DONTNEED, low, high - low + HUGE_PAGE)


def _mapping(array: Any) -> mmap.mmap | None:
    while isinstance(array, np.ndarray):
        # Copy-on-write pages may hold changes that the file lacks, so they count as memory.
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array.base
        array = array.base
    return None


def sample(rows: np.ndarray, count: int) -> np.ndarray:
    """At most this many rows, drawn with seed 0 and kept in their order."""
    if len(rows) <= count:
        return rows if in_memory(rows) else take(rows, np.arange(len(rows)))
    return take(rows, np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False)))
