"""How many threads a job may keep busy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from esom.core.errors import SettingsError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_asked = os.getenv("NUMBA_NUM_THREADS", "").strip()
_threads = ContextVar("threads", default=(_asked.isdecimal() and int(_asked)) or CORES)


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
