"""Filling the cache of compiled code ahead of time."""

import itertools
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import esom
from esom.core.distances import get_distance
from esom.errors import InputError
from esom.kernels.jit import cache_folders

SMALL: dict[str, Any] = {"rows": 20, "columns": 20, "epochs": 3, "normalize": "none"}
WAYS: list[Any] = [
    {"algorithm": "kbatch", "search": "quick"},
    {"algorithm": "kohonen"},
    {"algorithm": "kohonen", "kernel": "normal"},
    {},
]


def compile_kernels(distances: Iterable[str] = ()) -> Path:
    """Compile all that the Euclidean distance and these need, and return the cache's folder.

    numba compiles for the types it is given, so this runs a small job for each.
    """
    distances = [name for name in ("euclidean", *distances) if get_distance(name)]
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 4)) + 9 * random.integers(2, size=(300, 1))
    gaps = np.where(random.random(rows.shape) < 0.05, np.nan, rows)
    # Beside a large offset, steps are lost in float32.
    for distance, data, offset in itertools.product(distances, (rows, gaps), (0, 1e6)):
        for way in WAYS:
            model = esom.train(data + offset, distance=distance, **SMALL, **way)
        for weights, kind in itertools.product((np.float32, np.float64), repeat=2):
            typed = esom.Map(model.grid, model.weights.astype(weights), distance)
            esom.quality(typed, (data + offset).astype(kind))
        esom.cluster(model, data + offset)
    esom.train(rows, algorithm="kbatch", java=True, **SMALL)
    with tempfile.TemporaryDirectory() as folder:
        genomes = (random.choice([*"ACGT"], (40, 5000), p=random.dirichlet([9] * 4)) for _ in "ab")
        contigs = enumerate(itertools.chain(*genomes))
        fasta = Path(folder, "contigs.fa")
        fasta.write_text("".join(f">{n}\n{''.join(bases)}\n" for n, bases in contigs))
        esom.bins(esom.kmers(fasta))
    if not (filled := [each for each in cache_folders() if any(each.glob("esom.*"))]):
        raise InputError(
            "the compiled code cannot be kept; set NUMBA_CACHE_DIR to a writable folder"
        )
    return filled[0]
