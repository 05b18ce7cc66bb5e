"""The class of each row or, in a class mask, of each neuron."""

import colorsys
import itertools
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from esom.core.numbering import ABSENT, Numbering, as_frame, join_keys
from esom.core.table import Table
from esom.errors import InputError, Origin
from esom.storage.arrays import UNKNOWN, as_integers, as_text, each_distinct, is_text, one_line

log = logging.getLogger(__name__)

NO_CLASS = 0
# What `cluster`, `bins` and the explorer call classes that they only count.
COUNTED = re.compile(r"(cluster |bin_|Class )\d+")

Colour = tuple[int, int, int]
# The first eight are Okabe and Ito's set for colour-blind readers.
CLASS_COLOURS = (
    *("d55e00", "0072b2", "f0e442", "cc79a7", "56b4e9", "e69f00", "222222", "009e73"),
    *("6a2c91", "a50f2d", "9cf0d8", "ff4fd8", "7a4b1e", "c3b1f5", "1b2f7a", "8fe02a"),
)
UNCLASSED: Colour = (150, 150, 155)


class ClassStyle(NamedTuple):
    name: str
    colour: Colour | None = None


@dataclass(frozen=True, eq=False)
class Classes:
    keys: np.ndarray  # in a mask, neuron indices
    numbers: np.ndarray
    styles: dict[int, ClassStyle] = field(default_factory=dict)
    shape: tuple[int, int] | None = None  # of a mask's map, where known
    origin: Origin | None = None
    numbering: Numbering | None = None
    checksum: str | None = None  # of a mask's map, where known

    def __post_init__(self) -> None:
        if len(self.keys) != len(self.numbers):
            raise InputError(f"{len(self.numbers)} classes for {len(self.keys)} keys", self.origin)

    def __len__(self) -> int:
        return len(self.keys)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.numbers, dtype=dtype, copy=copy)

    def __iter__(self) -> Iterator[int]:
        """With this, pandas takes the classes for a column."""
        return iter(self.numbers)

    def __repr__(self) -> str:
        of = "{} x {} neurons".format(*self.shape) if self.shape else f"{len(self):,} rows"
        return f"<Classes: {np.count_nonzero(np.unique(self.numbers))} classes of {of}>"

    def to_frame(self) -> Any:
        return as_frame(self, self.fields)

    @property
    def fields(self) -> dict[str, np.ndarray]:
        names = {"class_name": each_distinct(self.name, self.numbers)} if self.styles else {}
        return {"class": self.numbers} | names

    def take(self, rows: np.ndarray) -> "Classes":
        return replace(self, keys=self.keys[rows], numbers=self.numbers[rows])

    def name(self, number: int) -> str:
        return self.styles[number].name if number in self.styles else str(number)

    def colour(self, number: int) -> Colour:
        given = self.styles[number].colour if number in self.styles else None
        return given or usual_colour(number)

    @property
    def names(self) -> set[str]:
        """Those that tell a class in another file too."""
        given = (name for number, (name, _) in self.styles.items() if number != NO_CLASS)
        return {name for name in given if not COUNTED.fullmatch(name)}

    def of(self, keys: np.ndarray) -> np.ndarray:
        """The class of each of these rows; NO_CLASS for a key that is not listed."""
        if self.shape:
            raise InputError("a class mask, where the classes of rows are needed", self.origin)
        places = join_keys(keys, self.keys, self.origin)
        absent = places == ABSENT
        if absent.any():
            log.info("%d of %d rows are not listed in the classes.", absent.sum(), len(keys))
        return np.where(absent, NO_CLASS, self.numbers[places])

    def numbered_like(self, other: "Classes") -> "Classes":
        """With the other's numbers, if the two share names: each file numbers its own labels."""
        if self.names.isdisjoint(other.names):
            return self
        theirs = {name: number for number, (name, _) in other.styles.items() if number != NO_CLASS}
        ours = {number: name for number, (name, _) in self.styles.items() if number != NO_CLASS}
        unused = itertools.count(
            int(max(self.numbers.max(), other.numbers.max(), *other.styles)) + 1
        )
        moved = {number: theirs.get(name) or next(unused) for number, name in ours.items()}
        found, kinds = np.unique(self.numbers, return_inverse=True)
        numbers = np.array([moved.get(number, number) for number in found.tolist()])[kinds]
        styles = other.styles | {new: self.styles[old] for old, new in moved.items()}
        return replace(self, numbers=numbers, styles=styles)

    def as_mask(self, shape: tuple[int, int]) -> np.ndarray:
        """The class of each neuron, as rows x columns; refused if made for another map."""
        size = shape[0] * shape[1]
        if self.shape != shape if self.shape else len(self) != size:
            made_for = "{} x {}".format(*self.shape) if self.shape else len(self)
            raise InputError(
                f"a mask for {made_for} neurons, but the map has {shape[0]} x {shape[1]} = {size}",
                self.origin,
            )
        if (strays := self.keys[(self.keys < 0) | (self.keys >= size)]).size:
            raise InputError(
                f"key {strays[0]} is no neuron: a mask numbers them from 0 to {size - 1}",
                self.origin,
            )
        numbers = np.full(size, NO_CLASS)
        numbers[self.keys] = self.numbers
        return numbers.reshape(shape)


def classes_of(table: Table) -> Classes:
    """Whole numbers stay what they are; other labels are numbered from 1 in sorted order."""
    if table.label is None:
        raise InputError(
            "no column of classes; name it with --label, if need be in `esom convert`", table.origin
        )
    labels = table.extras[table.label]
    numbers = None if is_text(labels) else as_integers(np.nan_to_num(labels, nan=NO_CLASS))
    if numbers is not None:
        return Classes(table.keys, numbers, origin=table.origin, numbering=table.numbering)
    names = each_distinct(one_line, as_text(labels))
    levels = sorted(name for name in set(names.tolist()) if name.lower() not in UNKNOWN)
    numbering = {name: number for number, name in enumerate(levels, 1)}
    numbers = each_distinct(lambda name: numbering.get(name, NO_CLASS), names, np.int64)
    styles = {number: ClassStyle(name) for name, number in numbering.items()}
    return Classes(table.keys, numbers, styles, origin=table.origin, numbering=table.numbering)


def majority(
    neurons: np.ndarray, numbers: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The neurons that hold rows, and the commonest class on each; a tie goes to the lowest."""
    found, kinds = np.unique(numbers, return_inverse=True)
    pairs, pair = np.unique(neurons.astype(np.int64) * len(found) + kinds, return_inverse=True)
    neuron, kind = np.divmod(pairs, len(found))
    order = np.lexsort((-np.bincount(pair, weights), neuron))
    hit, first = np.unique(neuron[order], return_index=True)
    return hit, found[kind[order[first]]]


def usual_colour(number: int) -> Colour:
    return class_colour(number - 1) if number > 0 else UNCLASSED


def class_colour(index: int) -> Colour:
    """One of an endless series of colours, each far from those just before it."""
    if index < len(CLASS_COLOURS):
        red, green, blue = bytes.fromhex(CLASS_COLOURS[index])
        return red, green, blue
    # Irrational steps never return to a colour.
    hue, light, rich = (index * step % 1 for step in (0.618034, 0.414214, 0.732051))
    mixed = colorsys.hls_to_rgb(hue, 0.28 + 0.5 * light, 0.55 + 0.45 * rich)
    red, green, blue = (round(255 * channel) for channel in mixed)
    return red, green, blue
