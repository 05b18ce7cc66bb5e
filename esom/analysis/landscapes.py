"""Further numbers for each neuron: component planes, and how the data covers the map."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from esom.analysis.heights import with_gaps_filled
from esom.core.columns import distinct_names, find_columns
from esom.core.grid import Grid
from esom.core.map import Heights, Map
from esom.errors import SettingsError

MOST_VOTES = 1000


def component_planes(map: Map, components: Iterable[str | int] = ()) -> dict[str, Heights]:
    """The weights in original units, by column; all, or those named, matched or numbered from 1."""
    names = distinct_names(map.names)
    weights = map.scaler.invert(map.weights) if map.scaler else map.weights
    chosen = find_columns(components, names) or range(map.dimensions)
    return {names[place]: Heights(weights[..., place]) for place in chosen}


def smoothed_histogram(map: Map, data: Any, votes: int | None = None) -> Heights:
    """Each row is shared among its `votes` nearest neurons as votes : votes - 1 : ... : 1."""
    rows = map.placeable(data).values
    if votes is None:  # enough to reach the neurons between the bestmatches
        votes = min(max(round(3 * map.grid.size / len(rows)), 3), 100, map.grid.size)
    if not 1 <= votes <= (most := min(map.grid.size, MOST_VOTES)):
        raise SettingsError(f"a row votes for 1 to {most} neurons, not {votes}")
    neurons = _nearest(map, rows, votes)
    shares = np.arange(votes, 0, -1) / (votes * (votes + 1) / 2)
    sums = np.bincount(neurons.ravel(), np.tile(shares, len(rows)), map.grid.size)
    return Heights(sums.reshape(map.grid.shape))


def two_match(map: Map, data: Any) -> Heights:
    """Each row adds the length of the line between its two nearest neurons to those along it."""
    grid, sums = map.grid, np.zeros(map.grid.size)
    matches = _nearest(map, map.placeable(data).values, min(2, grid.size))
    pairs, counts = np.unique(matches[:, 0] * grid.size + matches[:, -1], return_counts=True)
    first, second = np.divmod(pairs, grid.size)
    dx, dy = grid.offsets(first, second)
    lengths = np.hypot(dx, dy)
    steps = np.rint(np.maximum(abs(dx), abs(dy) / grid.row_height) + 0.01).astype(int)
    for step in range(steps.max() + 1):
        on = np.flatnonzero(steps >= step)
        x, y = grid.points[first[on]].T + np.array([dx[on], dy[on]]) * step / steps[on].clip(1)
        around, shares = grid.blend(x, y)
        np.add.at(sums, around[shares.argmax(0), np.arange(len(on))], lengths[on] * counts[on])
    return Heights(sums.reshape(grid.shape))


def gaps(map: Map, data: Any) -> Heights:
    """The distance from each neuron to the nearest row; its bestmatch fills a missing value."""
    from esom.kernels.search import nearest_points

    rows = with_gaps_filled(map, map.placeable(data).values)
    step = max(round((map.grid.size / len(rows) ** 0.5) ** 0.5), 1)
    coarse = map.weights[::step, ::step]  # places the rows well enough, and much sooner
    grid = Grid(len(coarse), coarse.shape[1], "planar")
    places = _nearest(Map(grid, coarse, map.distance), rows, 1)[:, 0]
    _, distances = nearest_points(map.vectors, rows, places, grid, map.distance)
    return Heights(distances.reshape(map.grid.shape))


def _nearest(map: Map, rows: np.ndarray, count: int) -> np.ndarray:
    from esom.kernels.search import nearest  # component planes need no numba

    return nearest(rows, map.vectors, map.grid, map.distance, count)[0]
