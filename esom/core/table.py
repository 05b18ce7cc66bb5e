"""Rows of measurements."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esom.core.errors import InputError, Origin


@dataclass(frozen=True, eq=False)
class Table:
    """Keyed rows: numbers to train on, categories to encode, and columns that only ride along."""

    keys: np.ndarray  # int64, unique
    values: np.ndarray  # rows x columns, float32 or float64, NaN where missing
    columns: tuple[str, ...] | None = None  # the names of `values`, if the source had any
    categories: dict[str, np.ndarray] = field(default_factory=dict)  # text, "" where missing
    extras: dict[str, np.ndarray] = field(default_factory=dict)  # ids, dates, ignored columns
    label: str | None = None  # the one among `extras` that holds the rows' classes
    origin: Origin | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)


def as_table(data: Any) -> Table:
    """A Table as it is, or an array as a Table with the keys 1 to n."""
    if isinstance(data, Table):
        return data
    values = np.asarray(data)
    if values.dtype != np.float32:
        values = values.astype(np.float64, copy=False)
    if values.ndim != 2 or not values.size:
        raise InputError(f"expected rows x columns of numbers, not the shape {values.shape}")
    return Table(np.arange(1, len(values) + 1), values)
