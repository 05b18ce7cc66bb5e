"""Running a kernel on pieces of a job, side by side."""

import functools
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from esom.core.threads import thread_count

# Work is counted in multiply-adds, of which a core does some ten billion a second.
WORTH_A_THREAD = 4e6
LONGEST_CALL = 2e9  # Python answers Ctrl-C only between calls

_pool = functools.cache(ThreadPoolExecutor)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def pool() -> ThreadPoolExecutor:
    return _pool(thread_count())


def in_parallel(task: Callable[[slice], object], count: int, work: float) -> None:
    """Call `task` on slices that cover range(count). It must not matter where they are cut."""
    if work < 2 * WORTH_A_THREAD:
        task(slice(0, count))
        return
    threads = min(thread_count(), int(work / WORTH_A_THREAD))
    pieces = _slices(count, threads * math.ceil(work / threads / LONGEST_CALL))
    if threads == 1:
        for piece in pieces:
            task(piece)
    else:
        list(pool().map(task, pieces))


def in_order(count: int, work: float) -> list[slice]:
    """Slices of range(count), each short enough for one call."""
    return _slices(count, math.ceil(work / LONGEST_CALL))


def _slices(count: int, pieces: int) -> list[slice]:
    length = math.ceil(count / max(pieces, 1)) or 1
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]
