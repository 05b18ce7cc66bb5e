"""Every option of training, with its default and its checks. Free of numpy."""

import math
from dataclasses import asdict, dataclass, fields
from fractions import Fraction
from numbers import Integral
from typing import Any

from esom.core.choices import check_choice
from esom.core.distances import get_distance
from esom.errors import SettingsError
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, SEARCHES, STARTS

LOCAL_SEARCHES = [name for name, reach in SEARCHES.items() if reach]
WITH_RATE = [name for name, entry in ALGORITHMS.items() if entry.update != "average"]
FALLING = [name for name in COOLINGS if name != "none"]
# Options that only some choices use: each with the option that decides, and those choices.
USED_WITH = [
    ("k", "algorithm", ["kbatch"]),
    ("threshold", "algorithm", ["hybrid"]),
    ("search_constant", "search", LOCAL_SEARCHES),
    *((name, "algorithm", WITH_RATE) for name in ("start_rate", "end_rate", "rate_cooling")),
    ("end_radius", "radius_cooling", FALLING),
    ("end_rate", "rate_cooling", FALLING),
]


@dataclass(frozen=True)
class Settings:
    start_radius: float
    rows: int = 50
    columns: int = 82
    topology: str = "toroid"
    lattice: str = "rect"
    grid_distance: str = "euclidean"
    distance: str = "euclidean"
    algorithm: str = "online"
    k: float = 0.15
    threshold: float = 0.15
    epochs: int = 20
    init: str = "normal"
    kernel: str = "gauss"
    end_radius: float = 1
    radius_cooling: str = "linear"
    start_rate: float = 0.5
    end_rate: float = 0.1
    rate_cooling: str = "linear"
    search: str = "auto"
    search_constant: int = 8
    permute: bool = True
    seed: int = 0
    exact: bool = False

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """Settings from the options given, with defaults that follow them; None is not given."""
        given = {name: _plain(value) for name, value in given.items() if value is not None}
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise SettingsError(f"unknown option {min(unknown)!r}")
        shorter = min(given.get("rows", cls.rows), given.get("columns", cls.columns))
        radius = max((shorter - 1) // 2, 1, given.get("end_radius", 0))
        defaults = {
            "start_radius": radius,
            "end_radius": min(cls.end_radius, given.get("start_radius", radius)),
            "start_rate": max(cls.start_rate, given.get("end_rate", 0)),
            "end_rate": min(cls.end_rate, given.get("start_rate", 1)),
        }
        settings = cls(**defaults | given)
        if reasons := idle(given):
            raise SettingsError(min(reasons.values()))
        return settings

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        check_choice("start", self.init, STARTS)
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("cooling", self.radius_cooling, COOLINGS)
        check_choice("cooling", self.rate_cooling, COOLINGS)
        check_choice("search", self.search, SEARCHES)
        get_distance(self.distance)
        for name in ("rows", "columns", "epochs", "seed", "search_constant"):
            self._require(name, isinstance(getattr(self, name), Integral), "a whole number")
            self._require(name, getattr(self, name) >= 0, "0 or more")
        for name in ("k", "threshold", "start_rate"):
            self._require(name, 0 < getattr(self, name) <= 1, "above 0 and at most 1")
        self._require("start_radius", 0 <= self.start_radius <= 1e9, "from 0 to 1e9")
        self._require(
            "end_radius", 0 <= self.end_radius <= self.start_radius, "from 0 to the start radius"
        )
        self._require("end_rate", 0 <= self.end_rate <= self.start_rate, "from 0 to the start rate")
        if self.algorithm == "kohonen" and KERNELS[self.kernel].repels:
            raise SettingsError(
                "kohonen averages rows by the kernel, and the negative rim of mexican-hat gives "
                "no average; choose another kernel or algorithm"
            )
        if self.grid_distance != "euclidean" and KERNELS[self.kernel].repels:
            raise SettingsError(
                f"with the {self.grid_distance} grid distance, the rim of mexican-hat pushes as "
                "much as its centre pulls, and the map gets no order; use the euclidean one"
            )

    def _require(self, name: str, holds: bool, what: str) -> None:
        if not holds:
            raise SettingsError(f"{_spoken(name)} must be {what}, not {getattr(self, name)}")

    def in_use(self) -> dict[str, Any]:
        """The settings that have an effect."""
        return without_idle(asdict(self))

    def block_size(self, count: int) -> int:
        """How many of `count` rows a batch algorithm searches for before it updates the map."""
        part = ALGORITHMS[self.algorithm].block == "part"
        return math.ceil(Fraction(str(self.k)) * count) if part else count

    def radius(self, epoch: int) -> float:
        """Whole, as in the Java tool, unless it is a sigma or was given with a fraction."""
        radius = self._cool(self.radius_cooling, self.start_radius, self.end_radius, epoch)
        whole = KERNELS[self.kernel].bounded and not (self.start_radius % 1 or self.end_radius % 1)
        return math.floor(radius + 0.5 + 1e-9) if whole else radius

    def rate(self, epoch: int) -> float:
        return float(self._cool(self.rate_cooling, self.start_rate, self.end_rate, epoch))

    def _cool(self, cooling: str, start: float, end: float, epoch: int) -> float:
        if epoch == 0 or start == end:
            return start
        if epoch == self.epochs - 1 and cooling != "none":
            return end
        return COOLINGS[cooling](start, end, epoch / self.epochs)


def idle(options: dict[str, Any]) -> dict[str, str]:
    """Those options that the others leave without effect, each with the reason."""
    return {
        name: f"{_spoken(name)} has no effect with {_spoken(decider)} {chosen}; "
        f"it is for {', '.join(users)}"
        for name, decider, users in USED_WITH
        if name in options
        if (chosen := options.get(decider, getattr(Settings, decider))) not in users
    }


def without_idle(options: dict[str, Any]) -> dict[str, Any]:
    reasons = idle(options)
    return {name: value for name, value in options.items() if name not in reasons}


def _plain(value: Any) -> Any:
    """One spelling for each number, so that 24, 24.0 and numpy's 24 give the same file."""
    value = value.item() if hasattr(value, "item") else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _spoken(name: str) -> str:
    return name.replace("_", " ")
