"""The working map of an epoch.

While the radius is r, a map holds no detail much finer than r. So the fast path trains a coarse
map that spans the full one, and refines it as the radius cools.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from esom.core.grid import Grid
from esom.kernels.learning import Stencil
from esom.training.choices import Kernel

SHORTEST_SIDE = 8  # fewer neurons cannot hold a map's order
CUTOFF = 3.5  # sigmas at which the fast path cuts an unbounded kernel off


@dataclass(frozen=True)
class Stage:
    full: Grid
    grid: Grid

    @classmethod
    def with_spacing(cls, full: Grid, spacing: float) -> "Stage":
        """Neurons at most this many cells of the full map apart."""
        rows, columns = (
            min(side, max(math.ceil(side / max(spacing, 1)), SHORTEST_SIDE)) for side in full.shape
        )
        if full.hexagonal:
            rows = min(full.rows, rows + rows % 2)
        return cls(full, replace(full, rows=rows, columns=columns))

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The width and height of a working cell in cells of the full map."""
        ends = 0 if self.full.wraps else 1  # planar maps share their corners
        height, width = (
            (many - ends) / (few - ends) if few > 1 else 1
            for many, few in zip(self.full.shape, self.grid.shape, strict=True)
        )
        return width, height

    def blend_from(
        self, other: "Stage", arange: Callable = np.arange
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each neuron, the four of the other stage around it, and their shares.

        They are computed where `arange` puts its arrays.
        """
        x, y = self.grid.locate(arange(self.grid.rows)[:, None], arange(self.grid.columns))
        across, down = (own / others for own, others in zip(self.scale, other.scale, strict=True))
        sources, shares = other.grid.blend(x * across, y * down)
        return sources.reshape(-1, 4), shares.reshape(-1, 4)

    def stencil(
        self,
        kernel: Kernel,
        radius: float,
        spare: float,
        bounds: np.ndarray,
        around: Callable[[Grid, float, float], tuple[np.ndarray, ...]] = Grid.around,
    ) -> Stencil:
        """The kernel at this radius, in cells of the full map; `spare` cells delay its cutoff."""
        grid, (width, height) = self.grid, self.scale
        reach = radius if kernel.bounded else min(CUTOFF * radius + spare, 1e9)
        down, across, dx, dy = around(grid, reach / width, reach / height)
        distance = grid.length(dx * width, dy * height)
        if not kernel.bounded:
            scaled = distance / max(radius, 1e-9)
        elif grid.distance == "euclidean":
            scaled = distance**2 / (radius**2 + 1)
        else:
            scaled = distance / (radius + 1)
        strengths = np.where(distance <= reach + 1e-9, kernel.shape(scaled), 0)
        rows, columns = np.nonzero(strengths.any(axis=0))
        down, across = down[rows], across[columns]
        margin_down, margin_across = int(abs(down).max()), int(abs(across).max())
        cells = grid.padded(margin_down, margin_across)
        places = np.arange(cells.size).reshape(cells.shape)[margin_down:, margin_across:]
        return Stencil(
            cells.ravel(),
            places[: grid.rows, : grid.columns].flatten(),
            down * cells.shape[1] + across,
            strengths[[[0], [-1]], rows, columns],
            grid.columns,
            margin_down,
            bounds,
        )
