"""Published recipes that take a map's size, or a rough and a fine phase, from the data."""

import logging
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from esom.core.choices import check_choice
from esom.core.statistics import variances_along
from esom.errors import SettingsError
from esom.training.choices import PHASE_ALGORITHMS, PHASES, SIZES
from esom.training.settings import Settings, idle
from esom.training.summary import Summary

log = logging.getLogger(__name__)

NEURONS_PER_ROW = 5.5
SHORTEST_SIDE = 3
FEWEST_EPOCHS = 5  # radius and rate fall between epochs, so a phase needs several
RATE_FALL = 100


def emergent_shape(count: int) -> tuple[int, int]:
    """Twice as wide as high, and never smaller than the default map."""
    rows = round(math.sqrt(NEURONS_PER_ROW * count / 2))
    return max(rows, Settings.rows), max(2 * rows, Settings.columns)


def classic_shape(values: np.ndarray, hexagonal: bool = False) -> tuple[int, int]:
    """The SOM Toolbox's rule: 5 sqrt(n) neurons, with sides as the first two components."""
    neurons = math.ceil(5 * math.sqrt(len(values)))
    axes = Summary(values, np.random.default_rng(0)).principal_axes()
    first, second = variances_along(axes)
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


class Phase(NamedTuple):
    presentations: int  # of a row to the map
    radii: tuple[float, float]
    rate: float  # at its start


def toolbox(rows: int, columns: int, count: int, ordered: bool) -> list[Phase]:
    radius = math.ceil(max(rows, columns) / (8 if ordered else 4))
    between, neurons = max(radius / 4, 1), rows * columns
    return [Phase(10 * neurons, (radius, between), 0.5), Phase(40 * neurons, (between, 1), 0.05)]


def davisor(rows: int, columns: int, count: int, ordered: bool) -> list[Phase]:
    radius = (rows + columns) / 2
    rough = Phase(max(count, 2000), (radius, 1), 0.05)
    fine = Phase(max(count, 10_000), (math.sqrt(radius), 1), 0.02)
    return [fine] if ordered else [rough, fine]


RECIPES = {"toolbox": toolbox, "davisor": davisor}


@dataclass(frozen=True)
class Phased(Settings):
    """One run, whose radius and rate follow each part in turn."""

    phases: str = ""
    parts: tuple[Settings, ...] = ()

    def in_use(self) -> dict[str, Any]:
        return {name: value for name, value in super().in_use().items() if name != "parts"}

    def radius(self, epoch: int) -> float:
        return Settings.radius(*self._part(epoch))

    def rate(self, epoch: int) -> float:
        return Settings.rate(*self._part(epoch))

    def _part(self, epoch: int) -> tuple[Settings, int]:
        first = self.parts[0]
        return (first, epoch) if epoch < first.epochs else (self.parts[-1], epoch - first.epochs)


def phased(count: int, continued: bool, phases: str | None = None, **given: Any) -> Settings:
    """The settings for `count` rows. A continued map has only the fine phase.

    What is given overrides the recipe: epochs are shared out, a start belongs to the first phase,
    and an end to the last.
    """
    if phases is None:
        return Settings.of(**given)
    check_choice("phases", phases, PHASES)
    chosen = {"algorithm": PHASE_ALGORITHMS[phases], "kernel": "normal"} | given
    if "kernel" in idle(chosen).keys() - given:
        del chosen["kernel"]
    base, recipe = Settings.of(**chosen), RECIPES[phases]
    plan = recipe(base.rows, base.columns, count, base.init == "pca")[-1 if continued else 0 :]
    epochs = [max(math.ceil(phase.presentations / count), FEWEST_EPOCHS) for phase in plan]
    if "epochs" in given:
        if 0 < base.epochs < len(plan):
            raise SettingsError("a rough and a fine phase need 2 epochs or more")
        first = math.ceil(base.epochs * epochs[0] / sum(epochs))
        epochs = [first, base.epochs - first]
    base = replace(base, rate_cooling=given.get("rate_cooling", "inverse"))
    radii = _between([each for phase in plan for each in phase.radii], "radius", given)
    rates = _between([phase.rate / by for phase in plan for by in (1, RATE_FALL)], "rate", given)

    def span(length: int, start: int, end: int) -> Settings:
        radius = {"start_radius": radii[start], "end_radius": radii[end]}
        return replace(base, epochs=length, start_rate=rates[start], end_rate=rates[end], **radius)

    parts = tuple(span(epochs[at], 2 * at, 2 * at + 1) for at in range(len(plan)))
    return Phased(**asdict(span(sum(epochs), 0, -1)), phases=phases, parts=parts)


def _between(values: list[Any], what: str, given: dict[str, Any]) -> list[Any]:
    """The phases' starts and ends, led from the user's start to the user's end."""
    high, low = given.get(f"start_{what}", math.inf), given.get(f"end_{what}", 0)
    values = [min(max(value, low), high) for value in values]
    values[0] = given.get(f"start_{what}", values[0])
    values[-1] = given.get(f"end_{what}", values[-1])
    return values
