"""Placing rows on a map."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from esom.core.map import Map
from esom.core.results import Bestmatches
from esom.core.table import Table
from esom.errors import SettingsError
from esom.kernels.devices import searches
from esom.parallel import limit_threads
from esom.storage.blocks import on_cluster
from esom.storage.piles import piled, spill_limit

GPU_BLOCK = 1 << 31  # bytes


def project(map: Map, data: Any, *, threads: int | None = None, device: str = "cpu") -> Bestmatches:
    """The nearest neuron of each row, which is first scaled as the map's training data was."""
    table = map.placeable(data)
    with limit_threads(threads):
        found = piled(search_blocks(map, table, 1, device), spill_limit(table.values), len(table))
    places = found["keys"], found["neurons"][:, 0], map.shape, found["distances"][:, 0]
    return Bestmatches(*places, numbering=table.numbering, checksum=map.checksum)


def search_blocks(
    map: Map, table: Table, count: int, device: str
) -> Iterator[dict[str, np.ndarray]]:
    """The `count` nearest neurons of prepared rows, a block at a time."""
    nearest = searches(device, map.distance).nearest
    if device != "cpu" and on_cluster(table.values):
        raise SettingsError(f"a cluster's workers use their CPUs; leave out device {device}")

    def search(block: Table) -> dict[str, np.ndarray]:
        neurons, distances = nearest(block.values, map.vectors, map.grid, map.distance, count)
        return {"keys": block.keys.copy(), "neurons": neurons, "distances": distances}

    # Each block has the map laid out anew, which must remain a small part of its work.
    return table.each_block(search, size=8 * map.weights.nbytes if device == "cpu" else GPU_BLOCK)
