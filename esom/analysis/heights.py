"""The landscapes of a map: U-, P- and U*-matrix."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.choices import DENSITY_PERCENTILE, HEIGHTS, check_choice
from esom.core.distances import get_distance
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Heights, Map
from esom.errors import SettingsError
from esom.kernels.devices import searches
from esom.parallel import in_blocks
from esom.storage.blocks import sample

log = logging.getLogger(__name__)

CACHED = 1 << 16  # numbers at a time

SAMPLE = 2000  # rows whose pairs give the radius, and the fewest that are counted
# Rows x neurons x columns that are counted in full: about a second at worst.
WORK = {"cpu": 4e10, "cuda": 4e12}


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
    rows = map.placeable(data).values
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


def densities(
    map: Map,
    rows: np.ndarray,
    radius: float | None = None,
    percentile: float | None = None,
    device: str = "cpu",
) -> np.ndarray:
    """For each neuron the rows within the radius, averaged with its neighbours' counts."""
    if radius is not None and percentile is not None:
        raise SettingsError("give a radius or a percentile, not both")
    if radius is not None and not 0 < radius < math.inf:
        raise SettingsError(f"the radius must be a number above 0, not {radius}")
    if percentile is not None and not 0 < percentile <= 100:
        raise SettingsError(f"the percentile must be above 0 and at most 100, not {percentile}")
    count_within = searches(device, map.distance).count_within
    counted = sample(rows, max(SAMPLE, int(WORK[device] / map.weights.size)))
    counted = with_gaps_filled(map, counted, device)
    if radius is None:
        percentile = percentile or DENSITY_PERCENTILE
        radius = pair_percentile(sample(counted, SAMPLE), map.distance, percentile)
        log.info("Density radius %.6g: percentile %g of the rows' distances.", radius, percentile)
    if len(counted) < len(rows):
        log.info("Density is estimated from %d of the %d rows.", len(counted), len(rows))
    counts = count_within(counted, map.vectors, map.grid, map.distance, radius)
    return blurred(map.grid, counts) * (len(rows) / len(counted))


def blurred(grid: Grid, values: np.ndarray) -> np.ndarray:
    """The mean over each neuron and its neighbours."""
    inside = grid.neighbours != OUTSIDE
    return (values + (values[grid.neighbours] * inside).sum(axis=1)) / (1 + inside.sum(axis=1))


def pair_percentile(rows: np.ndarray, distance: str, percentile: float) -> float:
    """Of the distances between rows; the least above 0 where duplicates would make it 0."""
    from esom.kernels.search import cross_distances  # the U-matrix needs no numba

    pairs = cross_distances(rows, rows, distance)[np.tri(len(rows), k=-1, dtype=bool)]
    if not pairs.any():
        return 0.0
    return float(max(np.percentile(pairs, percentile), pairs[pairs > 0].min()))


def with_gaps_filled(map: Map, rows: np.ndarray, device: str = "cpu") -> np.ndarray:
    """Rows with their gaps filled from their bestmatches; skipping gaps would shorten distances."""
    if not (some := np.isnan(rows).any(axis=1)).any():
        return rows
    nearest, rows = searches(device, map.distance).nearest, rows.copy()
    best = nearest(rows[some], map.vectors, map.grid, map.distance)[0][:, 0]
    rows[some] = map.completed(rows[some], best)
    return rows
