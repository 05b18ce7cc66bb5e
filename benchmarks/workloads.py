"""The data and settings that the benchmarks share."""

from typing import NamedTuple

import numpy as np


class Workload(NamedTuple):
    count: int
    width: int
    rows: int
    columns: int
    epochs: int
    start_radius: int

    def data(self, seed: int = 0) -> np.ndarray:
        return mixture(self.count, self.width, seed)

    @property
    def settings(self) -> dict[str, int]:
        return dict(zip(self._fields[2:], self[2:], strict=True))


WORKLOADS = {
    "S": Workload(1_000, 3, 50, 82, 20, 24),
    "M": Workload(10_000, 32, 50, 82, 20, 24),
    "T": Workload(200_000, 16, 50, 82, 10, 24),
    "L": Workload(20_000, 136, 230, 460, 20, 50),
    "SCGid": Workload(30_000, 136, 407, 407, 20, 50),
    "XL": Workload(200_000, 136, 740, 1480, 20, 100),
    "G": Workload(2_000_000, 60, 200, 200, 10, 50),
}


def z_scores(data: np.ndarray) -> np.ndarray:
    return ((data - data.mean(axis=0)) / data.std(axis=0)).astype(np.float32)


def mixture(count: int, width: int, seed: int = 0) -> np.ndarray:
    """Unit normal noise around 20 centres drawn from N(0, 3^2)."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 3, (20, width))
    return z_scores(centres[random.integers(20, size=count)] + random.normal(size=(count, width)))


def noise(count: int, width: int, seed: int = 0) -> np.ndarray:
    return z_scores(np.random.default_rng(seed).random((count, width)))


def swiss_roll(count: int, width: int, seed: int = 0) -> np.ndarray:
    """A rolled-up sheet, turned into `width` dimensions."""
    random = np.random.default_rng(seed)
    angle, depth = np.pi * random.uniform(1.5, 4.5, count), random.uniform(0, 21, count)
    roll = np.column_stack([angle * np.cos(angle), depth, angle * np.sin(angle)])
    return z_scores(roll @ random.normal(size=(3, width)) + random.normal(0, 0.2, (count, width)))
