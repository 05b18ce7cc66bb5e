"""The landscapes of a map: U-, P- and U*-matrix."""

from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis.density import densities
from esom.core.choices import HEIGHTS, check_choice
from esom.core.distances import get_distance
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Heights, Map
from esom.errors import SettingsError
from esom.parallel import in_blocks

CACHED = 1 << 16  # numbers at a time


def umatrix(
    map: Map,
    kind: str = "u",
    data: Any = None,
    radius: float | None = None,
    percentile: float | None = None,
    device: str = "cpu",
) -> Heights:
    """U and U* run from 0 to 1; P is a number of rows.

    P and U* count the rows of `data` within `radius` of each neuron, in the map's scaling and
    distance. Unless given, the radius is a `percentile` of the distances between rows.
    """
    check_choice("kind of heights", kind, HEIGHTS)
    if kind == "u":
        if radius is not None or percentile is not None or device != "cpu":
            raise SettingsError("a device, radius or percentile is for the kinds p and ustar")
        return Heights(from_0_to_1(mean_neighbour_distance(map)))
    if data is None:
        raise SettingsError(f"the kind {kind} counts rows, so it needs the data")
    rows = map.comparable(data)[1]
    density = densities(map, rows, radius, percentile, device).reshape(map.grid.shape)
    if kind == "p":
        return Heights(density)
    return Heights(from_0_to_1(lowered(mean_neighbour_distance(map), density)))


def center(map: Map, data: Any, device: str = "cpu") -> Map:
    """A toroid rolled so that its densest neuron is at (0, 0), the middle of the tiled view."""
    check_centring(map.grid)
    densest = int(umatrix(map, "p", data, device=device).values.argmax())
    return replace(map, weights=map.vectors[map.grid.rolled(densest)], fingerprint=None)


def check_centring(grid: Grid) -> None:
    if not grid.wraps:
        raise SettingsError("only a toroid can be centred; a planar map has edges")


def lowered(heights: np.ndarray, density: np.ndarray) -> np.ndarray:
    """U* (Ultsch 2005): each height times the share of neurons with a greater density."""
    denser = density.size - np.sort(density, axis=None).searchsorted(density, "right")
    return heights * denser / density.size if denser.any() else heights


def from_0_to_1(heights: np.ndarray) -> np.ndarray:
    span = np.ptp(heights)
    # Heights that differ only by rounding are level.
    return (heights - heights.min()) / (span if span > 1e-12 * heights.max() else np.inf)


def mean_neighbour_distance(map: Map) -> np.ndarray:
    grid = map.grid
    first, second, lengths = edges(map)
    sums = np.bincount(first, lengths, grid.size) + np.bincount(second, lengths, grid.size)
    counts = np.count_nonzero(grid.neighbours != OUTSIDE, axis=1)
    return (sums / np.maximum(counts, 1)).reshape(grid.shape)


def edges(map: Map) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of neighbours and their distances; by numpy, as numba would take longer to load."""
    (first, second), between = map.grid.edges(), get_distance(map.distance).between
    lengths = np.empty(len(first))

    def measure(at: slice) -> None:
        lengths[at] = between(*(map.vectors.take(each[at], 0) for each in (first, second)))

    in_blocks(measure, len(first), CACHED // map.dimensions + 1, 20 * map.dimensions)
    return first, second, lengths
