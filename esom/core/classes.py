"""The class of each row or, in a class mask, of each neuron."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from esom.core.errors import Origin

NO_CLASS = 0


class ClassStyle(NamedTuple):
    name: str
    colour: tuple[int, int, int] | None = None


@dataclass(frozen=True, eq=False)
class Classes:
    keys: np.ndarray  # in a mask, neuron indices
    numbers: np.ndarray
    styles: dict[int, ClassStyle] = field(default_factory=dict)
    shape: tuple[int, int] | None = None  # of a mask's map, where known
    origin: Origin | None = None

    def __len__(self) -> int:
        return len(self.keys)
