"""Further numbers for each neuron: component planes, and how the data covers the map."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from esom.core.errors import InputError, SettingsError
from esom.core.grid import Grid
from esom.core.heights import Heights
from esom.core.map import Map
from esom.core.scaler import numeric_names, pick

MOST_VOTES = 1000


def component_planes(som: Map, components: Iterable[str | int] = ()) -> dict[str, Heights]:
    """The weights in original units, by column; all, or those named, matched or numbered from 1."""
    names = numeric_names((som.scaler and som.scaler.names) or som.columns, som.dimensions)
    weights = som.scaler.invert(som.weights) if som.scaler else som.weights
    return {
        names[j] if names.count(names[j]) == 1 else f"{names[j]} ({j + 1})": Heights(
            weights[..., j]
        )
        for j in pick(components, names) or range(som.dimensions)
    }


def smoothed_histogram(som: Map, data: Any, votes: int | None = None) -> Heights:
    """Each row is shared among its `votes` nearest neurons as votes : votes - 1 : ... : 1."""
    rows = _rows(som, data)
    if votes is None:  # enough to reach the neurons between the bestmatches
        votes = min(max(round(3 * som.grid.size / len(rows)), 3), 100, som.grid.size)
    if not 1 <= votes <= (most := min(som.grid.size, MOST_VOTES)):
        raise SettingsError(f"a row votes for 1 to {most} neurons, not {votes}")
    neurons = _nearest(som, rows, votes)
    shares = np.arange(votes, 0, -1) / (votes * (votes + 1) / 2)
    sums = np.bincount(neurons.ravel(), np.tile(shares, len(rows)), som.grid.size)
    return Heights(sums.reshape(som.grid.shape))


def two_match(som: Map, data: Any) -> Heights:
    """Each row adds the length of the line between its two nearest neurons to those along it."""
    grid, sums = som.grid, np.zeros(som.grid.size)
    matches = _nearest(som, _rows(som, data), min(2, grid.size))
    pairs, counts = np.unique(matches[:, 0] * grid.size + matches[:, -1], return_counts=True)
    first, second = np.divmod(pairs, grid.size)
    dx, dy = grid.offsets(first, second)
    lengths = np.hypot(dx, dy)
    steps = np.rint(np.maximum(abs(dx), abs(dy) / grid.row_height) + 0.01).astype(int)
    for step in range(steps.max() + 1):
        on = np.flatnonzero(steps >= step)
        x, y = grid.points[first[on]].T + np.array([dx[on], dy[on]]) * step / steps[on].clip(1)
        around, shares = grid.blend(x, y)
        np.add.at(sums, around[np.arange(len(on)), shares.argmax(1)], lengths[on] * counts[on])
    return Heights(sums.reshape(grid.shape))


def gaps(som: Map, data: Any) -> Heights:
    """The distance from each neuron to the nearest row; its bestmatch fills a missing value."""
    from esom.kernels.search import nearest

    rows = _rows(som, data)
    best = _nearest(som, rows, 1)[:, 0]
    rows = np.where(np.isnan(rows), som.vectors[best], rows)
    # The search is quick where like vectors lie together, so line the rows up along the map.
    row, column = np.divmod(best, som.grid.columns)
    strip = row // max(round(4 * (som.grid.size / len(rows)) ** 0.5), 1)
    rows = rows[np.lexsort((row, np.where(strip % 2, -column, column), strip))]
    _, distances = nearest(som.vectors, rows, Grid(1, len(rows), "planar"), som.distance)
    return Heights(distances.reshape(som.grid.shape))


def _rows(som: Map, data: Any) -> np.ndarray:
    table = som.prepare(data)
    if not (known := ~np.isnan(table.values).all(axis=1)).any():
        raise InputError("no row has a known value", table.origin)
    return table.values[known]


def _nearest(som: Map, rows: np.ndarray, count: int) -> np.ndarray:
    from esom.kernels.search import nearest  # component planes need no numba

    return nearest(rows, som.vectors, som.grid, som.distance, count)[0]
