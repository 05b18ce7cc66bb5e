"""A trained map: the whole model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esom.core.errors import InputError, Origin
from esom.core.grid import Grid
from esom.core.table import Table, as_table


@dataclass(frozen=True, eq=False)
class Map:
    grid: Grid
    weights: np.ndarray  # rows x columns x dimensions, float32 or float64
    distance: str = "euclidean"
    columns: tuple[str, ...] | None = None  # the names of the dimensions
    scaler: Any = None
    training: dict[str, Any] = field(default_factory=dict)  # settings, as `esom.train` names them
    origin: Origin | None = None

    @property
    def dimensions(self) -> int:
        return self.weights.shape[-1]

    @property
    def vectors(self) -> np.ndarray:
        """The weights as neurons x dimensions."""
        return self.weights.reshape(self.grid.size, -1)

    def prepare(self, data: Any) -> Table:
        """Raw data in the space of the weights: the map's columns, scaled as in training."""
        table = as_table(data)
        if (width := table.values.shape[1]) != self.dimensions:
            raise InputError(f"{width} columns, but the map has {self.dimensions}", table.origin)
        return table
