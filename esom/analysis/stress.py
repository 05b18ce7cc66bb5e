"""Points in a plane whose distances d follow given distances D: the least sum of w (D - d)^2."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from esom.core.choices import EMBEDDINGS

MOST_STEPS = 400
PLACING_STEPS = 14
STRIDE = 1.8  # times majorization's own step; below 2 it still descends, and in half the steps
BLOCK = 64  # points at a time, whose distances stay in the cache


def weights(distances: np.ndarray, method: str) -> np.ndarray:
    """Sammon's are 1 / D. Pairs that coincide have none."""
    return np.power(
        distances, -EMBEDDINGS[method], out=np.zeros_like(distances), where=distances > 0
    )


def lay_out(distances: np.ndarray, start: np.ndarray, method: str) -> np.ndarray:
    """The local optimum below `start`, whose own scale does not matter."""
    unit = distances.mean()
    if not unit:
        return np.zeros_like(start)
    weight = weights(distances / unit, method)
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


def place(distances: np.ndarray, landmarks: np.ndarray, method: str) -> np.ndarray:
    """Further points, each by its distances to fixed ones, from the nearest on (majorization)."""
    weight = weights(distances, method)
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


def criteria(before: np.ndarray, after: np.ndarray) -> dict[str, float | None]:
    """Of the distances of the same pairs, in the data's space and in the plane."""
    from scipy.stats import kendalltau, spearmanr

    errors = np.square(before - after)
    ranked = len(before) > 1 and np.ptp(before) > 0 and np.ptp(after) > 0
    return {
        "sammon_stress": float(errors @ weights(before, "sammon") / (before.sum() or 1)),
        "raw_stress": float(errors.sum()),
        "topology_preservation": float(1 + kendalltau(before, after)[0]) / 2 if ranked else None,
        "spearman": float(spearmanr(before, after)[0]) if ranked else None,
    }
