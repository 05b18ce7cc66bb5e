"""A trained map, which is the whole model, and its landscapes."""

import logging
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

import esom
from esom.core.distances import get_distance
from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.scaler import Scaler
from esom.core.table import Table, numbered
from esom.core.units import Ranges, in_units_of
from esom.errors import InputError, Origin

log = logging.getLogger(__name__)


def _picture(source: "Map | Heights") -> bytes | None:
    """What a notebook shows. It asks the public API, as its user would."""
    return esom.render(source)._repr_png_()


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
    preparation: Scaler | None = None  # that its table had been through before training
    ranges: Ranges | None = None  # of the training rows, in the units of the weights

    def __post_init__(self) -> None:
        weights, grid = np.asarray(self.weights), self.grid
        if weights.shape[:-1] not in (grid.shape, (grid.size,)) or not weights.size:
            cause = f"weights of the shape {weights.shape} fit no {grid.rows} x {grid.columns} grid"
            raise InputError(cause, self.origin)
        weights = weights if weights.dtype == np.float32 else weights.astype(float, copy=False)
        object.__setattr__(self, "weights", weights.reshape(*grid.shape, -1))
        if not np.isfinite([weights.min(), weights.max()]).all():
            raise InputError("a weight is missing or infinite", self.origin)
        parts = self.columns, getattr(self.scaler, "weights", None), *(self.ranges or ())
        if counts := {len(part) for part in parts if part is not None} - {self.dimensions}:
            cause = f"its names, scaling or ranges are of {counts.pop()} dimensions"
            raise InputError(f"{cause}, and its weights of {self.dimensions}", self.origin)
        get_distance(self.distance)

    def __repr__(self) -> str:
        grid = self.grid
        return f"<Map: {grid.rows} x {grid.columns} {grid.topology}, {self.dimensions} dimensions>"

    _repr_png_ = _picture

    @property
    def shape(self) -> tuple[int, int]:
        return self.grid.shape

    @cached_property
    def checksum(self) -> str:
        """With its shape, this tells the map from all others. What is made from it keeps both."""
        with np.errstate(over="ignore"):
            return f"{zlib.crc32(np.ascontiguousarray(self.weights, '<f4').data):08x}"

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
    def grid_options(self) -> dict[str, Any]:
        """The grid and the distance, as options of `esom.train`."""
        grid = self.grid
        own = {"rows": grid.rows, "columns": grid.columns, "topology": grid.topology}
        return own | {
            "lattice": grid.lattice,
            "grid_distance": grid.distance,
            "distance": self.distance,
        }

    def prepare(self, data: Any) -> Table:
        """Data in the space of the weights; refused if it is in other units than the map's."""
        return in_units_of(self, as_table(data))

    def placeable(self, data: Any) -> Table:
        """The prepared rows that can have a bestmatch."""
        table = self.prepare(data)
        kept = table.changed(Table.without_empty_rows)
        if not len(kept):
            raise InputError("every value is missing", table.origin)
        if len(kept) < len(table):
            log.info("Rows without any value get no bestmatch: %d.", len(table) - len(kept))
        return kept

    def completed(self, rows: np.ndarray, neurons: np.ndarray) -> np.ndarray:
        """Prepared rows, with their gaps filled from their bestmatches."""
        gaps = np.isnan(rows)
        return np.where(gaps, self.vectors[neurons], rows) if gaps.any() else rows


@dataclass(frozen=True, eq=False)
class Heights:
    values: np.ndarray  # rows x columns
    origin: Origin | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return "<Heights of {} x {} neurons>".format(*self.values.shape)

    _repr_png_ = _picture
