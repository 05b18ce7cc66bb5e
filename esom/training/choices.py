"""The alternatives of training, one table each. Free of numpy, because `--help` lists them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy import ndarray
    from numpy.random import Generator

    from esom.core.grid import Grid
    from esom.training.summary import Summary


class Algorithm(NamedTuple):
    """An epoch is a series of blocks: search for all rows of one, then update the map."""

    block: str  # "row", "part" (k of the rows) or "all"
    # Toward each of the "rows", toward each winner's "means", to the "average" of the rows in a
    # neuron's neighbourhood, or "toward average".
    update: str
    grows: bool = False  # whether the map starts small


ALGORITHMS = {
    "online": Algorithm("row", "rows"),
    "batch": Algorithm("all", "means"),
    "slowbatch": Algorithm("all", "rows"),
    "kbatch": Algorithm("part", "means"),
    "hybrid": Algorithm("all", "means"),  # online for an epoch in which few neurons win
    "kohonen": Algorithm("all", "average"),
    "batchlearning": Algorithm("all", "toward average"),
    "gesom": Algorithm("row", "rows", grows=True),
}


class Kernel(NamedTuple):
    shape: Callable[[Any], Any]
    # The Java kernels end at the radius; an unbounded one takes the radius as its sigma.
    bounded: bool = True
    # Working neurons to a radius that the fast path needs to draw this shape.
    detail: float = 4
    repels: bool = False  # whether its rim is negative
    separates: bool = False  # whether its shape at hypot(x, y) is that at x times that at y


KERNELS = {
    "gauss": Kernel(lambda u: math.e ** (-2 * u**2)),
    "bubble": Kernel(lambda u: u**0),
    "cone": Kernel(lambda u: 1 - u),
    "epanechnikov": Kernel(lambda u: 1 - u**2),
    "mexican-hat": Kernel(lambda u: (1 - 9 * u**2) * math.e ** (-9 * u**2), detail=8, repels=True),
    "normal": Kernel(lambda u: math.e ** (-(u**2) / 2), bounded=False, detail=2, separates=True),
}


def _lead(start: float, end: float, done: float) -> float:
    return start + (end - start) * min(max((done - 0.2) / 0.6, 0), 1)


def _exponential(start: float, end: float, done: float) -> float:
    return start * (_above_zero(start, end) / start) ** done


def _inverse(start: float, end: float, done: float) -> float:
    return start / (1 + (start / _above_zero(start, end) - 1) * done)


def _above_zero(start: float, end: float) -> float:
    return end or min(0.1, start / 5)


# The value between start and end when this share of the epochs is done.
COOLINGS: dict[str, Callable[[float, float, float], float]] = {
    "linear": lambda start, end, done: start + (end - start) * done,
    "exponential": _exponential,
    "lead": _lead,
    "inverse": _inverse,
    "none": lambda start, end, done: start,
}

# How far to search around a row's last bestmatch, from the radius, the constant and how far that
# bestmatch last moved. None searches the whole map.
SEARCHES: dict[str, Callable[[Any, Any, Any], Any] | None] = {
    "auto": None,
    "standard": None,
    "quick": lambda radius, constant, moved: radius + constant,
    "quick2": lambda radius, constant, moved: 2 * (radius + constant),
    "faster": lambda radius, constant, moved: moved + constant,
    "faster2": lambda radius, constant, moved: 2 * (moved + constant),
    "constant": lambda radius, constant, moved: constant,
}

SIZES = {
    "classic": "about 5 sqrt(rows) neurons, planar unless told otherwise",
    "emergent": "5.5 neurons a row, and at least 50 x 82",
}
PHASES = {
    "toolbox": "the SOM Toolbox's, for the kohonen algorithm unless told otherwise",
    "davisor": "Davisor Chart's, online",
}
PHASE_ALGORITHMS = {"toolbox": "kohonen", "davisor": "online"}

# The first weights, as neurons x columns.
STARTS: dict[str, Callable[[Summary, Grid, Generator], ndarray]] = {
    "uniform-range": lambda data, grid, random: random.uniform(
        data.low, data.high, (grid.size, data.width)
    ),
    "uniform-2sd": lambda data, grid, random: (
        data.mean + data.sd * random.uniform(-2, 2, (grid.size, data.width))
    ),
    "normal": lambda data, grid, random: random.normal(data.mean, data.sd, (grid.size, data.width)),
    "pca": lambda data, grid, random: data.principal_plane(grid),
    "sample": lambda data, grid, random: data.sample(grid.size, random),
}
