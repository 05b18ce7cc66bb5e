"""The small results: bestmatches, names, the labels of neurons, and the explorer's page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from esom.core.numbering import Numbering, as_frame
from esom.core.table import Table
from esom.errors import InputError, Origin
from esom.storage.arrays import as_text, is_text
from esom.storage.blocks import each_block


@dataclass(frozen=True, eq=False)
class Bestmatches:
    keys: np.ndarray
    neurons: np.ndarray  # row * columns + column
    shape: tuple[int, int]  # of the map
    distances: np.ndarray | None = None  # from each row to its neuron; files do not keep them
    origin: Origin | None = None
    keyless: bool = False  # somoclu drops the keys, and numbers the rows from 0 in their place
    numbering: Numbering | None = None
    checksum: str | None = None  # of the map, where known

    def __post_init__(self) -> None:
        size = self.shape[0] * self.shape[1]
        inside = each_block(lambda some: 0 <= some.min() <= some.max() < size, self.neurons)
        if len(self.keys) != len(self.neurons) or not all(inside):
            raise InputError(f"each key needs one neuron, from 0 to {size - 1}", self.origin)

    def __len__(self) -> int:
        return len(self.keys)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.positions, dtype=dtype)

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self.positions)

    def __repr__(self) -> str:
        return "<Bestmatches of {:,} rows on {} x {} neurons>".format(len(self), *self.shape)

    def to_frame(self) -> Any:
        known = {} if self.distances is None else {"distance": self.distances}
        return as_frame(self, self.fields | known)

    @property
    def fields(self) -> dict[str, np.ndarray]:
        return dict(zip(("row", "column"), self.positions.T, strict=True))

    @property
    def positions(self) -> np.ndarray:
        """The row and column of each bestmatch, counted from 0."""
        return np.column_stack(np.divmod(self.neurons, self.shape[1]))

    @property
    def hits(self) -> np.ndarray:
        """The number of rows on each neuron, in the map's shape."""
        rows, columns = self.shape
        return np.bincount(self.neurons, minlength=rows * columns).reshape(self.shape)

    def take(self, rows: np.ndarray) -> "Bestmatches":
        distances = None if self.distances is None else self.distances[rows]
        return replace(self, keys=self.keys[rows], neurons=self.neurons[rows], distances=distances)


@dataclass(frozen=True, eq=False)
class Names:
    keys: np.ndarray
    fields: dict[str, np.ndarray]  # columns of text by title; the first is the name
    origin: Origin | None = None
    numbering: Numbering | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __repr__(self) -> str:
        return f"<Names of {len(self):,} rows>"

    def to_frame(self) -> Any:
        return as_frame(self, self.fields)

    def take(self, rows: np.ndarray) -> "Names":
        fields = {title: column[rows] for title, column in self.fields.items()}
        return replace(self, keys=self.keys[rows], fields=fields)

    @property
    def names(self) -> np.ndarray:
        return next(iter(self.fields.values()))


def names_of(table: Table) -> Names:
    fields = {name: as_text(column) for name, column in table.fields().items() if is_text(column)}
    if not fields:
        raise InputError("no column of text to take names from", table.origin)
    return Names(table.keys, fields, table.origin, table.numbering)


@dataclass(frozen=True, eq=False)
class NeuronLabels:
    """The labels that rows have left on their bestmatches."""

    counts: dict[int, Counter[str]] = field(repr=False)  # of each neuron that has labels
    shape: tuple[int, int]
    checksum: str  # of the map's weights
    origin: Origin | None = None

    def ranked(self, neuron: int) -> list[tuple[str, int]]:
        """A neuron's labels, the commonest first and ties in alphabetical order."""
        return sorted(self.counts.get(neuron, {}).items(), key=lambda pair: (-pair[1], pair[0]))

    def as_rows(self) -> tuple[Bestmatches, Names]:
        """One stand-in for each row that was counted, to draw."""
        found = [(neuron, *pair) for neuron in self.counts for pair in self.ranked(neuron)]
        neurons, texts, counts = (np.array(part, object) for part in zip(*found, strict=True))
        which = np.repeat(np.arange(len(found)), counts.astype(int))
        keys = np.arange(len(which))
        bestmatches = Bestmatches(keys, neurons.astype(int)[which], self.shape)
        return bestmatches, Names(keys, {"name": texts[which]})


@dataclass(frozen=True)
class Page:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """In a frame of its own, as the page's styles and keys would take over the notebook."""
        import html

        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe srcdoc="{html.escape(self.html)}" style="{style}"></iframe>'
