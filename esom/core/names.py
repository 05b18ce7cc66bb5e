"""Text that describes rows."""

from dataclasses import dataclass, replace

import numpy as np

from esom.core.errors import Origin
from esom.core.numbering import Numbering


@dataclass(frozen=True, eq=False)
class Names:
    keys: np.ndarray
    fields: dict[str, np.ndarray]  # columns of text by title; the first is the name
    origin: Origin | None = None
    numbering: Numbering | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: np.ndarray) -> "Names":
        fields = {title: column[rows] for title, column in self.fields.items()}
        return replace(self, keys=self.keys[rows], fields=fields)

    @property
    def names(self) -> np.ndarray:
        return next(iter(self.fields.values()))
