"""Placing rows on a map."""

import logging
from typing import Any

import numpy as np

from esom.core.bestmatches import Bestmatches
from esom.core.map import Map
from esom.kernels.search import nearest
from esom.kernels.threads import limit_threads

log = logging.getLogger(__name__)


def project(map: Map, data: Any, *, threads: int | None = None) -> Bestmatches:
    """The nearest neuron of each row, which is first scaled as the map's training data was."""
    table = map.prepare(data)
    keys, rows = table.keys, table.values
    if (empty := np.isnan(rows).all(axis=1)).any():
        log.info("Rows without any value get no bestmatch: %d.", empty.sum())
        keys, rows = keys[~empty], rows[~empty]
    with limit_threads(threads):
        neurons, distances = nearest(rows, map.vectors, map.grid, map.distance)
    return Bestmatches(keys, neurons[:, 0], map.grid.shape, distances[:, 0])
