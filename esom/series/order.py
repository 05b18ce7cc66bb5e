"""Rows in time order, subject by subject."""

import logging
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from esom.core.columns import find_columns
from esom.core.frames import as_table
from esom.core.matching import every_name, listed, set_aside
from esom.core.table import Table
from esom.errors import InputError, Origin, SettingsError
from esom.series.times import TITLE, dated_columns, times_of
from esom.storage.arrays import as_levels, by_first_appearance, is_missing, is_text

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Series:
    table: Table  # sorted by subject, then by time
    times: np.ndarray  # seconds since 1970 if `dated`; row numbers if there is no `time`
    subjects: dict[str, slice]
    restore: np.ndarray  # takes the rows back to the user's order
    time: str | None
    dated: bool
    context: str | None

    @classmethod
    def of(
        cls,
        data: Any,
        time: Any = None,
        subject: Any = None,
        context: Any = None,
        time_format: str | None = None,
    ) -> "Series":
        """These columns are set aside. A time that is not named is looked for."""
        table = as_table(data)
        names, who = np.array([""]), np.zeros(len(table), int)
        if subject is not None:
            table, subject = set_aside(table, subject)
            column = as_levels(table.fields()[subject])
            _check_complete(table.keys, {subject: column}, table.origin)
            first, who = by_first_appearance(column)
            names = column[first]
        if context is not None:
            table, context = set_aside(table, context)
            if is_text(table.fields()[context]):
                raise InputError(f"the context {context!r} must hold numbers", table.origin)
        try:
            columns, times, dated = _find_time(table, who, time, time_format, (subject, context))
        except InputError as error:
            raise InputError(str(error), table.origin) from None
        for name in columns:
            table, _ = set_aside(table, name)
        if not table.values.shape[1] and not table.categories:
            raise InputError("no variable is left to follow over time", table.origin)

        time = " ".join(columns) or None
        order = np.lexsort((times, who))
        starts = np.cumsum([0, *np.bincount(who)])
        times = times[order] if time else np.arange(1.0, len(table) + 1) - starts[who[order]]
        subjects = dict(zip(names.tolist(), map(slice, starts, starts[1:]), strict=True))
        if subject is None and (repeats := np.sum(np.diff(times) == 0)) >= len(times) / 2:
            log.info("%d times are repeated; do several subjects need --subject?", repeats)
        return cls(table.take(order), times, subjects, order.argsort(), time, dated, context)

    @cached_property
    def who(self) -> np.ndarray:
        """The subject of each row, counted from 0."""
        lengths = [rows.stop - rows.start for rows in self.subjects.values()]
        return np.repeat(np.arange(len(lengths)), lengths)


def _find_time(
    table: Table, who: np.ndarray, time: Any, time_format: str | None, others: tuple[Any, ...]
) -> tuple[list[str], np.ndarray, bool]:
    """The columns that hold the time, its values, and whether these are dates."""
    fields = table.fields()

    def read(names: list[str]) -> tuple[list[str], np.ndarray, bool]:
        _check_complete(table.keys, columns := {name: fields[name] for name in names})
        return names, *times_of(columns, time_format)

    def steps(times: np.ndarray, by: np.ndarray) -> np.ndarray:
        order = np.lexsort((times, by, who))
        return np.diff(times[order])[np.diff(who[order]) == 0]

    if time is not None:
        names = every_name(table)
        return read([set_aside(table, names[place])[1] for place in find_columns(time, names)])
    free = {name: column for name, column in fields.items() if name not in others}
    dates = dated_columns(free)
    counts = [[n] for n in filter(TITLE.fullmatch, free) if not (n in dates or is_text(free[n]))]
    if not (dates or counts):
        if time_format:
            raise SettingsError("--time-format needs a column of dates; name it with --time")
        log.info("The rows are taken as evenly spaced in time (see --time).")
        return [], np.arange(len(table), dtype=float), False
    names, times, dated = found = read(dates or counts[0])
    tied = 2 * np.sum(steps(times, times) == 0) >= len(table)
    if dates and counts and (tied or [*free].index(counts[0][0]) < [*free].index(dates[0])):
        running = fields[counts[0][0]]
        if (steps(running, times) > 0).all():  # and not a time of day, or a measured duration
            names, times, dated = found = read(counts[0])
    # A time of day comes round again, so only the order of the rows tells the day.
    circles = not dated and (names[1:] or is_text(fields[names[0]]))
    if names == dates and (tied or (circles and (steps(times, np.arange(len(table))) < 0).any())):
        raise InputError(
            f"the time in {' and '.join(map(repr, names))} repeats; give --subject if the rows are "
            f"of several, --time {shlex.quote(','.join(names))} to take it as it is, or --time "
            f"{table.key} for the order of the keys"
        )
    log.info("The time is in %s (see --time).", listed(names))
    return found


def _check_complete(
    keys: np.ndarray, columns: dict[str, np.ndarray], origin: Origin | None = None
) -> None:
    for name, column in columns.items():
        if (gaps := is_missing(column)).any():
            raise InputError(f"column {name!r} is empty at key {keys[gaps][0]}", origin)
