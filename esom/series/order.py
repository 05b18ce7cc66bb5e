"""Rows in time order, subject by subject."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.matching import set_aside
from esom.core.table import Table
from esom.errors import InputError
from esom.storage.arrays import as_levels, is_missing, is_text

log = logging.getLogger(__name__)

TIME_TITLE = re.compile(r"t|(?i:time|time.?stamp|date|date.?time)")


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
    def of(cls, data: Any, time: Any = None, subject: Any = None, context: Any = None) -> "Series":
        """The three columns are set aside. A time that is not named is known by its title."""
        table = as_table(data)
        names, who = np.array([""]), np.zeros(len(table), int)
        if subject is not None:
            table, subject = set_aside(table, subject)
            column = _complete(table, subject, as_levels(table.fields()[subject]))
            names, first, who = np.unique(column, return_index=True, return_inverse=True)
            names, who = names[first.argsort()], first.argsort().argsort()[who]
        if context is not None:
            table, context = set_aside(table, context)
            if is_text(table.fields()[context]):
                raise InputError(f"the context {context!r} must hold numbers", table.origin)
        time = _guess_time(table) if time is None else time
        if time is not None:
            table, time = set_aside(table, time)
        if not table.values.shape[1] and not table.categories:
            raise InputError("no variable is left to follow over time", table.origin)

        times = np.arange(len(table), dtype=float) if time is None else _times(table, time)
        order = np.lexsort((times, who))
        starts = np.cumsum([0, *np.bincount(who)])
        times = times[order] if time else np.arange(1.0, len(table) + 1) - starts[who[order]]
        subjects = dict(zip(names.tolist(), map(slice, starts, starts[1:]), strict=True))
        if subject is None and (repeats := np.sum(np.diff(times) == 0)) >= len(times) / 2:
            log.info("%d times are repeated; do several subjects need --subject?", repeats)
        dated = time is not None and is_text(table.fields()[time])
        return cls(table.take(order), times, subjects, order.argsort(), time, dated, context)

    @cached_property
    def who(self) -> np.ndarray:
        """The subject of each row, counted from 0."""
        lengths = [rows.stop - rows.start for rows in self.subjects.values()]
        return np.repeat(np.arange(len(lengths)), lengths)


def _guess_time(table: Table) -> str | None:
    for name in filter(TIME_TITLE.fullmatch, table.fields()):
        with suppress(InputError):
            # A date beside a time of day would put many rows at one instant.
            if name.lower() != "date" or len(np.unique(_times(table, name))) == len(table):
                _times(table, name)
                log.info("The time is column %r (see --time).", name)
                return name
    log.info("The rows are taken as evenly spaced in time (see --time).")
    return None


def _times(table: Table, name: str) -> np.ndarray:
    column = _complete(table, name, table.fields()[name])
    if not is_text(column):
        return column.astype(float)
    try:
        moments = [datetime.fromisoformat(cell.strip()) for cell in column.tolist()]
    except ValueError as error:
        cause = f"column {name!r} must hold numbers, or dates as 2024-03-01 14:30 ({error})"
        raise InputError(cause, table.origin) from error
    return np.array([each.replace(tzinfo=each.tzinfo or UTC).timestamp() for each in moments])


def _complete(table: Table, name: str, column: np.ndarray) -> np.ndarray:
    if (gaps := is_missing(column)).any():
        raise InputError(f"column {name!r} is empty at key {table.keys[gaps][0]}", table.origin)
    return column
