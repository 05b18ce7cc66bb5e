"""Classes as pictures take them: counted from 0, named, coloured and tallied by neuron."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from esom.core.classes import (
    CLASS_COLOURS,
    COUNTED,
    NO_CLASS,
    UNCLASSED,
    Classes,
    Colour,
    class_colour,
)

HITS_COLOUR = (0, 114, 178)  # of rows without classes
STOCK = [class_colour(index) for index in range(200)]  # the colours that nobody chose


class ClassCodes(NamedTuple):
    """The classes that occur, and which of them each row or neuron has."""

    kinds: np.ndarray
    numbers: list[int]
    names: list[str]
    colours: list[Colour]

    @classmethod
    def of(cls, each: np.ndarray, classes: Classes) -> "ClassCodes":
        found, kinds = np.unique(each.ravel(), return_inverse=True)
        numbers = found.tolist()
        # A class keeps its colour from one picture to the next, unless the numbers are mere codes.
        counted = numbers[0] >= 0 and numbers[-1] <= len(CLASS_COLOURS) + 2 * len(numbers)
        names, colours = [], []
        for rank, number in enumerate(numbers):
            name, colour = classes.styles.get(number, ("", None))
            own = class_colour(number - 1 if counted else rank) if number else UNCLASSED
            names.append(name or f"Class {number}")
            colours.append(colour or own)
        return cls(kinds, numbers, names, colours)


def region_colours(regions: ClassCodes, rows: ClassCodes, neurons: np.ndarray) -> list[Colour]:
    """Each region takes the colour of its main class, or one that no class has.

    That is the class of the same name, unless the name only counts; or else that of over half of
    the region's classed rows. A colour of the user's own stays. web/classes.js has the same rule.
    """
    classed = np.not_equal(rows.numbers, NO_CLASS)[rows.kinds]
    if not classed.any():
        return regions.colours
    found = NeuronCounts.of(regions.kinds[neurons[classed]], rows.kinds[classed])
    mains = {at: top for at, hits, (top, *_) in zip(*found, strict=True) if 2 * top[1] > hits}
    for at, name in enumerate(regions.names):
        if name in rows.names and not COUNTED.fullmatch(name):
            mains[at] = rows.names.index(name), len(neurons) + 1
    colours = list(regions.colours)
    of_classes = {colour for number, _, colour in zip(*rows[1:], strict=True) if number}
    stock = {*STOCK, *of_classes}
    free = [at for at, number in enumerate(regions.numbers) if number and colours[at] in stock]
    taken = set(colours) - stock
    spare = [colour for colour in STOCK if colour not in of_classes and colour not in colours]
    for at in sorted(free, key=lambda at: -mains.get(at, (0, 0))[1]):
        like = rows.colours[mains[at][0]] if at in mains else None
        choices = [like, None if colours[at] in of_classes else colours[at], *spare]
        colours[at] = next((each for each in choices if each and each not in taken), colours[at])
        taken.add(colours[at])
    return colours


class NeuronCounts(NamedTuple):
    """How many rows of each kind lie on each neuron that has any."""

    neurons: np.ndarray
    hits: np.ndarray
    shares: list[list[tuple[int, int]]]  # for each neuron: kind and count, the commonest first

    @classmethod
    def of(cls, neurons: np.ndarray, kinds: np.ndarray) -> "NeuronCounts":
        span = int(kinds.max(initial=0)) + 1
        pairs, counts = np.unique(neurons.astype(np.int64) * span + kinds, return_counts=True)
        order = np.lexsort((-counts, pairs // span))
        shares = list(zip((pairs % span)[order].tolist(), counts[order].tolist(), strict=True))
        occupied, first = np.unique(pairs // span, return_index=True)
        spans = zip(first.tolist(), [*first[1:].tolist(), len(pairs)], strict=False)
        return cls(occupied, np.add.reduceat(counts, first), [shares[a:b] for a, b in spans])

    def majorities(self) -> "NeuronCounts":
        return self._replace(shares=[each[:1] for each in self.shares])

    def slices(self, which: int) -> Iterator[tuple[int, float, float]]:
        """Each kind on a neuron, with the start and end of its part of a full turn."""
        done, total = 0, int(self.hits[which])
        for kind, count in self.shares[which]:
            yield kind, done / total, (done + count) / total
            done += count
