"""Stands in for the modules cupy and cupyx, with just the calls that esom makes."""

from types import SimpleNamespace

import numpy as np

from tests.cuda.emulator.arrays import ndarray, on_card, poisoned
from tests.cuda.emulator.kernels import ElementwiseKernel, RawModule  # noqa: F401

abs, arange, argsort, diff = map(on_card, (np.abs, np.arange, np.argsort, np.diff))
flatnonzero, searchsorted = map(on_card, (np.flatnonzero, np.searchsorted))
full, ones, zeros, zeros_like = map(on_card, (np.full, np.ones, np.zeros, np.zeros_like))
empty, empty_pinned, asnumpy = on_card(poisoned), poisoned, ndarray.get

cuda = SimpleNamespace(
    Device=lambda: SimpleNamespace(compute_capability="80", mem_info=(1 << 33, 1 << 33)),
    get_current_stream=lambda: SimpleNamespace(synchronize=lambda: None),
)


def asarray(array):
    return array if isinstance(array, ndarray) else ndarray(np.array(array))


def get_default_memory_pool():
    return SimpleNamespace(free_bytes=lambda: 0, used_bytes=lambda: 0, get_limit=lambda: 0)
