"""The Java tool's searches, which look only around each row's last bestmatch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from esom.kernels.learning import WHOLE_MAP, Windows
from esom.training.stage import Stage


class LocalSearch:
    def __init__(self, reach: Callable[..., Any], constant: int, count: int) -> None:
        self.reach, self.constant = reach, constant
        # In the full map's cells, and unknown at first: the row and column of each row's
        # bestmatch, then how far that is from the one before.
        self.trail = np.full((3, count), np.nan)

    def windows(self, stage: Stage, radius: float) -> Windows | None:
        """Where to search in this epoch, or None for everywhere."""
        grid, (width, height) = stage.grid, stage.scale
        row, column, moved = self.trail
        if np.isnan(row[0]):
            return None
        centres = grid.index(np.rint(row / height).astype(int), np.rint(column / width).astype(int))
        reach = np.broadcast_to(self.reach(radius, self.constant, moved), len(row))
        cells = np.minimum(np.ceil(reach / min(width, height)), max(grid.shape))
        return Windows.around(grid, centres, np.nan_to_num(cells, nan=WHOLE_MAP))

    def follow(self, stage: Stage, rows: np.ndarray, winners: np.ndarray) -> None:
        places = np.array(np.divmod(winners, stage.grid.columns)).T * stage.scale[::-1]
        steps = np.abs(places - self.trail[:2, rows].T)
        if stage.grid.wraps:
            steps = np.minimum(steps, stage.full.shape - steps)
        self.trail[:2, rows], self.trail[2, rows] = places.T, steps.max(axis=1)
