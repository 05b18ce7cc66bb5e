"""The one pool of threads, and the one limit on the threads of BLAS.

Whoever hands out work takes part in it, and waits only for what another thread has begun. So a
task may hand out work of its own, and nothing hangs when the pool is busy.
"""

import functools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, Generic, TypeVar

from esom.errors import SettingsError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in multiply-adds, of which a core does some ten billion a second.
WORTH_A_THREAD = 4e6
LONGEST_CALL = 2e9  # Python answers Ctrl-C only between calls
MOST_AHEAD = 8  # items that `in_order` works on at once, each with its memory


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """A container sees all of its host's cores, but may have a quota of far fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with suppress(OSError, ValueError):  # "max" and -1 mean no quota
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


CORES = usable_cores()
_asked = os.getenv("NUMBA_NUM_THREADS", "").strip()
_threads = ContextVar("threads", default=(_asked.isdecimal() and int(_asked)) or CORES)
# A thread is started only when none is idle, so the callers' limits decide how many there are.
_pool = functools.cache(lambda: ThreadPoolExecutor(1024, "esom"))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Use this many threads inside the block; None changes nothing."""
    if count is not None and count < 1:
        raise SettingsError(f"threads must be at least 1, not {count}")
    token = _threads.set(count or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def thread_count() -> int:
    return _threads.get()


class Task(Generic[Result]):
    """Work on another thread, which may use `threads` in all; or on the one that first needs it."""

    def __init__(self, work: Callable[..., Result], *arguments: Any, threads: int = 1) -> None:
        context = copy_context()
        context.run(_threads.set, threads)
        self._run = functools.partial(context.run, work, *arguments)
        self._future = _pool().submit(self._run) if thread_count() > 1 else Future()

    def result(self) -> Result:
        """To be asked for once."""
        return self._run() if self._future.cancel() else self._future.result()

    def wait(self) -> Result:
        """Like `result`, but this thread stays free to answer Ctrl-C."""
        return self._future.result()

    def done(self) -> bool:
        return self._future.done()

    def drop(self) -> None:
        """Afterwards it is not running, and never will be."""
        if not self._future.cancel():
            wait([self._future])


def in_order(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    most: int = MOST_AHEAD,
    stop: Callable[[], object] = lambda: None,
) -> Iterator[Result]:
    """Like `map`, on `most` items at a time. These share the caller's threads.

    At the end, also after a fault or Ctrl-C, `stop` may tell long work to give up.
    """
    at_once = min(thread_count(), most)
    if at_once == 1:  # or making the items would keep a second core busy
        yield from map(work, items)
        return
    turns, share = threading.Semaphore(at_once), thread_count() // at_once
    pending: deque[Task[Result]] = deque()

    def in_turn(item: Item) -> Result:
        try:
            return work(item)
        finally:
            turns.release()

    try:
        for item in items:
            turns.acquire()
            pending.append(Task(in_turn, item, threads=share))
            while pending and (len(pending) > 2 * at_once or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop()
        for task in pending:
            task.drop()


def in_parallel(task: Callable[[slice], object], count: int, work: float) -> None:
    """Call `task` on slices that cover range(count). It must not matter where they are cut."""
    if count and work < 2 * WORTH_A_THREAD:  # a small job has hundreds of such steps
        task(slice(0, count))
        return None
    threads = max(min(thread_count(), int(work / WORTH_A_THREAD), count), 1)
    pieces = deque(short_slices(count, work, threads))

    def take_part() -> None:
        try:
            while piece := _next(pieces):
                task(piece)
        finally:
            pieces.clear()  # after a fault or Ctrl-C, the others stop too

    if threads == 1:
        return take_part()
    others = [Task(take_part) for _ in range(threads - 1)]
    try:
        with limit_threads(1):
            take_part()
        while others:
            others.pop().result()
    finally:
        for other in others:
            other.drop()


def in_blocks(task: Callable[[slice], object], count: int, size: int, work_of_one: float) -> None:
    """Like `in_parallel`, but the slices have this size on any number of threads."""
    blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    in_parallel(lambda at: [task(block) for block in blocks[at]], len(blocks), count * work_of_one)


def _next(pieces: deque[slice]) -> slice | None:
    try:
        return pieces.popleft()
    except IndexError:
        return None


def short_slices(count: int, work: float, threads: int = 1) -> list[slice]:
    """Slices of range(count), as many for each thread, and each short enough for one call."""
    pieces = threads * max(math.ceil(work / threads / LONGEST_CALL), 1)
    length = math.ceil(count / pieces) or 1
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


_blas_lock = threading.Lock()
_blas_users: list[None] = []
_blas_limits = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """With more, the last digits of a product would depend on the machine's cores.

    The limit is the whole process's, so only the last block that ends lifts it.
    """
    from threadpoolctl import threadpool_limits

    with _blas_lock:
        _blas_limits.enter_context(threadpool_limits(1))  # again, for a library loaded since
        _blas_users.append(None)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limits.close()
