"""Points in a plane at distances like those of some vectors, and how well they keep them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from esom.analysis.stress import criteria, lay_out, place
from esom.core.choices import EMBEDDING_STARTS, EMBEDDINGS, LANDMARKS, check_choice
from esom.core.errors import SettingsError
from esom.core.grid import Grid
from esom.core.limits import check_memory
from esom.kernels.distances import cross_distances
from esom.kernels.search import nearest
from esom.kernels.threads import in_parallel
from esom.training.summary import Summary

JITTER = 1e-3  # of a start's extent: no gradient leads off a line, or parts two equal points
PLACED_AT_ONCE = 64


@dataclass(frozen=True)
class Layout:
    distance: str
    method: str = "sammon"
    init: str = "pca"
    landmarks: int = LANDMARKS
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("method", self.method, EMBEDDINGS)
        check_choice("start", self.init, EMBEDDING_STARTS)
        if self.landmarks < 3:
            raise SettingsError(f"a plane needs 3 landmarks or more, not {self.landmarks}")

    def of(self, vectors: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """A point for each vector. Those beyond the landmarks are placed among them afterwards."""
        _, first, copies = np.unique(vectors, axis=0, return_index=True, return_inverse=True)
        first, copies = np.sort(first), first.argsort().argsort()[copies]
        vectors, random = vectors[first].astype(float), np.random.default_rng(self.seed)
        chosen, rest = np.split(random.permutation(len(vectors)), [self.landmarks])
        check_memory(64 * len(chosen) ** 2, f"laying out {len(chosen):,} landmarks")
        points = self._start(vectors, random) if start is None else start[first]
        points = points + random.normal(
            0, JITTER * (np.ptp(points, axis=0).max() or 1), points.shape
        )

        def place_some(part: slice) -> None:
            for piece in range(part.start, part.stop):
                some = rest[piece * PLACED_AT_ONCE : (piece + 1) * PLACED_AT_ONCE]
                distances = cross_distances(vectors[some], anchors, self.distance)
                points[some] = place(distances, points[chosen], self.method)

        anchors = vectors[chosen]
        with threadpool_limits(1):  # the last digits would depend on the machine's cores
            points[chosen] = lay_out(self._between(anchors), points[chosen], self.method)
            pieces = math.ceil(len(rest) / PLACED_AT_ONCE)
            in_parallel(place_some, pieces, 1000 * len(rest) * len(chosen))
        return np.asarray(points[copies])

    def judge(self, vectors: np.ndarray, points: np.ndarray) -> dict[str, Any]:
        """The criteria; of many vectors, on a sample that is drawn apart from the landmarks."""
        vectors, count = vectors.astype(float), len(vectors)
        some = np.random.default_rng([self.seed, 1]).permutation(count)[: self.landmarks]
        before = self._between(vectors[some])[np.triu_indices(len(some), 1)]
        after = pdist(points[some])
        with threadpool_limits(1):
            report: dict[str, Any] = criteria(before, after)
        report["raw_stress"] *= math.comb(count, 2) / max(len(before), 1)
        report["minimal_wiring"] = None
        if after.any():
            two, _ = nearest(vectors, vectors, Grid(1, count, "planar"), self.distance, 2)
            other = np.where(two[:, 0] == np.arange(count), two[:, 1], two[:, 0])
            wires = np.hypot(*(points - points[other]).T)
            report["minimal_wiring"] = float(wires.sum() / after.mean())
        return report | {"sample": len(some) if len(some) < count else None}

    def _between(self, vectors: np.ndarray) -> np.ndarray:
        distances = np.triu(cross_distances(vectors, vectors, self.distance), 1)
        return distances + distances.T

    def _start(self, vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self.init == "random":
            return random.random((len(vectors), 2))
        if self.init == "line":
            return np.column_stack([np.arange(len(vectors)), np.zeros(len(vectors))])
        summary = Summary(vectors, random)
        if self.init == "variance":
            points = vectors[:, np.argsort(-summary.sd, kind="stable")[:2]]
        else:
            axes = summary.principal_axes()
            axes /= np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-300)
            points = np.einsum("ij,kj->ik", vectors - summary.mean, axes)
        return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
