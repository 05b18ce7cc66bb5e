"""The working map of an epoch, and the neighbourhood on it, as tables for the kernels."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.kernels.averaging import Line
from esom.kernels.learning import Stencil
from esom.training.choices import Kernel

SHORTEST_SIDE = 8  # fewer neurons cannot hold a map's order
CUTOFF = 3.5  # sigmas at which the fast path cuts an unbounded kernel off


@dataclass(frozen=True)
class Stage:
    """The working map of an epoch.

    While the radius is r, a map holds no detail much finer than r. So the fast path trains a coarse
    map that spans the full one, and refines it as the radius cools.
    """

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
        """The four neurons of the other stage around each of these, and their shares: 4 x neurons.

        They are computed where `arange` puts its arrays.
        """
        x, y = self.grid.locate(arange(self.grid.rows)[:, None], arange(self.grid.columns)[None])
        across, down = (own / others for own, others in zip(self.scale, other.scale, strict=True))
        sources, shares = other.grid.blend(x * across, y * down)
        return sources.reshape(4, -1), shares.reshape(4, -1)


@dataclass
class Neighbourhood:
    """A kernel at a radius, in cells of the full map."""

    stage: Stage
    kernel: Kernel
    radius: float
    spare: float  # cells by which an unbounded kernel is cut off later
    bounds: np.ndarray
    around: Callable[[Grid, float, float], tuple[np.ndarray, ...]] = Grid.around

    @property
    def reach(self) -> float:
        return self.radius if self.kernel.bounded else min(CUTOFF * self.radius + self.spare, 1e9)

    def _strength(self, distance: Any) -> Any:
        if not self.kernel.bounded:
            return self.kernel.shape(distance / max(self.radius, 1e-9))
        if self.stage.grid.distance == "euclidean":
            return self.kernel.shape(distance**2 / (self.radius**2 + 1))
        return self.kernel.shape(distance / (self.radius + 1))

    @cached_property
    def stencil(self) -> Stencil:
        grid, (width, height), reach = self.stage.grid, self.stage.scale, self.reach
        down, across, dx, dy = self.around(grid, reach / width, reach / height)
        distance = grid.length(dx * width, dy * height)
        strengths = np.where(distance <= reach + 1e-9, self._strength(distance), 0)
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
            self.bounds,
        )

    @property
    def separates(self) -> bool:
        """Whether each strength is that of its step down times that of its step across."""
        grid = self.stage.grid
        return self.kernel.separates and grid.distance == "euclidean" and not grid.hexagonal

    @property
    def faintest(self) -> float:
        """Lines span a square; its corners reach no neuron that the circle does not."""
        return self._strength(self.reach) / 2 if self.separates else 0.0

    def line(self, axis: int, reach: float) -> Line:
        size = self.stage.scale[1 - axis]
        steps, cells = self.stage.grid.line(axis, reach / size)
        return Line(cells, self._strength(steps * size))
