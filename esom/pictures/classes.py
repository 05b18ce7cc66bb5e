"""Classes as pictures take them: counted from 0, named, coloured and tallied by neuron."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from esom.core.classes import CLASS_COLOURS, UNCLASSED, Classes, Colour, class_colour

HITS_COLOUR = (0, 114, 178)  # of rows without classes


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
