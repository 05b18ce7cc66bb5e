"""The distances between rows, one record each.

`--help` lists them, so numpy is imported only where it is used.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from esom.errors import SettingsError


class Distance(NamedTuple):
    """Searches rank by a cost that is cheap to sum up: the distance without its final root."""

    term: str  # what each column adds to the cost; kernels/metric.py has the code for each
    power: float = 1  # the cost is the distance to this power
    order: float = 1  # this root of the cost obeys the triangle inequality
    centred: bool = False  # whether a row's own mean is taken off first

    @property
    def angular(self) -> bool:
        """Whether only the direction of a row counts."""
        return self.term == "product"

    @property
    def by_products(self) -> bool:
        """Whether a matrix product gives it."""
        return self.angular or self.power == 2

    @property
    def fewest_columns(self) -> int:
        return 1 + self.angular + self.centred

    def probes(self, rows: Any) -> Any:
        """Rows as they are compared: of length 1 if angular. It serves CuPy's arrays too."""
        import numpy as np

        if not self.angular:
            return rows
        if self.centred:
            rows = rows - np.nanmin(rows, axis=1, keepdims=True)  # a flat row is exactly 0
            known = (~np.isnan(rows)).sum(axis=1, keepdims=True)
            rows -= np.nansum(rows, axis=1, keepdims=True) / np.maximum(known, 1)
        length = np.sqrt(np.nansum(rows * rows, axis=1, keepdims=True))
        return rows / np.where(length > 0, length, 1)

    def between(self, a: Any, b: Any) -> Any:
        """From each vector of a to the same of b, in float64. Neither may have gaps."""
        import numpy as np

        if self.angular:
            a, b = (self.probes(each.astype(float)) for each in (a, b))
            return np.maximum(1 - np.vecdot(a, b), 0)
        gaps = np.subtract(a, b, dtype=float)
        if self.power == 2:
            return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return np.linalg.norm(gaps, {"power": self.power, "largest": math.inf}[self.term], 1)


def norm(power: float) -> Distance:
    return Distance("power", power, max(power, 1))


DISTANCES = {
    "euclidean": norm(2),
    "manhattan": norm(1),
    "max": Distance("largest"),
    "cosine": Distance("product", order=2),
    "correlation": Distance("product", order=2, centred=True),
}


def get_distance(name: str) -> Distance:
    """One in DISTANCES, or `lP` as in l3, l0.5 and l1/3."""
    if name in DISTANCES:
        return DISTANCES[name]
    try:
        power = float(Fraction(name[1:])) if name.startswith("l") else 0
    except (ValueError, ZeroDivisionError, OverflowError):
        power = 0
    if power <= 0:
        raise SettingsError(
            f"unknown distance {name!r}; choose from {', '.join(DISTANCES)}, "
            "or lP with P above 0, as in l3 or l1/2"
        )
    return norm(power)
