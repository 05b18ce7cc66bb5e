"""The one check that values belong together: to the same map, and to the same rows."""

import logging
import re
import zlib
from dataclasses import replace
from itertools import repeat
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from esom.core.arguments import wrong_kind
from esom.core.choices import PACKED, SNAPSHOT_NAME
from esom.core.classes import Classes, classes_of
from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.numbering import ABSENT, Numbering, digests_of, find_keys, join_keys
from esom.core.regions import Regions
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.core.units import lie_near
from esom.errors import InputError
from esom.storage.arrays import as_text, each_distinct, is_text
from esom.storage.blocks import ascends, blocks, on_cluster

log = logging.getLogger(__name__)

Rows = Table | Bestmatches | Classes | Names
Value = TypeVar("Value")

AGAIN = "give the table that this file was made from, or make the file again from this one"
ON_THIS_MAP = {
    Bestmatches: "`esom project` places the rows on this one",
    Regions: "draw them again, or delete their checksum to use them here all the same",
}


def align(value: Value, map: Any = None, rows: Rows | None = None) -> Value:
    """The value, ready for use with a map and with rows; refused if it is of others.

    Bestmatches, a mask, regions, labels or a snapshot are held against `map`, for which its grid or
    anything made from it can stand in. A result for rows comes back with the keys of `rows`.
    """
    found: Any = value
    if found is None:
        return value
    if map is not None:
        _check_map(found, map)
    unstamped = isinstance(found, Bestmatches) and isinstance(map, Map) and not found.checksum
    if rows is not None:
        found = _keyed_like(found, rows)
    if isinstance(found, Bestmatches) and isinstance(map, Map) and isinstance(rows, Table):
        _check_places(found, map, rows)
    elif unstamped:
        _check_fingerprint(value, map)
    return found


def classes_for(labels: Any, rows: Rows) -> Classes:
    """Classes with the keys of these rows: from `Classes`, or from a number or word for each."""
    if isinstance(labels, Classes):
        return align(labels, rows=rows)
    keys, column = rows.keys, np.asarray(labels)
    if not column.ndim:
        raise wrong_kind("`classes`", "Classes or a label for each row", labels)
    if column.shape != keys.shape:
        raise InputError(f"expected {len(keys)} labels, one a row, not the shape {column.shape}")
    if is_text(column):
        column = np.array(["" if cell is None else str(cell) for cell in column.tolist()], object)
    empty = np.empty((len(keys), 0))
    return classes_of(Table(keys, empty, extras={"": column}, label="", numbering=rows.numbering))


def texts_of(source: Classes | Names, rows: Rows) -> np.ndarray:
    """The name, or the class's name, of each of these rows; empty where none is listed."""
    source, keys = align(source, rows=rows), rows.keys
    places = join_keys(keys, source.keys, source.origin)
    if isinstance(source, Names):
        texts = as_text(source.names)[places]
    else:
        texts = each_distinct(source.name, source.of(keys))
    return np.where(places == ABSENT, "", texts)


def same_rows(bestmatches: Bestmatches, table: Table) -> bool:
    """Other rows, projected on the map, may well have some of the same keys."""
    try:
        listed = np.isin(table.keys, align(bestmatches, rows=table).keys)
    except InputError:
        return False
    return listed.sum() == len(bestmatches) and bool(np.isnan(table.values[~listed]).all())


def ids_of(rows: Rows) -> dict[str, np.ndarray]:
    """The text that names each row, by its title, if the keys are row numbers."""
    return rows.numbering.ids_at(rows.keys) if rows.numbering and rows.numbering.ids else {}


def table_about(rows: Rows) -> Table:
    """Only the keys and ids of these rows, to add results to."""
    empty = np.empty((len(rows), 0))
    return Table(
        rows.keys, empty, extras=ids_of(rows), origin=rows.origin, numbering=rows.numbering
    )


def fingerprint(bestmatches: Bestmatches) -> tuple[str, ...]:
    """Of which rows there are, and of where they lie. A map keeps it for a .bm without comments."""
    order = slice(None) if ascends(bestmatches.keys) else np.argsort(bestmatches.keys)
    found = []
    for column in bestmatches.keys[order], bestmatches.neurons[order]:
        checksum = 0
        for at in blocks(column):
            checksum = zlib.crc32(column[at].astype("<i8").data, checksum)
        found.append(f"{checksum:08x}")
    return tuple(found)


def _check_map(value: Any, map: Any) -> None:
    if isinstance(value, Classes) and map.shape:
        value.as_mask(map.shape)
    elif value.shape and map.shape and value.shape != map.shape:
        cause = "made on {} x {} neurons, but the map has {} x {}"
        raise InputError(cause.format(*value.shape, *map.shape), value.origin)
    if isinstance(map, Grid):
        return
    name = map.origin.file if map.origin else "this one"
    if isinstance(value, Map):
        if _run_name(value) == _run_name(map) != "" and _run(value) != _run(map):
            raise InputError(f"left by another run than {name}; delete it", value.origin)
    elif value.checksum and map.checksum and value.checksum != map.checksum:
        name = name if isinstance(map, Map) else f"that of {name}"
        advice = ON_THIS_MAP.get(type(value), "give that map, or make this again on the new one")
        raise InputError(f"made on another map than {name}; {advice}", value.origin)


def _run_name(map: Map) -> str:
    """Maps under other names may be shown together on purpose."""
    return re.sub(rf"{SNAPSHOT_NAME}|\.wts{PACKED}", "", map.origin.file) if map.origin else ""


def _run(map: Map) -> Any:
    return map.training, map.ranges and np.array(map.ranges).tobytes()


def _check_fingerprint(bestmatches: Any, map: Map) -> None:
    """Projected rows differ from it too, so the file must have the map's name or its keys."""
    if not (map.fingerprint and map.origin and bestmatches.origin):
        return
    found, files = fingerprint(bestmatches), (map.origin.file, bestmatches.origin.file)
    stems = {PurePath(re.sub(PACKED, "", file)).with_suffix("") for file in files}
    if found != map.fingerprint and (len(stems) == 1 or found[0] == map.fingerprint[0]):
        cause = f"not written with {files[0]}, and it names no map; {ON_THIS_MAP[Bestmatches]}"
        raise InputError(cause, bestmatches.origin._replace(line=None))


def _check_places(bestmatches: Bestmatches, map: Map, table: Table) -> None:
    """Other tables have the keys 1 to n too, and other programs' files name no map."""
    if bestmatches.keys is table.keys or not (table.values.size or table.categories):
        return
    some = np.arange(0, len(table), len(table) // 100 | 1)
    places = find_keys(table.keys[some], bestmatches.keys)
    some, neurons = some[places != ABSENT], bestmatches.neurons[places[places != ABSENT]]
    if bestmatches.origin and not lie_near(map, table, some, neurons):
        source = f" of {table.origin.file}" if table.origin else ""
        cause = f"the rows{source} do not lie there, so it is of another map or other rows"
        raise InputError(f"{cause}; {ON_THIS_MAP[Bestmatches]}", bestmatches.origin)


def _keyed_like(result: Any, rows: Rows) -> Any:
    if isinstance(result, Bestmatches) and result.keyless:
        return _in_order(result, rows)
    is_mask = isinstance(result, Classes) and result.shape
    if result.numbering is rows.numbering or result.keys is rows.keys or is_mask:
        return result
    ours, theirs = rows.numbering or Numbering(), result.numbering or Numbering()
    keys = None if ours.keyed and theirs.keyed else _keys_by_id(theirs, rows)
    if keys is None and {ours.index, theirs.index} == {0, 1}:
        keys = rows.keys + (1 if theirs.index else -1)
    if keys is not None:
        places = find_keys(keys, result.keys)
        if not (found := places != ABSENT).any():
            raise InputError("none of its keys belongs to one of the rows", result.origin)
        return replace(result.take(places[found]), keys=rows.keys[found], numbering=rows.numbering)
    if cause := _mismatch(rows, _with_digests(rows, ours, theirs), result, theirs):
        source = f" of {rows.origin.file}" if rows.origin else ""
        raise InputError(f"cannot be joined to the rows{source}: {cause}", result.origin)
    return replace(result, numbering=rows.numbering)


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
    """The key that each row's id has in the other numbering; None if they share no id."""
    if not theirs.ids:
        return None
    own = ids_of(rows)
    columns = own | (rows.fields() if isinstance(rows, Table) else {})
    pairs = [(ids, columns[title]) for title, ids in theirs.ids.items() if title in columns]
    # A title may have been changed, but then only the first ids of each are taken to be the same.
    pairs += [(ids, columns[title]) for ids in [*theirs.ids.values()][:1] for title in [*own][:1]]
    for ids, column in pairs:
        named = np.arange(1, len(ids) + 1) if theirs.named is None else theirs.named
        if np.array_equal(ids, column := as_text(column)):
            return named
        known = {id.strip(): place for place, id in enumerate(ids.tolist())}
        cells = map(str.strip, column.tolist())
        places = np.fromiter(map(known.get, cells, repeat(ABSENT)), np.int64, len(column))
        if (repeated := np.flatnonzero(np.bincount(places[places != ABSENT]) > 1)).size:
            raise InputError(f"id {ids[repeated[0]]!r} is repeated, so it is no key", rows.origin)
        if (places != ABSENT).any():
            return np.where(places == ABSENT, np.iinfo(np.int64).min, named[places])
    return None


def _with_digests(rows: Rows, ours: Numbering, theirs: Numbering) -> Numbering:
    """Of the other's columns too, as the table may have gained, lost or moved some."""
    if not isinstance(rows, Table) or on_cluster(rows.keys) or ours.count != len(rows):
        return ours
    fields = rows.fields() if ascends(rows.keys) else {}
    titles = [title for title in theirs.digests if title in fields and title not in ours.digests]
    more = digests_of({title: fields[title] for title in titles if not is_text(fields[title])})
    return replace(ours, digests=ours.digests | more)


def _mismatch(rows: Rows, ours: Numbering, result: Rows, theirs: Numbering) -> str | None:
    """Why equal keys might not be the same rows."""
    if not (ours.by_position or theirs.by_position):
        return None
    both = ours.by_position and theirs.by_position
    verdict = ours.compare(theirs) if ours.count == theirs.count else "unknown"
    if both and ours.count != theirs.count:
        return f"they are {ours.count:,} and not {theirs.count:,}, and have no keys; {AGAIN}"
    if verdict == "reordered":
        return f"they are in another order now, and have no keys; {AGAIN}"
    if verdict == "same":
        return None
    if shared := [title for title in theirs.ids if title in ours.ids]:
        return f"they have other ids in column {shared[0]!r}"
    if verdict == "other" and (both or ours.digests.keys() & theirs.digests.keys()):
        return f"they hold other numbers, and have no keys; {AGAIN}"
    if both:
        return None
    counted, other, keys = (
        (ours, theirs, result.keys) if ours.by_position else (theirs, ours, rows.keys)
    )
    if other.index == 0:
        return "a first column of row numbers may count from 0 or from 1; say --key 1 if from 1"
    if (strays := keys[(keys < 1) | (keys > counted.count)]).size:
        cause = f"a table without keys is numbered from 1 to {counted.count:,}"
        return f"{cause}, so key {strays[0]} is of another; {AGAIN}"
    if counted.ids and result.origin:
        return (
            f"one goes by the ids in column {next(iter(counted.ids))!r} and the other by row "
            "numbers; if the rows are still in their first order, give them those as keys: "
            "esom convert DATA -o KEYED.csv"
        )
    if other.count and ours.by_position and other.count != ours.count:
        return f"they are {ours.count:,} and not {other.count:,}, and have no keys; {AGAIN}"
    return None
