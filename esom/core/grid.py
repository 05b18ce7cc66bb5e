"""The geometry of a map: where its neurons lie, which are neighbours, how it wraps."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esom.core.choices import GRID_DISTANCES, LATTICES, TOPOLOGIES, check_choice
from esom.errors import SettingsError
from esom.storage.limits import MAX_NEURONS

OUTSIDE = -1
DOWN, ACROSS = 0, 1


@dataclass(frozen=True)
class Grid:
    """Neuron (row, column) has the index row * columns + column.

    It lies at x = column, y = row. On a hexagonal lattice the odd rows are shifted half a cell
    to the right and all rows are closer, so that each of the six neighbours is 1 away.
    """

    rows: int
    columns: int
    topology: str = "toroid"
    lattice: str = "rect"
    distance: str = "euclidean"

    def __post_init__(self) -> None:
        check_choice("topology", self.topology, TOPOLOGIES)
        check_choice("lattice", self.lattice, LATTICES)
        check_choice("grid distance", self.distance, GRID_DISTANCES)
        if min(self.shape) < 1 or self.size > MAX_NEURONS:
            raise SettingsError(
                f"a map has 1 to {MAX_NEURONS:,} neurons, not {self.rows} x {self.columns}"
            )
        if self.hexagonal and self.wraps and self.rows % 2:
            raise SettingsError("a hexagonal toroid needs an even number of rows to close its seam")
        if self.hexagonal and self.distance != "euclidean":
            raise SettingsError(
                f"the {self.distance} grid distance follows two axes, and a hexagonal lattice has "
                "three; use the euclidean one"
            )

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @cached_property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def wraps(self) -> bool:
        return self.topology == "toroid"

    @property
    def hexagonal(self) -> bool:
        return self.lattice == "hex"

    @property
    def row_height(self) -> float:
        return math.sqrt(3) / 2 if self.hexagonal else 1.0

    @property
    def period(self) -> tuple[float, float]:
        """The width and height after which a toroid repeats."""
        return self.columns, self.rows * self.row_height

    def locate(self, row: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of cells, also of those beyond the edge. They broadcast to one shape."""
        return column + self._indent(row), row * self.row_height

    def _indent(self, row: np.ndarray) -> np.ndarray | float:
        return row % 2 / 2 if self.hexagonal else 0.0

    @cached_property
    def points(self) -> np.ndarray:
        """The x and y of every neuron."""
        return np.column_stack(self.locate(*np.divmod(np.arange(self.size), self.columns)))

    @property
    def corners(self) -> np.ndarray:
        """The x and y of a cell's corners from its centre, clockwise from the top."""
        sides = 6 if self.hexagonal else 4
        angle = (np.arange(sides) + (not self.hexagonal) / 2) * 2 * np.pi / sides
        return np.column_stack([np.sin(angle), -np.cos(angle)]) / 2 / np.cos(np.pi / sides)

    def length(self, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
        """The grid distance that an offset spans."""
        combine = {"euclidean": np.hypot, "manhattan": np.add, "max": np.maximum}[self.distance]
        return combine(np.abs(dx), np.abs(dy))

    def offsets(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The dx and dy of the shortest way from one neuron to another."""
        offset = self.points[second] - self.points[first]
        return self._shortest(offset[..., 0], offset[..., 1])

    def around(self, width: float, height: float) -> tuple[np.ndarray, ...]:
        """The steps to all cells within this dx and dy, reaching none twice.

        They come as rows and columns, then as dx and dy, which broadcast to 2 x rows x columns:
        from an even and from an odd row.
        """
        down, across = self._steps(DOWN, height / self.row_height), self._steps(ACROSS, width + 0.5)
        dx, dy = self.locate(down[None, :, None], across)
        if self.hexagonal:  # an odd row is itself half a cell to the right
            dx, dy = self._shortest(np.concatenate([dx, 2 * across - dx]), dy)
        return down, across, dx, dy

    def _steps(self, axis: int, reach: float) -> np.ndarray:
        side, cells = self.shape[axis], math.floor(reach + 1e-9)
        back, on = ((side - 1) // 2, side // 2) if self.wraps else (side - 1, side - 1)
        return np.arange(-min(cells, back), min(cells, on) + 1)

    def line(self, axis: int, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The steps along one axis within so many cells, and where they lead.

        From row or column i, step number j leads to the one at i + j in the second array.
        """
        steps, side = self._steps(axis, reach), self.shape[axis]
        cells = np.arange(steps[0], side + steps[-1], dtype=np.int32)
        if self.wraps:
            return steps, cells % side
        cells[: -steps[0]] = cells[side - steps[0] :] = OUTSIDE
        return steps, cells

    def _shortest(self, dx: np.ndarray, dy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.wraps:
            return dx, dy
        width, height = self.period
        return dx - np.round(dx / width) * width, dy - np.round(dy / height) * height

    def index(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        """The neuron in each cell: wrapped on a toroid, OUTSIDE beyond a planar map's edge."""
        wrapped = row % self.rows * self.columns + column % self.columns
        if self.wraps:
            return wrapped
        inside = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(inside, wrapped, OUTSIDE)

    def rolled(self, neuron: int) -> np.ndarray:
        """The neuron that comes to each cell when a toroid slides this one to (0, 0)."""
        down, across = divmod(neuron, self.columns)
        row, column = np.ogrid[: self.rows, : self.columns]
        # Two half-cell shifts of hexagonal rows add up to a whole cell.
        return self.index(row + down, column + across + self.hexagonal * (row * down % 2))

    def cells_around(self, x: np.ndarray, y: np.ndarray) -> tuple[range, range]:
        """The rows and columns of a box around these points; on a toroid it may pass the seam."""
        spans = []
        for at, side in zip((y / self.row_height, x), self.shape, strict=True):
            first, end = math.floor(at.min()) - 1, math.ceil(at.max()) + 1
            spans.append(range(first, end) if self.wraps else range(max(first, 0), min(end, side)))
        return spans[0], spans[1]

    def padded(self, rows: int, columns: int) -> np.ndarray:
        """The neuron in each cell of the map and of a margin around it, as `index` gives it."""
        row = np.arange(-rows, self.rows + rows, dtype=np.int32)
        column = np.arange(-columns, self.columns + columns, dtype=np.int32)
        return self.index(row[:, None], column)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """For every neuron its 8 neighbours, or 6 on a hexagonal lattice; OUTSIDE where none is."""
        cells = self.padded(1, 1)
        steps = [(r, c) for r in range(3) for c in range(3) if (r, c) != (1, 1)]
        around = np.stack([cells[r : r + self.rows, c : c + self.columns] for r, c in steps], -1)
        if self.hexagonal:
            odd = np.arange(self.rows)[:, None, None] % 2
            around = np.where(odd, around[..., [1, 2, 3, 4, 6, 7]], around[..., [0, 1, 3, 4, 5, 6]])
        around = around.reshape(self.size, -1)
        # A toroid of one row or column wraps onto the neuron itself.
        return np.where(around == np.arange(self.size)[:, None], np.int32(OUTSIDE), around)

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of neighbours, lower index first."""
        first, slot = np.nonzero(self.neighbours > np.arange(self.size)[:, None])
        return first, self.neighbours[first, slot]

    def blend(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The four neurons around each point and their shares in a bilinear interpolation.

        The four lie along a new first axis. x and y have as many axes, and may be CuPy's arrays.
        """
        rows, row_shares = self._bracket(y[None] / self.row_height, self.rows, 0)
        rows, row_shares = rows[:, None], row_shares[:, None]
        columns, shares = self._bracket(x[None, None] - self._indent(rows), self.columns, 1)
        neurons = rows * self.columns + columns
        four = (4, *neurons.shape[2:])
        return neurons.reshape(four), (row_shares * shares).reshape(four)

    def _bracket(self, at: np.ndarray, count: int, axis: int) -> tuple[np.ndarray, np.ndarray]:
        """The two rows or columns around each place and their shares, along a spare axis."""
        below = np.floor(at)
        cells = np.concatenate([below, below + 1], axis)
        shares, cells = 1 - abs(at - cells), cells.astype(np.intp)
        return cells % count if self.wraps else np.minimum(np.maximum(cells, 0), count - 1), shares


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
