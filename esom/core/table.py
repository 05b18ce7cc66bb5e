"""Rows of measurements."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from esom.core.columns import distinct_names
from esom.core.numbering import Numbering, as_frame
from esom.errors import Origin
from esom.storage.blocks import blocks, each_block, take
from esom.storage.piles import ALWAYS, piled, spill_limit

Result = TypeVar("Result")
SAMPLE_COLUMN = "file"  # names each cell's file, in a table of several FCS files


class Channel(NamedTuple):
    """A cytometer's column."""

    detector: str
    top: float  # of its scale
    cofactor: float  # the instrument's, for arcsinh; 0 if it holds no marker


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
    key: str = "key"  # the name of `keys`; empty if they are no column
    order: tuple[str, ...] = ()  # the names as the source had them from left to right
    numbering: Numbering | None = None  # if the source had no whole-number keys
    reading: dict[str, Any] = field(default_factory=dict)  # options that later tables need too
    preparation: Any = None  # the Scaler that `normalize` made these values with
    unasked: tuple[str, ...] = ()  # categories that are trained on only if given a weight
    decimals: dict[str, int] = field(default_factory=dict)  # of extras that are spelled as 1.50
    channels: dict[str, Channel] = field(default_factory=dict)  # by column, if from FCS files

    def __repr__(self) -> str:
        names = [*self.names, *self.categories]
        some = ", ".join(names[:6]) + ", ..." * (len(names) > 6)
        return f"<Table: {len(self):,} rows x {len(names):,} columns of data ({some})>"

    def to_frame(self) -> Any:
        """With every column, those that only ride along too."""
        return as_frame(self, dict([*self.fields().items()][bool(self.key) :]))

    def __len__(self) -> int:
        return len(self.keys)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype, copy=copy)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of `values`: C1, C2 and so on if the source had none."""
        return self.columns or numbered(self.values.shape[1])

    def take(self, rows: np.ndarray) -> "Table":
        return self._with({name: take(array, rows) for name, array in self._arrays().items()})

    def without_rows(self) -> "Table":
        return self.take(np.arange(0))

    def each_block(self, task: Callable[["Table"], Result], **sizes: int) -> Iterator[Result]:
        """In order, the task's result for each block of rows. The sizes are those of `blocks`."""
        arrays = self._arrays()
        for at in blocks(*arrays.values(), **sizes):
            yield task(self._with({name: array[at] for name, array in arrays.items()}))

    def changed(self, change: Callable[["Table"], "Table"]) -> "Table":
        """change(self), made where the rows are. It must treat each row by itself."""
        return change(self)

    def without_empty_rows(self) -> "Table":
        if not any(each_block(lambda block: _empty_rows(block).any(), self.values)):
            return self
        kept = self.each_block(lambda block: block.take(~_empty_rows(block.values)))
        return concatenated(kept, spill_limit(self.values))

    def on_disk(self) -> "Table":
        return concatenated([self], ALWAYS)

    def _arrays(self) -> dict[Any, np.ndarray]:
        arrays: dict[Any, np.ndarray] = {"values": self.values, "keys": self.keys}
        arrays |= {("category", name): column for name, column in self.categories.items()}
        return arrays | {("extra", name): column for name, column in self.extras.items()}

    def _with(self, arrays: dict[Any, np.ndarray]) -> "Table":
        return replace(
            self,
            keys=arrays["keys"],
            values=arrays["values"],
            categories={name: arrays["category", name] for name in self.categories},
            extras={name: arrays["extra", name] for name in self.extras},
        )

    def fields(self) -> dict[str, np.ndarray]:
        """Every column by name: the keys, then the others in the source's order."""
        pairs = [*zip(self.names, self.values.T, strict=True), *self.categories.items()]
        pairs += self.extras.items()
        places = {name: place for place, name in enumerate(self.order)}
        if all(name in places for name in self.names):
            pairs.sort(key=lambda pair: places.get(pair[0], len(places)))
        *names, key = distinct_names([*(name for name, _ in pairs), self.key])
        keys = {key: self.keys} if self.key else {}
        return keys | {name: pair[1] for name, pair in zip(names, pairs, strict=True)}


def concatenated(tables: Iterable[Table], limit: float) -> Table:
    """Tables with the same columns, one below the other; on disk if over `limit` bytes."""
    heads: list[Table] = []

    def arrays() -> Iterator[dict[Any, np.ndarray]]:
        for table in tables:
            heads[:] = heads or [table.without_rows()]
            yield from table.each_block(Table._arrays)

    found = piled(arrays(), limit)
    return heads[0]._with(found) if found else heads[0]


def _empty_rows(values: np.ndarray) -> np.ndarray:
    empty = np.isnan(values[:, 0])
    empty[empty] = np.isnan(values[empty]).all(axis=1)
    return empty


def numbered(width: int) -> tuple[str, ...]:
    return tuple(f"C{j + 1}" for j in range(width))
