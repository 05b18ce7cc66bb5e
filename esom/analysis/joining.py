"""Data and results as one table, in any format."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from esom.analysis.projection import project
from esom.core.align import align, table_about, texts_of
from esom.core.classes import Classes, classes_of
from esom.core.columns import distinct_names
from esom.core.frames import as_table
from esom.core.map import Heights, Map
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches, Names, names_of
from esom.core.table import Table
from esom.core.units import scalers_between
from esom.errors import InputError, Origin, SettingsError
from esom.formats.atomic import outputs
from esom.formats.files import READERS, check_suffix, read, write
from esom.formats.header import format_of
from esom.formats.tables import read_table
from esom.formats.wts import read_map
from esom.ingest import AnyPath
from esom.ingest.source import suffix_of, unpacked_name
from esom.storage.arrays import as_levels, as_text, is_text, one_line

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
    placed = [each for each in results if isinstance(each, Bestmatches) and each.numbering]
    for result in results:
        # A .cls of a table with keys has no comments, but the .bm of the same rows has.
        twins = [each for each in placed if np.array_equal(each.keys, result.keys)]
        if twins and not result.numbering and twins[0].numbering.plain:  # type: ignore[union-attr]
            result = replace(result, numbering=twins[0].numbering)
        table = _with(table, align(result, rows=table))
    return table


def convert(
    files: Sequence[AnyPath],
    output: AnyPath,
    *,
    to: str | None = None,
    fill: AnyPath | None = None,
    **reading: Any,
) -> None:
    """`join` files into one, in the format `to` or else that of its suffix.

    A .lrn holds no text, so classes and names go into a .cls and a .names beside it.
    """
    suffix = f".{to.lower()}" if to else suffix_of(output) or ".csv"
    tables = [file for file in files if format_of(file) not in READERS]
    others = [file for file in files if file not in tables]
    reading = {name: option for name, option in reading.items() if option is not None}
    copied = not tables and [*map(format_of, files)] == [suffix] and not fill
    one_bm = [*map(format_of, others)].count(".bm") == 1  # somoclu's, to be given the other's keys
    keyed = suffix == ".bm" and one_bm and bool(tables) + len(others) == 2 and not fill
    if not (copied or keyed):
        check_suffix(["Table"], output, to)
    with outputs([output], [*files, fill]) as (staged,):
        model = read_map(fill) if fill else None
        # Beside a table, the options are the table's; without one they must fit each file.
        values = [read(file, **{} if tables else reading) for file in others]
        values[:0] = [read_table(tables, train=False, like=model, **reading)] if tables else []
        values.sort(key=lambda value: keyed and isinstance(value, Bestmatches))
        if keyed:
            result = align(values[1], rows=values[0])
        else:
            result = values[0] if copied else join(*values, fill=model)
        beside: dict[Path, Any] = {}
        if suffix == ".lrn" == suffix_of(output):
            result, beside = _split_off_text(result, Path(unpacked_name(output)), files)
        with outputs(beside) as paths:
            write(result, staged, suffix[1:])
            for value, path in zip(beside.values(), paths, strict=True):
                write(value, path)


def _split_off_text(table: Table, lrn: Path, inputs: Sequence[AnyPath]) -> tuple[Table, dict]:
    """The numbers for a .lrn, and the values for the files beside it that are not there yet."""
    table, beside = replace(table, numbering=None), {}  # the .lrn holds their keys
    text = {name for name, column in table.extras.items() if is_text(column)}
    for suffix, titles in (".cls", text & {table.label}), (".names", text - {table.label}):
        if not titles:
            continue
        path, value = lrn.with_suffix(suffix), (classes_of if suffix == ".cls" else names_of)(table)
        if not path.exists():
            beside[path] = value
        elif not any(map(path.samefile, filter(os.path.isfile, inputs))):
            found, wanted = (texts_of(each, table) for each in (read(path), value))
            if [*map(one_line, found)] != [*map(one_line, wanted)]:
                cause = f"it would not fit the new {lrn}; delete it, or choose another name"
                raise InputError(cause, Origin(str(path)))
        log.info("%s holds %s.", path, ", ".join(name for name in table.extras if name in titles))
        table = replace(table, extras={n: c for n, c in table.extras.items() if n not in titles})
    return table, beside


def _with(table: Table, result: Names | Bestmatches | Classes) -> Table:
    if isinstance(result, Classes) and result.shape and result.keys is not table.keys:
        raise SettingsError("a class mask has no rows to join; `esom classify` applies it")
    places = join_keys(table.keys, result.keys, result.origin)
    absent = places == ABSENT
    source = result.origin.file if result.origin else type(result).__name__
    if absent.any():
        log.info("%s lacks %d of the %d rows.", source, absent.sum(), len(table))
    if unused := len(result) - np.sum(~absent):
        log.info("%s has %d keys that are not among the rows.", source, unused)
    taken, fields = table.fields(), result.fields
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


def fill_gaps(table: Table, model: Map, bestmatches: Bestmatches | None) -> Table:
    """Each gap takes the value of its row's bestmatch, in the table's own units."""
    if bestmatches is None:
        bestmatches = project(model, table)
    else:
        model.prepare(table)  # refuses data without the map's columns
    bestmatches = align(bestmatches, model, table)
    places = join_keys(table.keys, bestmatches.keys, bestmatches.origin)
    neurons, matched = bestmatches.neurons[places], places != ABSENT
    weights, levels = model.vectors, dict[str, tuple[str, ...]]()
    for scaler in scalers_between(model, table):  # back to the table's own units
        weights, levels = scaler.invert(weights), levels | scaler.levels
    width = model.dimensions - sum(map(len, levels.values()))
    estimates = dict(zip(model.names[:width], weights.T, strict=False))
    if not set(estimates) <= set(table.fields()) or table.columns is None:
        estimates = dict(zip(table.names, weights.T[:width], strict=True))
    for name, each in levels.items():
        estimates[name] = np.array(each, object)[weights[:, width : width + len(each)].argmax(1)]
        width += len(each)

    def filled(name: str, column: np.ndarray) -> np.ndarray:
        if name not in estimates:
            return column
        column = as_text(column) if is_text(estimates[name]) else column
        gaps = matched & (as_levels(column) == "" if is_text(column) else np.isnan(column))
        counts.append(int(gaps.sum()))
        return np.where(gaps, estimates[name][neurons], column) if gaps.any() else column

    counts: list[int] = []
    values = table.values.copy()
    for place, name in enumerate(table.names):
        values[:, place] = filled(name, values[:, place])
    categories = {name: filled(name, column) for name, column in table.categories.items()}
    extras = {name: filled(name, column) for name, column in table.extras.items()}
    log.info("Filled %d gaps from the rows' bestmatches.", sum(counts))
    return replace(table, values=values, categories=categories, extras=extras)
