"""Data and results as one table."""

import logging
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from esom.analysis.filling import fill_gaps
from esom.core.align import keyed_like, table_about
from esom.core.classes import Classes
from esom.core.columns import distinct_names
from esom.core.frames import as_table
from esom.core.map import Heights, Map
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import SettingsError
from esom.storage.arrays import each_distinct, is_text

log = logging.getLogger(__name__)

RESULTS = (Names, Bestmatches, Classes)


def join(*values: Any, fill: Map | None = None) -> Table:
    """One table of data, `Names`, `Bestmatches` and `Classes`, joined by key.

    It has the rows of the data, or else of the first value. With the map `fill`, each gap in the
    data takes the value of its row's bestmatch. A `Map` or `Heights` gives a row for each neuron.
    """
    if any(isinstance(value, Map | Heights) for value in values):
        if fill is not None:
            raise SettingsError("only data has gaps to fill")
        return _neuron_table(values)
    results = [value for value in values if isinstance(value, RESULTS)]
    tables = [as_table(value) for value in values if not isinstance(value, RESULTS)]
    if len(tables) > 1 or not values or (fill is not None and not tables):
        raise SettingsError("give one table of data, and any .names, .bm and .cls to join to it")
    if tables:
        table = tables[0]
    else:
        table = table_about(min(results, key=lambda value: getattr(value, "keyless", False)))
    if fill is not None:
        given = next((each for each in results if isinstance(each, Bestmatches)), None)
        table = fill_gaps(table, fill, given)
    for result in results:
        table = _with(table, keyed_like(result, table))
    return table


def _with(table: Table, result: Names | Bestmatches | Classes) -> Table:
    if isinstance(result, Names):
        fields = result.fields
    elif isinstance(result, Bestmatches):
        fields = dict(zip(("row", "column"), result.positions.T, strict=True))
    elif result.shape and result.keys is not table.keys:
        raise SettingsError("a class mask has no rows to join; `esom classify` applies it")
    else:
        fields = {"class": result.numbers}
        if result.styles:
            fields["class_name"] = each_distinct(result.name, result.numbers)
    places = join_keys(table.keys, result.keys, result.origin)
    absent = places == ABSENT
    source = result.origin.file if result.origin else type(result).__name__
    if absent.any():
        log.info("%s lacks %d of the %d rows.", source, absent.sum(), len(table))
    if unused := len(result) - np.sum(~absent):
        log.info("%s has %d keys that are not among the rows.", source, unused)
    taken = table.fields()
    titles = [f"{PurePath(source).stem} {name}" if name in taken else name for name in fields]
    titles = distinct_names([*taken, *titles])[len(taken) :]
    extras = dict(table.extras)
    for title, column in zip(titles, fields.values(), strict=True):
        column = column[places]
        gap = "" if is_text(column) else np.nan
        extras[title] = np.where(absent, gap, column) if absent.any() else column
    label = titles[0] if isinstance(result, Classes) else table.label
    return replace(table, extras=extras, label=label)


def _neuron_table(values: tuple[Any, ...]) -> Table:
    """Keyed by neuron, as a mask is."""
    model, *others = values
    if others:
        raise SettingsError("a .wts or .umx has no keys to join; a map fills gaps with --fill")
    if isinstance(model, Map):
        shape, numbers, names = model.grid.shape, model.original_vectors, model.names
    else:
        shape, numbers, names = model.values.shape, model.values.reshape(-1, 1), ("height",)
    keys = np.arange(len(numbers))
    position = dict(zip(("row", "column"), np.divmod(keys, shape[1]), strict=True))
    return Table(keys, numbers, names, extras=position, order=(*position, *names))
