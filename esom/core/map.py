"""A trained map: the whole model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esom.core.errors import Origin
from esom.core.grid import Grid
from esom.core.matching import match_columns
from esom.core.scaler import Scaler
from esom.core.table import Table, as_table


@dataclass(frozen=True, eq=False)
class Map:
    grid: Grid
    weights: np.ndarray  # rows x columns x dimensions, float32 or float64
    distance: str = "euclidean"
    columns: tuple[str, ...] | None = None  # the names of the dimensions
    scaler: Scaler | None = None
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
        if self.scaler:
            return self.scaler.apply(data)
        return match_columns(as_table(data), self.columns, self.dimensions)
