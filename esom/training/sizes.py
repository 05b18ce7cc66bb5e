"""A map's size, from its data."""

import logging
import math
from typing import Any

import numpy as np

from esom.core.choices import check_choice
from esom.errors import SettingsError
from esom.training.choices import SIZES
from esom.training.settings import Settings
from esom.training.summary import Summary

log = logging.getLogger(__name__)

NEURONS_PER_ROW = 5.5
SHORTEST_SIDE = 3


def emergent_shape(count: int) -> tuple[int, int]:
    """Twice as wide as high, and never smaller than the default map."""
    rows = round(math.sqrt(NEURONS_PER_ROW * count / 2))
    return max(rows, Settings.rows), max(2 * rows, Settings.columns)


def classic_shape(values: np.ndarray, hexagonal: bool = False) -> tuple[int, int]:
    """The SOM Toolbox's rule: 5 sqrt(n) neurons, with sides as the first two components."""
    neurons = math.ceil(5 * math.sqrt(len(values)))
    axes = Summary(values, np.random.default_rng(0)).principal_axes()
    first, second = np.append(np.square(axes).sum(axis=1), 0)[:2]
    ratio = math.sqrt(first / second) if 0 < first <= second * neurons else 1
    short = round(math.sqrt(neurons / ratio * (math.sqrt(0.75) if hexagonal else 1)))
    short = max(short, SHORTEST_SIDE)
    return short, max(round(neurons / short), SHORTEST_SIDE)


def sized(values: np.ndarray, size: str | None = None, **options: Any) -> dict[str, Any]:
    """The options of training, with `size` turned into rows and columns."""
    if size is None:
        return options
    check_choice("size", size, SIZES)
    if options.keys() & {"rows", "columns"}:
        raise SettingsError("give a size, or rows and columns, not both")
    hexagonal = options.get("lattice") == "hex"
    if size == "classic":
        rows, columns = classic_shape(values, hexagonal)
        options.setdefault("topology", "planar")
    else:
        rows, columns = emergent_shape(len(values))
    if hexagonal and options.get("topology") != "planar":
        rows += rows % 2  # to close the seam
    log.info("The map has %d x %d neurons.", rows, columns)
    return options | {"rows": rows, "columns": columns}
