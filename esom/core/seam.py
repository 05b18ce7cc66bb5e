"""Telling a map's topology from its weights."""

import numpy as np


def likely_topology(weights: np.ndarray) -> str:
    """On a toroid, opposite edges are as alike as neighbours; on a plane, as unlike as far parts.

    The step across the seam is compared with the geometric mean of those two yardsticks.
    """
    seam = near = far = 0.0
    scale = max(abs(float(weights.max())), abs(float(weights.min()))) or 1.0
    for lines in weights, weights.swapaxes(0, 1):
        lines = lines[:: -(-len(lines) // 16)].astype(np.float64) / scale
        if (length := lines.shape[1]) > 2:
            seam += _mean_step(lines, length - 1)
            near += _mean_step(lines, 1)
            far += _mean_step(lines, length // 2)
    return "planar" if seam > max(np.sqrt(near * far), 1.25 * near) else "toroid"


def _mean_step(lines: np.ndarray, cells: int) -> float:
    return float(np.linalg.norm(lines[:, cells:] - lines[:, :-cells], axis=-1).mean())
