"""Rows of measurements."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from esom.core.columns import distinct_names, from_array, from_arrow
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
    key: str = "key"  # the name of `keys`
    order: tuple[str, ...] = ()  # the names as the source had them from left to right

    def __len__(self) -> int:
        return len(self.keys)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of `values`: C1, C2 and so on if the source had none."""
        return self.columns or numbered(self.values.shape[1])

    def take(self, rows: np.ndarray) -> "Table":
        return replace(
            self,
            keys=self.keys[rows],
            values=self.values[rows],
            categories={name: column[rows] for name, column in self.categories.items()},
            extras={name: column[rows] for name, column in self.extras.items()},
        )

    def fields(self) -> dict[str, np.ndarray]:
        """Every column by name: the keys, then the others in the source's order."""
        pairs = [*zip(self.names, self.values.T, strict=True), *self.categories.items()]
        pairs += self.extras.items()
        places = {name: place for place, name in enumerate(self.order)}
        if all(name in places for name in self.names):
            pairs.sort(key=lambda pair: places.get(pair[0], len(places)))
        *names, key = distinct_names([*(name for name, _ in pairs), self.key])
        return {key: self.keys} | {name: pair[1] for name, pair in zip(names, pairs, strict=True)}


def numbered(width: int) -> tuple[str, ...]:
    return tuple(f"C{j + 1}" for j in range(width))


def as_table(data: Any, **roles: Any) -> Table:
    """A Table as it is; an array with the keys 1 to n; a data frame as its CSV would be read.

    The roles are `key`, `label`, `use` and `ignore`, as in `read_table`.
    """
    from esom.core.roles import Roles

    if isinstance(data, Table) and not roles:
        return data
    if not hasattr(data, "__arrow_c_stream__") and not isinstance(data, dict):
        return Roles(**roles).assign(from_array(data), guess=False)

    import pyarrow as pa

    try:
        frame = pa.table(data)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise InputError(f"not a table of numbers and text: {error}") from error
    return Roles(**roles).assign(from_arrow(frame))
