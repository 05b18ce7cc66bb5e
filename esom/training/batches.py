"""Which rows a batch algorithm searches for between two updates, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esom.training.settings import Settings

MOST_SINGLE_ROWS = 1 << 20  # more are shuffled in runs, so that a batch can be read from a disk
RUNS = 1 << 16


@dataclass(frozen=True)
class Batch:
    """Runs of neighbouring rows. The first row of each comes first, then the second of each."""

    starts: np.ndarray
    length: int
    end: int  # no run reaches beyond it

    def __len__(self) -> int:
        return int(np.minimum(self.end - self.starts, self.length).sum())

    @cached_property
    def rows(self) -> np.ndarray:
        rows = (self.starts + np.arange(self.length)[:, None]).ravel()
        return rows[rows < self.end]

    def within(self, first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Its rows in a range, counted from its start, and numbers that give their order."""
        low = np.maximum(self.starts, first)
        sizes = np.minimum(self.starts + self.length, min(stop, self.end)) - low
        runs = np.flatnonzero(sizes > 0)
        low, sizes = low[runs], sizes[runs]
        rows = np.arange(sizes.sum()) + (low - first - sizes.cumsum() + sizes).repeat(sizes)
        many = len(self.starts)
        return rows, rows * many + ((first - self.starts[runs]) * many + runs).repeat(sizes)


def batches(settings: Settings, count: int, random: np.random.Generator) -> Iterator[Batch]:
    """One epoch's, for the algorithms that move neurons to means."""
    if not settings.permute:
        size = settings.block_size(count)
        return (Batch(np.array([first]), size, count) for first in range(0, count, size))
    length = count // RUNS if count > MOST_SINGLE_ROWS else 1
    starts = random.permutation(-(-count // length)) * length
    size = settings.block_size(len(starts))
    return (Batch(starts[at : at + size], length, count) for at in range(0, len(starts), size))
