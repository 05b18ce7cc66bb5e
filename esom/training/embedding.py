"""A map's neurons in a plane, at distances like those of their weights.

The points' distances d follow the given distances D by the least sum of w (D - d)^2, the stress.
"""

import logging
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist

from esom.analysis.projection import project
from esom.core.align import ids_of
from esom.core.choices import EMBEDDING_STARTS, EMBEDDINGS, LANDMARKS, check_choice
from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.numbering import as_frame
from esom.core.results import Bestmatches
from esom.core.statistics import Moments, first_two_axes
from esom.core.table import Table
from esom.errors import SettingsError
from esom.kernels.search import cross_distances, nearest
from esom.parallel import in_blocks, one_blas_thread
from esom.storage.arrays import by_first_appearance
from esom.storage.limits import check_memory
from esom.training.settings import without_idle
from esom.training.train import Epoch, train

log = logging.getLogger(__name__)

JITTER = 1e-3  # of a start's extent: no gradient leads off a line, or parts two equal points
PLACED_AT_ONCE = 64
LIGHTNESS, CHROMA = 70, 40  # in CIELAB

MOST_STEPS = 400
PLACING_STEPS = 14
STRIDE = 1.8  # times majorization's own step; below 2 it still descends, and in half the steps
BLOCK = 64  # points at a time, whose distances stay in the cache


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
        first, copies = by_first_appearance(vectors, axis=0)
        vectors, random = vectors[first].astype(float), np.random.default_rng(self.seed)
        chosen, rest = np.split(random.permutation(len(vectors)), [self.landmarks])
        check_memory(64 * len(chosen) ** 2, f"laying out {len(chosen):,} landmarks")
        points = self._start(vectors, random) if start is None else start[first]
        extent = np.ptp(points, axis=0).max() or 1
        points = points + random.normal(0, JITTER * extent, points.shape)

        def place_some(at: slice) -> None:
            distances = cross_distances(vectors[rest[at]], anchors, self.distance)
            points[rest[at]] = place_among(distances, points[chosen], self.method)

        anchors = vectors[chosen]
        with one_blas_thread():
            points[chosen] = lay_out(self._between(anchors), points[chosen], self.method)
            in_blocks(place_some, len(rest), PLACED_AT_ONCE, 1000 * len(chosen))
        return np.asarray(points[copies])

    def judge(self, vectors: np.ndarray, points: np.ndarray) -> dict[str, Any]:
        """The criteria; of many vectors, on a sample that is drawn apart from the landmarks."""
        vectors, count = vectors.astype(float), len(vectors)
        some = np.random.default_rng([self.seed, 1]).permutation(count)[: self.landmarks]
        before = self._between(vectors[some])[np.triu_indices(len(some), 1)]
        after = pdist(points[some])
        with one_blas_thread():
            report: dict[str, Any] = layout_criteria(before, after)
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
        *_, mean, sd = Moments.of(vectors)
        if self.init == "variance":
            points = vectors[:, np.argsort(-sd, kind="stable")[:2]]
        else:
            axes = first_two_axes(vectors, mean)
            axes /= np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-300)
            with one_blas_thread():
                points = (vectors - mean) @ axes.T
        return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


@dataclass(frozen=True, eq=False)
class Embedding:
    bestmatches: Bestmatches
    winners: np.ndarray  # the neurons that hold rows, ascending
    points: np.ndarray  # their x and y
    report: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Embedding of {len(self.bestmatches):,} rows>"

    def to_frame(self) -> Any:
        return as_frame(self.bestmatches, dict(zip("xy", self.table.values.T, strict=True)))

    @property
    def table(self) -> Table:
        """The x and y of each row: those of its winner."""
        points = self.points[self.winners.searchsorted(self.bestmatches.neurons)]
        return Table(self.bestmatches.keys, points, ("x", "y"), extras=ids_of(self.bestmatches))


def embed(
    map: Map, data: Any, method: str = "sammon", *, blocks: int = 1, **options: Any
) -> Embedding:
    """Lay out the neurons that win a row. The options are `init`, `landmarks` and `seed`.

    With several `blocks` the map's training is run again, and the winners are laid out after each
    block of epochs, starting from where their rows lay before. The map itself comes last.
    """
    layout, table = Layout(map.distance, method, **options), as_table(data)
    stages: list[Embedding] = []

    def follow(model: Map, data: Any) -> None:
        bestmatches = project(model, data)
        winners, which, hits = np.unique(bestmatches.neurons, False, True, True)
        start = None
        if stages:
            earlier = stages.pop().table.values.T
            start = np.column_stack([np.bincount(which, axis) / hits for axis in earlier])
        stages.append(Embedding(bestmatches, winners, layout.of(model.vectors[winners], start), {}))

    if blocks != 1:
        _retrain(map, map.placeable(table).values, blocks, follow)
    follow(map, table)
    (last,) = stages
    if (count := len(last.winners)) > layout.landmarks:
        log.info(
            "Sampling: %d of the %d winners are laid out as landmarks and the others placed among "
            "them; the criteria are estimated from as many (see --landmarks).",
            *(layout.landmarks, count),
        )
    last.report.update(method=method, count=len(last.bestmatches), winners=count)
    last.report.update(layout.judge(map.vectors[last.winners], last.points))
    return last


def _retrain(map: Map, rows: np.ndarray, blocks: int, follow: Any) -> None:
    epochs = map.training.get("epochs", 0)
    if not epochs:
        raise SettingsError("the map does not say how it was trained, so it has no blocks")
    if not 1 <= blocks <= epochs:
        raise SettingsError(f"the map's {epochs} epochs make 1 to {epochs} blocks, not {blocks}")
    ends = {epochs * block // blocks for block in range(1, blocks)}

    def on_epoch(epoch: Epoch) -> None:
        if epoch.number in ends:
            follow(epoch.map(), rows)

    train(
        rows, normalize="none", on_epoch=on_epoch, **without_idle(map.training) | map.grid_options
    )


def sammon_colours(map: Map) -> np.ndarray:
    """Red, green and blue for each cell: like weights get like colours."""
    from PIL import Image

    if map.grid.size > LANDMARKS:
        log.info("Sampling: the colours follow %d landmarks among the neurons.", LANDMARKS)
    points = Layout(map.distance).of(map.vectors)
    points -= points.mean(axis=0)
    points *= CHROMA / (np.hypot(*points.T).max() or 1)
    lab = np.column_stack([np.full(len(points), 2.55 * LIGHTNESS), points + 128]).round()
    bands = [Image.fromarray(band.reshape(map.grid.shape).astype(np.uint8)) for band in lab.T]
    return np.asarray(Image.merge("LAB", bands).convert("RGB"))


def pair_weights(distances: np.ndarray, method: str) -> np.ndarray:
    """Sammon's are 1 / D. Pairs that coincide have none."""
    return np.power(
        distances, -EMBEDDINGS[method], out=np.zeros_like(distances), where=distances > 0
    )


def lay_out(distances: np.ndarray, start: np.ndarray, method: str) -> np.ndarray:
    """The local optimum below `start`, whose own scale does not matter."""
    unit = distances.mean()
    if not unit:
        return np.zeros_like(start)
    weight = pair_weights(distances / unit, method)
    pull = weight * distances / unit
    mass, total = weight.sum(axis=1, keepdims=True), np.vdot(pull, distances) / unit
    # In these coordinates each point's curvature is about 1, which saves most of the steps.
    scale = np.sqrt(mass.clip(1e-300) / total)

    def stress(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.reshape(-1, 2) / scale
        # Both sums over the pairs are quadratic forms, which their own gradients give.
        inward, outward = mass * points - weight @ points, _pushes(pull, points, points)
        value = 1 + 2 * np.vdot(points, inward - 2 * outward) / total
        return value, (4 / total * (inward - outward) / scale).ravel()

    start = start - start.mean(axis=0)
    start = start / cdist(start, start).mean()
    limits = {"maxiter": MOST_STEPS, "ftol": 1e-9, "gtol": 1e-9}
    found = minimize(stress, (start * scale).ravel(), jac=True, method="L-BFGS-B", options=limits)
    points = found.x.reshape(-1, 2) / scale * unit
    return np.asarray(points - points.mean(axis=0))


def place_among(distances: np.ndarray, landmarks: np.ndarray, method: str) -> np.ndarray:
    """Further points, each by its distances to fixed ones, from the nearest on (majorization)."""
    weight = pair_weights(distances, method)
    weight /= weight.sum(axis=1, keepdims=True).clip(1e-300)
    pull, centre = weight * distances, weight @ landmarks
    points = landmarks[distances.argmin(axis=1)]
    for _ in range(PLACING_STEPS):
        points += STRIDE * (centre + _pushes(pull, points, landmarks) - points)
    return points


def _pushes(pull: np.ndarray, points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each point, the sum of the directions from the others, each times its pull."""
    ends, sums = np.column_stack([others, np.ones(len(others))]), np.empty((len(points), 3))
    for first in range(0, len(points), BLOCK):
        some = slice(first, first + BLOCK)
        apart = cdist(points[some], others)
        apart[apart == 0] = np.inf
        sums[some] = np.divide(pull[some], apart, out=apart) @ ends
    return sums[:, 2:] * points - sums[:, :2]


def layout_criteria(before: np.ndarray, after: np.ndarray) -> dict[str, float | None]:
    """Of the distances of the same pairs, in the data's space and in the plane."""
    from scipy.stats import kendalltau, spearmanr

    errors = np.square(before - after)
    ranked = len(before) > 1 and np.ptp(before) > 0 and np.ptp(after) > 0
    return {
        "sammon_stress": float(errors @ pair_weights(before, "sammon") / (before.sum() or 1)),
        "raw_stress": float(errors.sum()),
        "topology_preservation": float(1 + kendalltau(before, after)[0]) / 2 if ranked else None,
        "spearman": float(spearmanr(before, after)[0]) if ranked else None,
    }
