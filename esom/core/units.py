"""Noticing rows in other units than a map's.

Normalised rows lie around the origin at a distance of about 1, so sizes are taken from there, as
root mean squares. That holds however little the map has been trained.
"""

import logging
from typing import Any, NamedTuple

import numpy as np

from esom.core.table import Table
from esom.storage.blocks import every

log = logging.getLogger(__name__)

FEWEST_ROWS = 20  # fewer may all be outliers
SAMPLE = 200
OUTSIDE = 2.5  # times the map's size: enough where a mix-up with `esom normalize` would explain it
FAR_OUTSIDE = 10
SPECK = 0.02


class Cloud(NamedTuple):
    near: float  # three quarters of the rows are farther from the origin
    far: float  # nine tenths are nearer
    size: float
    offset: float  # of the mean
    spread: float  # around the mean
    normalised: bool

    @classmethod
    def of(cls, rows: np.ndarray) -> "Cloud":
        # An odd step keeps clear of one column of a map, or one half of alternating rows.
        some = every(len(rows) // SAMPLE | 1, rows).astype(float)
        known = some == some
        mean = np.where(known, some, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        some = np.where(known, some, mean)
        sizes = np.sort(_size(some, axis=1))
        near, far, size = sizes[len(sizes) // 4], sizes[len(sizes) * 9 // 10], _size(sizes)
        normalised = 0.2 < size < 1.5 and np.abs(mean).max() < 1
        return cls(near, far, size, _size(mean), _size(some - mean), normalised)


def note_misfit(vectors: np.ndarray, rows: Table, unscaled: Table | None) -> None:
    """Warn if the prepared rows miss the map. `unscaled` is what its scaler made them from."""
    if len(rows) < FEWEST_ROWS:
        return
    with np.errstate(all="ignore"):
        weights, data = Cloud.of(vectors), Cloud.of(rows.values)
        reach = data.near / max(weights.size, 1)
        source = f" of {rows.origin.file}" if rows.origin else ""
        where = "lie far outside the map" if reach > 1 else "fill only a speck of the map"
        if unscaled is None and weights.normalised:
            missed = reach > OUTSIDE or data.far < SPECK * weights.size
            advice = "if it was trained on normalised data, use `esom normalize DATA --like TRAIN`"
        elif unscaled and unscaled.values.size and weights.normalised and _normalised(unscaled):
            # Scaled a second time, rows shrink by the spreads of the raw columns.
            missed = reach > OUTSIDE or data.spread < 3 * SPECK * weights.spread
            advice = "if they are normalised already, give the raw rows, as this map scales them"
        else:
            # A map that has barely been trained is a speck in the middle of its own rows.
            missed = reach > FAR_OUTSIDE and data.offset > data.spread / 3
            advice = "give them in the units and scaling of its training data"
    if missed:
        log.warning("The rows%s %s; %s.", source, where, advice)


def _normalised(table: Table) -> bool:
    return Cloud.of(table.values).normalised


def _size(values: np.ndarray, axis: int | None = None) -> Any:
    return np.sqrt(np.mean(np.square(values), axis=axis))
