"""A trained map, which is the whole model, and its landscapes."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.matching import match_columns
from esom.core.scaler import Scaler
from esom.core.table import Table, numbered
from esom.core.units import note_misfit
from esom.errors import InputError, Origin

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Map:
    grid: Grid
    weights: np.ndarray  # rows x columns x dimensions, float32 or float64
    distance: str = "euclidean"
    columns: tuple[str, ...] | None = None  # the names of the dimensions
    scaler: Scaler | None = None
    training: dict[str, Any] = field(default_factory=dict)  # settings, as `esom.train` names them
    origin: Origin | None = None
    fingerprint: tuple[str, ...] | None = None  # of the bestmatches that were saved with it
    reading: dict[str, Any] = field(default_factory=dict)  # of its table, as `Table.reading`

    @property
    def dimensions(self) -> int:
        return self.weights.shape[-1]

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the dimensions: C1, C2 and so on if the data had none."""
        return (self.scaler and self.scaler.names) or self.columns or numbered(self.dimensions)

    @property
    def vectors(self) -> np.ndarray:
        """The weights as neurons x dimensions."""
        return self.weights.reshape(self.grid.size, -1)

    @property
    def original_vectors(self) -> np.ndarray:
        """Those in the units of the raw data."""
        return self.scaler.invert(self.vectors) if self.scaler else self.vectors

    @property
    def frame(self) -> dict[str, Any]:
        """The grid and the distance, as options of `esom.train`."""
        grid = self.grid
        own = {"rows": grid.rows, "columns": grid.columns, "topology": grid.topology}
        return own | {
            "lattice": grid.lattice,
            "grid_distance": grid.distance,
            "distance": self.distance,
        }

    def prepare(self, data: Any) -> Table:
        """Raw data in the space of the weights: the map's columns, scaled as in training."""
        scaler, names, width = self.scaler, self.columns, self.dimensions
        given = as_table(data)
        table = given.changed(scaler.apply if scaler else lambda t: match_columns(t, names, width))
        if self.distance not in ("cosine", "correlation"):
            note_misfit(self.vectors, table, given if scaler else None)
        return table

    def placeable(self, data: Any) -> Table:
        """The prepared rows that can have a bestmatch."""
        table = self.prepare(data)
        kept = table.changed(Table.without_empty_rows)
        if not len(kept):
            raise InputError("every value is missing", table.origin)
        if len(kept) < len(table):
            log.info("Rows without any value get no bestmatch: %d.", len(table) - len(kept))
        return kept

    def comparable(self, data: Any) -> tuple[np.ndarray, np.ndarray]:
        """The keys and values of those."""
        table = self.placeable(data)
        return table.keys, table.values


@dataclass(frozen=True, eq=False)
class Heights:
    values: np.ndarray  # rows x columns
    origin: Origin | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)
