"""How many rows lie near each neuron."""

import logging
import math

import numpy as np

from esom.core.choices import DENSITY_PERCENTILE
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Map
from esom.errors import SettingsError
from esom.kernels.devices import searches
from esom.storage.blocks import in_memory, take

log = logging.getLogger(__name__)

SAMPLE = 2000  # rows whose pairs give the radius, and the fewest that are counted
# Rows x neurons x columns that are counted in full: about a second at worst.
WORK = {"cpu": 4e10, "cuda": 4e12}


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
    counted = completed(map, counted, device)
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


def sample(rows: np.ndarray, count: int) -> np.ndarray:
    """At most this many rows, drawn with seed 0 and kept in their order."""
    if len(rows) <= count:
        return rows if in_memory(rows) else take(rows, np.arange(len(rows)))
    return take(rows, np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False)))


def completed(map: Map, rows: np.ndarray, device: str = "cpu") -> np.ndarray:
    """Rows with their gaps filled from their bestmatches; skipping gaps would shorten distances."""
    if not (some := np.isnan(rows).any(axis=1)).any():
        return rows
    nearest, rows = searches(device, map.distance).nearest, rows.copy()
    best = nearest(rows[some], map.vectors, map.grid, map.distance)[0][:, 0]
    rows[some] = map.completed(rows[some], best)
    return rows
