"""Placing rows on a map."""

from typing import Any

from esom.core.bestmatches import Bestmatches
from esom.core.map import Map
from esom.kernels.devices import searches
from esom.kernels.threads import limit_threads


def project(map: Map, data: Any, *, threads: int | None = None, device: str = "cpu") -> Bestmatches:
    """The nearest neuron of each row, which is first scaled as the map's training data was."""
    nearest = searches(device, map.distance).nearest
    keys, rows = map.comparable(data)
    with limit_threads(threads):
        neurons, distances = nearest(rows, map.vectors, map.grid, map.distance)
    return Bestmatches(keys, neurons[:, 0], map.grid.shape, distances[:, 0])
