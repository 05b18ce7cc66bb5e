"""One number a neuron: a U-, P- or U*-matrix, or any other landscape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from esom.core.errors import Origin


@dataclass(frozen=True, eq=False)
class Heights:
    values: np.ndarray  # rows x columns
    origin: Origin | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)
