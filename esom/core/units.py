"""Bringing rows into the units of a map, and refusing those that are in others.

A table that records its preparation is taken at its word. Any other is held against the ranges of
the training rows. Rows may lie elsewhere for good reasons, so a refusal takes most of them to lie
far off, or another reading of them that fits much better.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from esom.core.codes import numbers_among, without_codes
from esom.core.distances import get_distance
from esom.core.matching import listed, match_columns
from esom.core.scaler import Scaler
from esom.core.statistics import Moments, extremes
from esom.core.table import Table
from esom.errors import InputError
from esom.storage.blocks import every

log = logging.getLogger(__name__)

SAMPLE, NEURONS = 200, 5000
FEW, MANY = 5, 20  # rows: fewer may all be outliers, and fewer have no telling spread
FACTORS = (10, 100, 1000, 0.1, 0.01, 0.001)
ALIKE = 0.35  # the unlikeness within which rows could be a sample of the training rows
AS_IS = "if they are right as they are, say --as-is"

_trusted = ContextVar("as_is", default=False)


@contextmanager
def as_is(trusted: bool = True) -> Iterator[None]:
    """Inside the block, rows are taken to be in the units of the table that a map was given."""
    token = _trusted.set(trusted or _trusted.get())
    try:
        yield
    finally:
        _trusted.reset(token)


class Ranges(NamedTuple):
    """Of each column."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, rows: Any) -> "Ranges":
        """The mean and the deviation are those of a sample."""
        some = Moments.of(_some(rows, 5 * SAMPLE))
        found = *extremes(rows), some.mean, some.sd
        return cls(*(np.nan_to_num(each).astype(float) for each in found))

    def joined(self, earlier: "Ranges | None") -> "Ranges":
        """For a map that is trained on with further rows."""
        old = earlier or self
        return old._replace(low=np.fmin(self.low, old.low), high=np.fmax(self.high, old.high))

    def outside(self, rows: np.ndarray, margin: float = 0.1) -> np.ndarray:
        """For each column that varies, the share of the rows beyond it by so many widths."""
        room = np.where(self.low < self.high, margin * (self.high - self.low), np.inf)
        beyond = (rows < self.low - room) | (rows > self.high + room)
        return beyond.sum(axis=0) / np.maximum((rows == rows).sum(axis=0), 1)

    def hold(self, rows: np.ndarray) -> bool:
        return bool((self.outside(rows) < 0.5).all())

    def unlikeness(self, rows: np.ndarray) -> np.ndarray:
        """For each column, the shift of its mean in deviations, plus the log of their ratio."""
        found = Moments.of(rows)
        stretch = np.where(found.sd > 0, abs(np.log(found.sd / self.sd)), 0)
        unlike = abs(found.mean - self.mean) / self.sd + stretch
        return np.where((self.sd > 0) & (found.known > 0), unlike, 0)

    def overall(self, rows: np.ndarray) -> float:
        """Of all columns, with a cap on each, as one rare value can decide a column's figure."""
        return float(self.unlikeness(rows).clip(max=3).mean())

    @property
    def look_scaled(self) -> bool:
        return 0.1 < np.median(self.sd) < 1.5 and abs(self.mean).max() < 1

    def favour(self, rows: np.ndarray, rival: np.ndarray) -> bool:
        """Whether the first reading of some rows is clearly the likelier one."""
        if not self.hold(rows) or not self.hold(rival):
            return self.hold(rows)
        ours, theirs = self.overall(rows), self.overall(rival)
        return len(rows) >= FEW and theirs > 2 * ours + 1 / len(rows) ** 0.5


def in_units_of(map: Any, table: Table) -> Table:
    """The map's columns of a table, scaled as in training."""
    codes = numbers_among(map.reading.get("missing", ()))
    if codes and not table.preparation:
        table = table.changed(lambda part: without_codes(part, codes))
    scalers = scalers_between(map, table)
    if map.scaler and not scalers:
        return table.changed(lambda part: match_columns(part, map.columns, map.dimensions))
    with np.errstate(all="ignore"):
        if map.preparation in scalers:
            log.info("The rows are raw, so they are first scaled as the training table was.")
            table = replace(table.changed(map.preparation.apply), preparation=map.preparation)
        prepared = table.changed(lambda part: _scaled(map, part))
        if not _trusted.get() and len(table) >= FEW and (cause := _misfit(map, table, prepared)):
            raise InputError(f"{cause}; {AS_IS}", table.origin)
    return replace(prepared, preparation=map.scaler or table.preparation)


def scalers_between(map: Any, table: Table) -> list[Scaler]:
    """Those that lead from the table's units to the map's, the last one first."""
    if _alike(table.preparation, map.scaler):
        return []
    with np.errstate(all="ignore"):
        raw = map.preparation and len(table) and not _trusted.get() and _is_raw(map, table)
    return [scaler for scaler in (map.scaler, raw and map.preparation) if scaler]


def lie_near(map: Any, table: Table, rows: np.ndarray, neurons: np.ndarray) -> bool:
    """Whether these rows are more like their neurons than like neurons at large."""
    if len(rows) < FEW or get_distance(map.distance).angular:
        return True
    values = map.prepare(table).take(rows).values.astype(float)
    with np.errstate(all="ignore"):
        squares = _squares(map, values)
        given = np.nansum(np.square(values - map.vectors[neurons]), axis=1)
        return not np.mean(squares < given[:, None]) > 0.3  # by chance, half would be nearer


def _is_raw(map: Any, table: Table) -> bool:
    """For a map that was trained on the output of `normalize`, and so takes both."""
    scale = f"scale them with `esom normalize DATA --like {_name(map)}`"
    if table.preparation:
        if not _alike(table.preparation, map.preparation):
            cause = f"scaled otherwise than the table that {_name(map)} was trained on"
            raise InputError(f"{cause}; give the raw rows, or {scale}; {AS_IS}", table.origin)
        return False
    some, readings = _sample(table), {}
    for raw in False, True:
        with suppress(InputError):  # a column is absent, or has no logarithm
            readings[raw] = _scaled(map, map.preparation.apply(some) if raw else some).values
    if len(readings) < 2 or np.allclose(
        readings[False], readings[True], 0.01, 0.01, equal_nan=True
    ):
        return [*readings] == [True]
    ranges = _ranges(map)
    for raw in False, True:
        if ranges.favour(readings[raw], readings[not raw]):
            return raw
    as_given, if_raw = (_error(map, readings[raw]) for raw in (False, True))
    if len(some) >= FEW and max(as_given, if_raw) > 6 * min(as_given, if_raw):
        return if_raw < as_given
    # Rows are unlikely to fall by chance into a box that is a hundredth of their own.
    scaled = np.array([ranges.low, ranges.high])
    scaled = map.scaler.invert(scaled) if map.scaler else scaled
    if scaled.shape[1] == len(map.preparation.weights) and ranges.hold(readings[False]):
        growth = np.nansum(np.log(np.ptp(map.preparation.invert(scaled), 0) / np.ptp(scaled, 0)))
        if abs(growth) > np.log(100):
            return bool(growth < 0)
    cause = f"{_name(map)} was trained on scaled rows, and these may be scaled or raw"
    raise InputError(f"{cause}; if raw, {scale}; {AS_IS}", table.origin)


def _misfit(map: Any, table: Table, prepared: Table) -> str | None:
    """Why the rows seem to be in other units than the map's."""
    ranges, rows, name = _ranges(map), _some(prepared.values, SAMPLE).astype(float), _name(map)
    # A small or barely trained map spans less than its rows; one of z-scores is about 1 wide.
    if not (map.ranges or (ranges.look_scaled and np.median(ranges.sd) > 0.5)):
        room = 2 * Moments.of(rows).sd
        ranges = ranges._replace(low=ranges.low - room, high=ranges.high + room)
    unlike = ranges.unlikeness(rows)
    if unlike.max() < 1 and unlike.mean() < ALIKE:
        return None
    some = _sample(table)
    if map.scaler:
        with suppress(InputError):
            rival = match_columns(some, map.columns, map.dimensions).values
            alike = ranges.overall(rival) < ALIKE and _error(map, rival) < 4 * _error(map, rows)
            if ranges.favour(rival, rows) and (alike or ranges.outside(rows, 1).mean() > 0.5):
                return f"the rows seem to be scaled already, and {name} takes raw ones"
    if get_distance(map.distance).angular:
        return None
    for factor, places, mended in _other_units(map, ranges, rows, some):
        if _fits_better(map, ranges, rows, mended, places):
            names = listed([map.names[place] for place in places])
            return f"{names} would fit {name} if multiplied by {factor:g}; check the units"
    if len(rows) < MANY:
        return None
    if (far := np.flatnonzero(ranges.outside(rows, 1) >= 0.75)).size:
        names = listed([map.names[place] for place in far])
        return f"in {names} the rows lie far outside those of {name}; check units and scaling"
    # Without a record, a map within a few units of 0 was trained on what another program scaled.
    if not (map.scaler or table.preparation) and ranges.look_scaled:
        size = np.nanmedian(abs(rows)) / np.median(ranges.sd)
        outside = np.mean(ranges.outside(rows, 0) >= 0.5) > 0.5
        if outside or (size < 0.03 and _error(map, rows) > 25 * np.sum(Moments.of(rows).sd ** 2)):
            return f"{name} seems to be of scaled rows, and these raw; see `esom normalize --like`"
    return None


def _other_units(
    map: Any, ranges: Ranges, rows: np.ndarray, some: Table
) -> Iterator[tuple[float, list[int], np.ndarray]]:
    """Factors, the columns that each brings into range, and the rows with those multiplied."""
    matched = map.scaler or map
    width = len(map.scaler.centres) if map.scaler else map.dimensions
    some = match_columns(some, matched.columns, width, getattr(matched, "levels", ()))
    unlike, outside = ranges.unlikeness(rows), ranges.outside(rows)
    for factor in FACTORS:
        rival = _scaled(map, replace(some, values=some.values.astype(float) * factor)).values
        better = (ranges.unlikeness(rival) < unlike - 1) & (ranges.outside(rival) < 0.2)
        # Shrinking brings any row nearer to the middle of a map, so it needs a reason.
        places = np.flatnonzero(better & ((outside >= 0.25) | (factor > 1))).tolist()
        alone = [[place] for place in places[:8]] if len(places) > 1 else []
        for chosen in filter(None, [places, *alone]):
            yield factor, chosen, np.where(np.isin(range(map.dimensions), chosen), rival, rows)


def _fits_better(
    map: Any, ranges: Ranges, rows: np.ndarray, mended: np.ndarray, places: list[int]
) -> bool:
    """Whether the mended rows look like the training rows, or lie much nearer to the neurons."""
    unlike = ranges.unlikeness(mended)
    # With rare large values, as in counts, a sample's deviation is a matter of luck.
    steady = len(rows) >= MANY and (ranges.high - ranges.low < 10 * ranges.sd)[places].all()
    if steady and unlike.max() < 1 and max(unlike[places].mean(), unlike.mean()) < ALIKE:
        return True
    before, after = (_squares(map, each).min(axis=1) for each in (rows, mended))
    return bool(np.median(before - 1.2 * after) > 0.25 * np.mean(ranges.sd[places] ** 2))


def _error(map: Any, rows: np.ndarray) -> float:
    """A class of the map's own has neurons within its spread, however tight it is."""
    return float(np.median(_squares(map, rows).min(axis=1)))


def _squares(map: Any, rows: np.ndarray) -> np.ndarray:
    """Squared distances from the rows to enough neurons, over the columns that a row has."""
    neurons = _some(map.vectors, NEURONS).astype(float)
    middle, known = neurons.mean(axis=0), rows == rows
    neurons, rows = neurons - middle, np.where(known, rows - middle, 0)
    return np.square(rows).sum(axis=1)[:, None] - 2 * rows @ neurons.T + known @ neurons.T**2


def _scaled(map: Any, table: Table) -> Table:
    return (
        map.scaler.apply(table) if map.scaler else match_columns(table, map.columns, map.dimensions)
    )


def _alike(ours: Scaler | None, theirs: Scaler | None) -> bool:
    """By what they do, as statistics differ in their last digits with the order of the rows."""
    if not (ours and theirs) or len(ours.weights) != len(theirs.weights):
        return False
    probes = np.linspace(0, 1, 3)[:, None] * np.ones(len(ours.weights))
    first, second = (each.invert(probes) for each in (ours, theirs))
    return bool((abs(first - second) <= 1e-5 * abs(first[-1] - first[0])).all())


def _ranges(map: Any) -> Ranges:
    return map.ranges or Ranges.of(map.vectors)


def _name(map: Any) -> str:
    return map.origin.file if map.origin else "the map"


def _some(rows: Any, count: int) -> np.ndarray:
    """An odd step keeps clear of one column of a map, or one half of alternating rows."""
    return every(len(rows) // count | 1, rows)


def _sample(table: Table) -> Table:
    """The rows of `_some`. Categories have no units, and would repeat their notes."""
    some = table.take(np.arange(0, len(table), len(table) // SAMPLE | 1))
    return replace(some, categories={n: np.full(len(some), "", object) for n in some.categories})
