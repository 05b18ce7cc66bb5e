"""Outlines drawn on a map."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.grid import Grid
from esom.errors import InputError, Origin
from esom.storage.limits import MAX_NEURONS, MAX_OUTLINE_SPAN


class Region(NamedTuple):
    number: int  # of its class
    polygon: np.ndarray  # the corners' x and y, as in `Grid.points`
    subtract: bool = False


@dataclass(frozen=True, eq=False)
class Regions:
    """Strokes, in order: one gives the neurons inside its class, or takes that class from them."""

    shape: tuple[int, int]  # of the map
    regions: tuple[Region, ...] = field(repr=False)
    styles: dict[int, ClassStyle] = field(default_factory=dict, repr=False)
    topology: str | None = None  # of the map, where stated
    lattice: str | None = None
    origin: Origin | None = None
    checksum: str | None = None  # of the map, where stated

    def mask(self, grid: Grid) -> Classes:
        drawn = (*self.shape, self.lattice or grid.lattice, self.topology or grid.topology)
        if drawn != (actual := (*grid.shape, grid.lattice, grid.topology)):
            text = "regions drawn on a {} x {} {} {} map, but this one is {} x {} {} {}"
            raise InputError(text.format(*drawn, *actual), self.origin)
        numbers = np.full(grid.size, NO_CLASS)
        for count, (number, polygon, subtract) in enumerate(self.regions, 1):
            try:
                inside = enclosed(np.asarray(polygon, np.float64), grid)
            except InputError as error:
                raise InputError(f"region {count}: {error}", self.origin) from error
            if subtract:
                numbers[inside & (numbers == number)] = NO_CLASS
            else:
                numbers[inside] = number
        return Classes(
            np.arange(grid.size), numbers, dict(self.styles), grid.shape, checksum=self.checksum
        )


def enclosed(polygon: np.ndarray, grid: Grid) -> np.ndarray:
    """Whether each neuron, or on a toroid any of its copies, lies inside by the even-odd rule.

    The arithmetic is part of the file format (docs/classes.md), so other programs can repeat it.
    """
    (x1, y1), (x2, y2) = polygon.T, np.roll(polygon, -1, axis=0).T
    rows, columns = grid.cells_around(x1, y1)
    height, width = len(rows), len(columns)
    if max(height, width) > MAX_OUTLINE_SPAN or height * width > 9 * MAX_NEURONS:
        raise InputError(f"it spans {height:,} x {width:,} cells, far more than a map")
    inside, cells = np.zeros(grid.size, bool), np.arange(columns.start, columns.stop)
    for row in map(np.asarray, rows):
        x, y = grid.locate(row, cells)
        cut = (y1 <= y) != (y2 <= y)
        crossings = x1[cut] + (y - y1[cut]) * (x2[cut] - x1[cut]) / (y2[cut] - y1[cut])
        odd = np.sort(crossings).searchsorted(x, "right") % 2 == 1
        inside[grid.index(row, cells[odd])] = True
    return inside
