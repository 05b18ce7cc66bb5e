"""The data and settings that the benchmarks share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import esom
from esom.training.choices import COOLINGS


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

    @property
    def flags(self) -> str:
        return " ".join(f"--{name.replace('_', '-')} {n}" for name, n in self.settings.items())


WORKLOADS = {
    "S": Workload(1_000, 3, 50, 82, 20, 24),
    "M": Workload(10_000, 32, 50, 82, 20, 24),
    "T": Workload(200_000, 16, 50, 82, 10, 24),
    "L": Workload(20_000, 136, 230, 460, 20, 50),
    "wide": Workload(5_000, 784, 50, 82, 20, 24),
    "omics": Workload(300, 5_000, 50, 82, 20, 24),
    "small-map": Workload(500_000, 30, 10, 10, 10, 4),
    "tiny": Workload(150, 4, 10, 10, 20, 4),
    "survey": Workload(2_000, 50, 30, 40, 20, 14),
    "places": Workload(100_000, 2, 30, 30, 10, 14),
    "embeddings": Workload(30_000, 384, 20, 30, 10, 9),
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


def other_kinds(corpus: Path | None) -> dict[str, tuple[Workload, np.ndarray]]:
    """Data that is less kind to shortcuts than a mixture; the real sets need the corpus."""
    tables = {"noise": noise(4000, 20), "swiss-roll": swiss_roll(5000, 10)}
    if corpus:
        digits = esom.read_table(corpus / "kgolofit__MOW-14Z/pendigits.csv")
        windows = esom.kmers(sorted(corpus.glob("genomes/*.gz")), window=2500)
        tables |= {
            "pendigits": z_scores(digits.values),
            "tetramers": z_scores(windows.table.values),
        }
    maps = {"tetramers": (78, 156, 20, 38)}
    return {
        name: (Workload(*data.shape, *maps.get(name, (50, 82, 20, 24))), data)
        for name, data in tables.items()
    }


@contextmanager
def like_fastersom(work: Workload) -> Iterator[dict[str, Any]]:
    """The options for Kohonen's batch map with fastersom's Gaussian in every epoch."""
    first = (work.start_radius + 1) / 2
    options = {"algorithm": "kohonen", "kernel": "normal", "topology": "planar", "init": "sample"}
    # It cools exponentially too, but stops one step short of its final sigma of 1.
    radii = {"start_radius": first, "end_radius": first ** (1 / work.epochs)}
    with mock.patch.dict(COOLINGS, exponential=lambda start, end, done: start ** (1 - done)):
        yield work.settings | options | radii | {"radius_cooling": "exponential"}
