"""How raw columns become the dimensions of a map, kept so that new data can follow."""

import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from itertools import cycle
from typing import Any, Self

import numpy as np

from esom.core.choices import SCALINGS, check_choice
from esom.core.columns import find_columns
from esom.core.frames import as_table
from esom.core.matching import listed, match_columns
from esom.core.statistics import Moments, robust_scaling
from esom.core.table import Table, numbered
from esom.errors import InputError, SettingsError
from esom.storage.arrays import each_distinct, one_line
from esom.storage.blocks import in_memory
from esom.storage.limits import check_size
from esom.storage.piles import NEVER, spill_limit, stacked

logger = logging.getLogger(__name__)

ROBUST_VALUES = 1 << 23  # gathered at a time for their quantiles, in whole columns
SAMPLED_EVENTS = 50_000
TRANSFORMED = 20  # above what arcsinh or a logarithm makes of any cytometer's values


@dataclass(frozen=True)
class Scaler:
    """A numeric column becomes (transform(x) - centre) / spread * weight.

    After these come the categories, with a column for each level that holds 0 or the weight.
    """

    method: str | None
    columns: tuple[str, ...] | None  # the names of the numeric columns
    centres: tuple[float, ...]
    spreads: tuple[float, ...]
    log: tuple[int, ...]  # the places of the columns that are transformed
    arcsinh: tuple[int, ...]
    cofactor: float | tuple[float, ...]  # for all under arcsinh, or for each
    levels: dict[str, tuple[str, ...]]
    weights: tuple[float, ...]  # one for each dimension

    @classmethod
    def fit(
        cls,
        data: Any,
        method: str | None = None,
        *,
        log: Iterable[str | int] = (),
        arcsinh: Iterable[str | int] = (),
        cofactor: float | Sequence[float] = (),
        weights: Mapping[Any, float] | None = None,
    ) -> Self:
        """Learn the scaling from data. Columns go by name, pattern, or number from 1.

        Several cofactors go with the patterns in `arcsinh`, one each. The markers of FCS files
        take arcsinh unasked, unless `arcsinh` is "none".
        """
        table = as_table(data)
        names, width = table.names, table.values.shape[1]
        logged = places_of(log, names, table)
        cofactors = _cofactors(arcsinh, cofactor, table, logged)
        if both := sorted(set(logged) & set(cofactors)):
            raise SettingsError(f"column {names[both[0]]!r} can take log or arcsinh, not both")
        titles = [*names, *table.categories]
        weighed = {titles[place] for place in places_of(weights or (), titles, table)}
        if left := [
            name for name in table.categories if name in table.unasked and name not in weighed
        ]:
            logger.info(
                "Leaving out the categories in %s, as each value would split the map; "
                "--weight %s puts one in.",
                *(listed(left), shlex.quote(f"{one_line(left[0])}=1")),
            )
        levels = {
            name: tuple(sorted(set(column.tolist()) - {""}))
            for name, column in table.categories.items()
            if name not in left
        }
        factors = np.ones(width + len(levels))
        for pattern, weight in (weights or {}).items():
            if not 0 <= weight < np.inf:
                raise SettingsError(f"the weight of {pattern!r} must be 0 or more, not {weight}")
            factors[list(places_of([pattern], [*names, *levels], table))] = weight
        if not factors.any():
            raise SettingsError("at least one column needs a weight above 0")
        factors = factors.repeat([1] * width + [len(each) for each in levels.values()])
        scaler = cls(
            method=None,
            columns=table.columns,
            centres=(0.0,) * width,
            spreads=(1.0,) * width,
            log=logged,
            arcsinh=tuple(cofactors),
            cofactor=_one_or_each([*cofactors.values()] or 1),
            levels=levels,
            weights=tuple(factors.tolist()),
        )
        return scaler if method in (None, "none") else scaler.scaling(table, str(method))

    def scaling(self, table: Table, method: str) -> Self:
        """With the centres and spreads of the table's transformed columns."""
        check_choice("scaling method", method, SCALINGS)
        found = self._statistics(table, method)
        centres, spreads = (tuple(pair[side] for pair in found) for side in (0, 1))
        return replace(self, method=method, centres=centres, spreads=spreads)

    @property
    def names(self) -> tuple[str, ...] | None:
        """The names of the dimensions."""
        if not self.levels:
            return self.columns
        indicators = [f"{name}={level}" for name, each in self.levels.items() for level in each]
        return (*(self.columns or numbered(len(self.centres))), *indicators)

    def apply(self, data: Any) -> Table:
        """Scale in float64, whatever the data's own precision, which the result keeps."""
        table = match_columns(as_table(data), self.columns, len(self.centres), self.levels)
        cell = table.values.itemsize if in_memory(table.values) else 0
        check_size(len(table), len(self.weights), table.origin, cell)
        for name, levels in self.levels.items():
            note_unseen(table.categories[name], name, levels)
        scaled = table.each_block(self._scaled, **self._block_sizes)
        values = stacked(scaled, spill_limit(table.values), len(table))
        columns = self.names or table.columns
        return replace(table, values=values, columns=columns, categories={}, channels={})

    def invert(self, values: np.ndarray) -> np.ndarray:
        """Dimensions, along the last axis, in original units; a level reads as its share."""
        weights = np.array(self.weights)
        raw = values / np.where(weights, weights, np.inf)  # a weight of 0 leaves only the centre
        numeric = raw[..., : len(self.centres)]
        numeric *= self.spreads
        numeric += self.centres
        raw[..., self.log] = np.exp(raw[..., self.log])
        raw[..., self.arcsinh] = np.sinh(raw[..., self.arcsinh]) * self.cofactor
        return raw

    def __repr__(self) -> str:
        return f"<Scaler of {len(self.weights):,} dimensions: {self.method or 'no scaling'}>"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `to_dict`; InputError if it is not a scaler."""
        try:
            scaler = cls(
                method=stored["method"],
                columns=None if stored["columns"] is None else tuple(map(str, stored["columns"])),
                cofactor=_one_or_each(stored["cofactor"]),
                levels={name: tuple(map(str, each)) for name, each in stored["levels"].items()},
                centres=tuple(map(float, stored["centres"])),
                spreads=tuple(map(float, stored["spreads"])),
                log=tuple(map(int, stored["log"])),
                arcsinh=tuple(map(int, stored["arcsinh"])),
                weights=tuple(map(float, stored["weights"])),
            )
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"the scaler is damaged: {error!r}") from error
        width = len(scaler.centres)
        if not (
            len(scaler.spreads) == len(scaler.columns or scaler.centres) == width
            and len(scaler.weights) == width + sum(map(len, scaler.levels.values()))
            and all(0 <= place < width for place in scaler.log + scaler.arcsinh)
            and np.isfinite([*scaler.centres, *scaler.weights]).all()
            and all(0 < divisor < np.inf for divisor in np.append(scaler.spreads, scaler.cofactor))
            and (np.isscalar(scaler.cofactor) or np.size(scaler.cofactor) == len(scaler.arcsinh))
        ):
            raise InputError("the scaler is damaged: its parts do not fit together")
        return scaler

    @property
    def _block_sizes(self) -> dict[str, int]:
        """Blocks that stay in the cache, yet have rows enough to pay for each column's work."""
        row = 8 * 8 * len(self.weights)
        return {"row": row, "size": 128 * row}

    def _statistics(self, table: Table, method: str) -> list[tuple[float, float]]:
        if method != "robust":
            found = table.each_block(lambda b: Moments.of(self.transformed(b)), **self._block_sizes)
            return reduce(Moments.plus, found).scaling(method)
        step, statistics = max(ROBUST_VALUES // len(table), 1), list[tuple[float, float]]()
        for first in range(0, len(self.centres), step):
            some = table.each_block(partial(self.transformed, places=slice(first, first + step)))
            statistics += map(robust_scaling, stacked(some, NEVER, len(table)).T)
        return statistics

    def _scaled(self, table: Table) -> np.ndarray:
        block, width = self.transformed(table), len(self.centres)
        scaled = np.empty((len(table), len(self.weights)), table.values.dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            block -= self.centres
            block /= self.spreads
            np.multiply(block, self.weights[:width], out=scaled[:, :width])
        if np.isinf(scaled[:, :width]).any() or np.inf in self.spreads:
            raise InputError("a value is too large to scale", table.origin)
        for name, levels in self.levels.items():
            at = slice(width, width := width + len(levels))
            scaled[:, at] = one_hot(table.categories[name], levels) * self.weights[at]
        return scaled

    def transformed(self, table: Table, places: slice = slice(None)) -> np.ndarray:
        block, chosen = table.values[:, places].astype(np.float64), range(len(self.centres))[places]
        for place, cofactor in zip(self.arcsinh, cycle(np.ravel(self.cofactor))):
            if place in chosen:
                column = block[:, place - chosen.start]
                column[:] = np.arcsinh(column / cofactor)
        for place in filter(chosen.__contains__, self.log):
            column = block[:, place - chosen.start]
            if (bad := np.flatnonzero(column <= 0)).size:
                raise InputError(
                    f"column {table.names[place]!r} has no logarithm at key {table.keys[bad[0]]}"
                    f", where it is {column[bad[0]]:g}; arcsinh takes any value",
                    table.origin,
                )
            column[:] = np.log(column.copy())
        return block


def _cofactors(
    patterns: Any, cofactor: Any, table: Table, logged: Sequence[int]
) -> dict[int, float]:
    """By the place of each column under arcsinh."""
    patterns = [patterns] if isinstance(patterns, str | int) else list(patterns)
    given = np.ravel(cofactor).tolist()
    if patterns == ["none"] and "none" not in table.names and not given:
        return {}
    usual = {j: each for j, each in marker_cofactors(table).items() if j not in logged}
    if not all(0 < each < np.inf for each in given) or (
        given not in ([], [1]) and not (patterns or usual)
    ):
        raise SettingsError("the cofactor is a number above 0, for columns under arcsinh")
    if len(given) not in (0, 1, len(patterns)):
        raise SettingsError("give one --cofactor for all columns, or one for each --arcsinh")
    found: dict[int, float] = {}
    for pattern, each in zip(patterns, cycle(given or [0])):
        for place in places_of([pattern], table.names, table):
            if found.setdefault(place, each) != each:
                raise SettingsError(f"column {table.names[place]!r} is given two cofactors")
    if given and not patterns:
        found = dict.fromkeys(usual, given[0])
    if unasked := [f"{table.names[j]} {usual[j]:g}" for j in usual if j not in found]:
        logger.info(
            "Taking arcsinh(x / cofactor) of the markers: %s. --cofactor sets others, and "
            "--arcsinh none keeps the values.",
            ", ".join(unasked),
        )
    return {j: found.get(j) or usual.get(j, 1) for j in sorted(usual | found)}


def marker_cofactors(table: Table) -> dict[int, float]:
    """By the place of each marker of FCS files: the instrument's cofactor, or more for wide noise.

    Compensation spreads unstained cells around 0, and a cofactor below their standard deviation
    would split them in two. Three times the median below 0 is twice that deviation.
    """
    least = {name: channel.cofactor for name, channel in table.channels.items()}
    places = [j for j, name in enumerate(table.names) if least.get(name)]
    if not places:
        return {}
    sample = table.take(np.arange(0, len(table), len(table) // SAMPLED_EVENTS | 1)).values
    if not (sample[:, places] > TRANSFORMED).any():
        logger.info("No marker exceeds %d, so they seem to be transformed already.", TRANSFORMED)
        return {}
    found = {}
    for place in places:
        below = -sample[sample[:, place] < 0, place]
        noise = 3 * np.median(below) if len(below) > len(sample) / 50 else 0
        found[place] = max(least[table.names[place]], float(f"{noise:.2g}"))
    return found


def _one_or_each(numbers: Any) -> float | tuple[float, ...]:
    each = tuple(map(float, np.ravel(numbers)))
    return each[0] if len(set(each)) == 1 else each


def places_of(patterns: Any, names: Sequence[str], table: Table) -> tuple[int, ...]:
    """The places among `names` of some columns, whose numbers count as in the table's source."""
    source = table.order if set(names) <= set(table.order) else names
    places: set[int] = set()
    for pattern in [patterns] if isinstance(patterns, str | int) else patterns:
        chosen = {source[place] for place in find_columns(pattern, source)}
        if chosen.isdisjoint(names):
            raise SettingsError(f"{pattern!r} is not among the columns of numbers to train on")
        places |= {place for place, name in enumerate(names) if name in chosen}
    return tuple(sorted(places))


def one_hot(column: np.ndarray, levels: Sequence[str]) -> np.ndarray:
    """A missing cell is missing in every level's column, and an unseen level is 0 in all."""
    unseen, missing = -1, -2
    places = {level: place for place, level in enumerate(levels)} | {"": missing}
    codes = each_distinct(lambda cell: places.get(cell, unseen), column, int)[:, None]
    return np.where(codes == missing, np.nan, codes == np.arange(len(levels)))


def note_unseen(column: np.ndarray, name: str, levels: Sequence[str]) -> None:
    known = {*levels, ""}
    if not known.issuperset(column.tolist()):
        new = [cell for cell in column if cell not in known]
        logger.info(
            "Column %r has levels that the training data lacks, such as %r, in %d rows; "
            "they count as none of the known ones.",
            *(name, str(new[0]), len(new)),
        )
