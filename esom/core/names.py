"""Text that describes rows."""

from dataclasses import dataclass

import numpy as np

from esom.core.errors import Origin


@dataclass(frozen=True, eq=False)
class Names:
    keys: np.ndarray
    fields: dict[str, np.ndarray]  # columns of text by title; the first is the name
    origin: Origin | None = None

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def names(self) -> np.ndarray:
        return next(iter(self.fields.values()))
