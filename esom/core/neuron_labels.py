"""Labels that rows have left on a map's neurons."""

import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from esom.core.map import Map
from esom.core.results import Bestmatches, Names
from esom.errors import InputError, Origin


def checksum(model: Map) -> str:
    return f"{zlib.crc32(np.ascontiguousarray(model.weights, '<f4').data):08x}"


@dataclass(frozen=True, eq=False)
class NeuronLabels:
    counts: dict[int, Counter[str]]  # by neuron; one without labels is absent
    shape: tuple[int, int]
    checksum: str  # of the map's weights
    origin: Origin | None = None

    def check(self, model: Map) -> None:
        if (self.shape, self.checksum) != (model.grid.shape, checksum(model)):
            raise InputError("these labels were made on another map", self.origin)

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
