"""Every option of training, with its default and its checks. Free of numpy."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from fractions import Fraction
from numbers import Integral
from typing import Any, ClassVar, Self

from esom.core.choices import check_choice
from esom.core.distances import get_distance
from esom.errors import SettingsError, TooLarge
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, PHASE_ALGORITHMS, SEARCHES, STARTS

LOCAL_SEARCHES = [name for name, reach in SEARCHES.items() if reach]
WITH_RATE = [name for name, entry in ALGORITHMS.items() if entry.update != "average"]
FALLING = [name for name in COOLINGS if name != "none"]
# Options that only some choices use: each with the option that decides, and those choices.
USED_WITH = [
    ("k", "algorithm", ["kbatch"]),
    ("threshold", "algorithm", ["hybrid"]),
    ("growth_start", "algorithm", ["gesom"]),
    ("growth_epochs", "algorithm", ["gesom"]),
    ("kernel", "algorithm", [name for name in ALGORITHMS if name != "batchlearning"]),
    ("search_constant", "search", LOCAL_SEARCHES),
    *((name, "algorithm", WITH_RATE) for name in ("start_rate", "end_rate", "rate_cooling")),
    ("end_radius", "radius_cooling", FALLING),
    ("end_rate", "rate_cooling", FALLING),
]
STREAMED = ("kohonen", "kbatch", "batch", "batchlearning")  # they need only each neuron's sums
_NAMED = f"--algorithm {', '.join(STREAMED[:-1])} or {STREAMED[-1]}"
CLUSTER_LIMITS = (
    f"a cluster trains by {_NAMED}, on the CPU and with no local search; "
    "any other training needs --sample N"
)


@dataclass(frozen=True)
class Settings:
    starts: ClassVar[Collection[str]] = STARTS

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
    growth_start: int = 10
    growth_epochs: int | None = None  # None is all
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
    def of(cls, **given: Any) -> Self:
        """Settings from the options given, with defaults that follow them; None is not given."""
        given = {name: _plain(value) for name, value in given.items() if value is not None}
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise SettingsError(f"unknown option {min(unknown)!r}")
        settings = cls(**cls._defaults(given) | given)
        if reasons := idle(given):
            raise SettingsError(min(reasons.values()))
        return settings

    @classmethod
    def _defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        shorter = min(given.get("rows", cls.rows), given.get("columns", cls.columns))
        radius = max((shorter - 1) // 2, 1, given.get("end_radius", 0))
        return {
            "start_radius": radius,
            "end_radius": min(cls.end_radius, given.get("start_radius", radius)),
            "start_rate": max(cls.start_rate, given.get("end_rate", 0)),
            "end_rate": min(cls.end_rate, given.get("start_rate", 1)),
        }

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        check_choice("start", self.init, self.starts)
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("cooling", self.radius_cooling, COOLINGS)
        check_choice("cooling", self.rate_cooling, COOLINGS)
        check_choice("search", self.search, SEARCHES)
        get_distance(self.distance)
        for name in ("rows", "columns", "epochs", "seed", "search_constant", "growth_epochs"):
            self._require(name, isinstance(getattr(self, name) or 0, Integral), "a whole number")
            self._require(name, (getattr(self, name) or 0) >= 0, "0 or more")
        self._require("growth_start", self.growth_start in range(1, 101), "from 1 to 100")
        if self.grows and self.lattice == "hex":
            raise SettingsError("gesom grows by rows and columns, so it needs the rect lattice")
        self._check_sense()

    def _check_sense(self) -> None:
        """Refuse what would run, but give a useless map."""
        if self.grows and self.epochs and not 2 <= self._growth <= self.epochs:
            raise SettingsError(f"gesom grows over 2 to all of the epochs, not over {self._growth}")
        if self.grows and self.search in LOCAL_SEARCHES:
            raise SettingsError("a growing map moves every bestmatch, so no local search finds it")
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

    def block_starts(self, count: int) -> list[int]:
        return [*range(0, count, self.block_size(count))]

    @property
    def grows(self) -> bool:
        return ALGORITHMS[self.algorithm].grows

    @property
    def _growth(self) -> int:
        return self.epochs if self.growth_epochs is None else self.growth_epochs

    def side(self, full: int, epoch: int) -> int:
        """The rows or columns of a map that grows to `full`, in this epoch."""
        start = max(full // (100 // self.growth_start), 1) if self.grows else full
        return rounded(self._cool("linear", start, full, epoch, self._growth))

    def radius(self, epoch: int) -> float:
        """Whole, as in the Java tool, unless it is a sigma or was given with a fraction."""
        start, end = self.start_radius, self.end_radius
        radius = self._cool(self.radius_cooling, start, end, epoch, self.epochs)
        whole = KERNELS[self.kernel].bounded and not (start % 1 or end % 1)
        return rounded(radius) if whole else radius

    def rate(self, epoch: int) -> float:
        return float(
            self._cool(self.rate_cooling, self.start_rate, self.end_rate, epoch, self.epochs)
        )

    def _cool(self, cooling: str, start: float, end: float, epoch: int, epochs: int) -> float:
        if epoch == 0 or start == end:
            return start
        if epoch >= epochs - 1 and cooling != "none":
            return end
        return COOLINGS[cooling](start, end, epoch / epochs)


def rounded(value: float) -> int:
    """Halves go up, also those that a division left just short."""
    return math.floor(value + 0.5 + 1e-9)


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


def can_stream(options: Mapping[str, Any]) -> bool:
    """By these options of `esom.train`."""
    usual = PHASE_ALGORITHMS.get(options.get("phases", ""), Settings.algorithm)
    return (
        options.get("algorithm", usual) in STREAMED
        and not SEARCHES[options.get("search", Settings.search)]
        and options.get("device", "cpu") == "cpu"
        and not options.get("java")
    )


@contextmanager
def suggest_streaming() -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise TooLarge(
            f"{error}, and this training holds all rows; stream them with {_NAMED} (on the CPU, "
            "with no local search), or train on --sample N rows and project the rest"
        ) from error


def _plain(value: Any) -> Any:
    """One spelling for each number, so that 24, 24.0 and numpy's 24 give the same file."""
    value = value.item() if hasattr(value, "item") else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _spoken(name: str) -> str:
    return name.replace("_", " ")
