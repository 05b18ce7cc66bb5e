"""Giving results the keys of the rows that they are joined to, where the two may differ."""

import logging
import zlib
from dataclasses import replace
from itertools import count, repeat
from pathlib import PurePath
from typing import TypeVar, cast

import numpy as np

from esom.core.classes import Classes
from esom.core.map import Map
from esom.core.numbering import ABSENT, Numbering, find_keys
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import InputError
from esom.storage.arrays import as_text
from esom.storage.blocks import ascends, blocks

log = logging.getLogger(__name__)

Rows = Table | Bestmatches | Classes | Names
Keyed = TypeVar("Keyed", bound=Rows)

ADVICE = "give the table that this file was made from, or make the file again from this one"


def keyed_like(result: Keyed, rows: Rows) -> Keyed:
    """The result, ready to join to the rows by key; refused if its row numbers are not theirs."""
    if isinstance(result, Bestmatches) and result.keyless:
        return cast(Keyed, _in_order(result, rows))
    is_mask = isinstance(result, Classes) and result.shape
    if result.numbering is rows.numbering or result.keys is rows.keys or is_mask:
        return result
    ours, theirs = rows.numbering or Numbering(), result.numbering or Numbering()
    keys = _keys_by_id(theirs, rows)
    if keys is None and {ours.index, theirs.index} == {0, 1}:
        keys = rows.keys + (1 if theirs.index else -1)
    if keys is not None:
        places = find_keys(keys, result.keys)
        found = places != ABSENT
        if not found.any():
            raise InputError("none of its keys belongs to one of the rows", result.origin)
        taken = cast(Keyed, result.take(places[found]))
        return replace(taken, keys=rows.keys[found], numbering=rows.numbering)
    if cause := _mismatch(rows, ours, result, theirs):
        source = f" of {rows.origin.file}" if rows.origin else ""
        raise InputError(f"cannot be joined to the rows{source}: {cause}", result.origin)
    if (ours.ids or theirs.ids or (ours.count and theirs.count)) and not ours.same_order(theirs):
        log.info("With no keys or ids in common, the rows are taken to be in their first order.")
    return replace(result, numbering=rows.numbering)


def same_rows(bestmatches: Bestmatches, table: Table) -> bool:
    """Other rows, projected on the map, may well have some of the same keys."""
    try:
        listed = np.isin(table.keys, keyed_like(bestmatches, table).keys)
    except InputError:
        return False
    return listed.sum() == len(bestmatches) and bool(np.isnan(table.values[~listed]).all())


def ids_of(rows: Rows) -> dict[str, np.ndarray]:
    """The text that names each row, by its title, if the keys are row numbers."""
    known = rows.numbering.ids if rows.numbering else {}
    return {title: ids[rows.keys - 1] for title, ids in known.items()}


def table_about(rows: Rows) -> Table:
    """Only the keys and ids of these rows, to add results to."""
    empty = np.empty((len(rows), 0))
    return Table(
        rows.keys, empty, extras=ids_of(rows), origin=rows.origin, numbering=rows.numbering
    )


def _in_order(bestmatches: Bestmatches, rows: Rows) -> Bestmatches:
    if rows.keys is bestmatches.keys:
        return bestmatches
    if len(rows) != len(bestmatches):
        raise InputError(
            f"somoclu's {len(bestmatches)} row numbers cannot be matched to {len(rows)} keys; "
            "`esom project` writes bestmatches with the data's keys",
            bestmatches.origin,
        )
    log.info("The bestmatches have somoclu's row numbers, and take the keys in their order.")
    return replace(bestmatches, keys=rows.keys, numbering=rows.numbering, keyless=False)


def _keys_by_id(theirs: Numbering, rows: Rows) -> np.ndarray | None:
    """The key that each row's id has in the other numbering, or 0; None if they share no id."""
    if not theirs.ids:
        return None
    own = ids_of(rows)
    columns = own | (rows.fields() if isinstance(rows, Table) else {})
    pairs = [(ids, columns[title]) for title, ids in theirs.ids.items() if title in columns]
    # A title may have been changed, but then only the first ids of each are taken to be the same.
    pairs += [(ids, columns[title]) for ids in [*theirs.ids.values()][:1] for title in [*own][:1]]
    for ids, column in pairs:
        if np.array_equal(ids, column := as_text(column)):
            return np.arange(1, len(ids) + 1)
        numbers = dict(zip(map(str.strip, ids.tolist()), count(1)))
        cells = map(str.strip, column.tolist())
        keys = np.fromiter(map(numbers.get, cells, repeat(0)), np.int64, len(column))
        if (repeated := np.flatnonzero(np.bincount(keys)[1:] > 1)).size:
            raise InputError(f"id {ids[repeated[0]]!r} is repeated, so it is no key", rows.origin)
        if keys.any():
            return keys
    return None


def _mismatch(rows: Rows, ours: Numbering, result: Rows, theirs: Numbering) -> str | None:
    """Why equal keys would not be the same rows."""
    same_order = ours.same_order(theirs)
    if ours.count and theirs.count and ours.count != theirs.count:
        return f"they are {ours.count:,} and not {theirs.count:,}, and have no keys; {ADVICE}"
    if same_order is False:
        return f"they are in another order now, and have no keys; {ADVICE}"
    if not same_order and (shared := [title for title in theirs.ids if title in ours.ids]):
        return f"they have other ids in column {shared[0]!r}"
    for counted, other, keys in (ours, theirs, result.keys), (theirs, ours, rows.keys):
        if not counted.count or other.count:
            continue
        if other.index == 0:
            return "a first column of row numbers may count from 0 or from 1; say --key 1 if from 1"
        if (strays := keys[(keys < 1) | (keys > counted.count)]).size:
            return (
                f"a table without keys is numbered from 1 to {counted.count:,}, "
                f"so key {strays[0]} is of another; {ADVICE}"
            )
    return None


def fingerprint(bestmatches: Bestmatches) -> tuple[str, str]:
    """Of which rows there are, and of where they lie; in whichever order they are listed."""
    keys, neurons = bestmatches.keys, bestmatches.neurons
    order = slice(None) if ascends(keys) else np.argsort(keys, kind="stable")
    return _checksum(keys[order]), _checksum(neurons[order])


def _checksum(column: np.ndarray) -> str:
    checksum = 0
    for at in blocks(column):
        checksum = zlib.crc32(column[at].astype("<i8").data, checksum)
    return f"{checksum:08x}"


def stamped(model: Map, bestmatches: Bestmatches) -> Map:
    """The map, knowing these as the bestmatches of its training data."""
    return replace(model, fingerprint=fingerprint(bestmatches))


def check_run(model: Map, bestmatches: Bestmatches) -> None:
    """Refuse the bestmatches of another run, and remark on those that may be.

    Projected rows differ from the fingerprint too, so a refusal takes two signs: the file has the
    map's name, and the keys of its training data.
    """
    bestmatches.check(model.grid.shape)
    if not (model.fingerprint and model.origin and bestmatches.origin):
        return
    keys, neurons = fingerprint(bestmatches)
    if (keys, neurons) == model.fingerprint:
        return
    ours, theirs = model.origin.file, bestmatches.origin.file
    stems = {PurePath(file.removesuffix(".gz")).with_suffix("") for file in (ours, theirs)}
    signs = (len(stems) == 1) + (keys == model.fingerprint[0])
    if signs == 2:
        raise InputError(
            f"from another run than {ours}; `esom project` writes that map's bestmatches "
            "(give those of new data a name of their own)",
            bestmatches.origin._replace(line=None),
        )
    if signs:
        note = "%s was not written with %s: it holds projected rows, or is from another run."
        log.warning(note, theirs, ours)
