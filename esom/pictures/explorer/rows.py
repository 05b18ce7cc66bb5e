"""The rows of a page: which they are, where they lie, and how much of their values fits."""

from dataclasses import replace
from typing import Any

import numpy as np

import esom
from esom.core.align import align, ids_of, same_rows
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Map
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import SettingsError
from esom.formats.comments import numbering_comments, table_comments
from esom.parallel import in_order
from esom.pictures.explorer.packing import pack
from esom.storage.arrays import as_text, is_text

PROBE = 5000  # rows that tell how well a table packs
MOST_LEVELS = 20  # of a category that joins the profile


def row_set(
    table: Table, names: Names | None, megabytes: float, notes: list[str]
) -> dict[str, Any]:
    """Every row's key and name, and as much of the values as fits."""
    titles, texts = _names(table, names)
    kept, fields, rounded = _fitted(table, megabytes * 1e6)
    if rounded:
        notes.append(f"Values are rounded to about 7 digits, to fit into {megabytes:g} MB.")
    if len(kept) < len(table):
        notes.append(
            f"All {len(table):,} rows are on the map, but values fit into {megabytes:g} MB only "
            f"for a random {len(kept):,}; the profile rests on those."
        )
    (_, *rest), numbering = fields, table.numbering
    roles = dict.fromkeys(table.extras, 0) | {table.label: 3}  # as a .lrn states them
    return {
        "keys": pack(table.keys),
        # What the comments of a download are made of, so that it names only its own rows.
        "rowsComment": "".join(numbering_comments(numbering, table.keys[:0])),
        "lrnComments": table_comments(table.without_rows(), holds_ids=False),
        "ids": next(map(pack, ids_of(table).values()), None),
        "idCount": numbering.count if numbering and numbering.named is None else None,
        "nameTitles": titles,
        "names": [pack(column) for column in texts],
        "sample": pack(kept) if len(kept) < len(table) else None,
        "rounded": rounded,
        "columns": [
            {"title": title, "type": roles.get(title, 1), "values": block}
            for title, block in zip(rest, in_order(pack, (fields[t] for t in rest)), strict=True)
        ],
    }


def _names(table: Table, names: Names | None) -> tuple[list[str], list[np.ndarray]]:
    """Titles, and text for each row."""
    if names is None:
        ids = (each for name, each in table.extras.items() if name != table.label and is_text(each))
        return ["name"], [next(ids, np.full(len(table), ""))]
    names = align(names, rows=table)
    places = join_keys(table.keys, names.keys, names.origin)
    texts = [as_text(column) for column in names.fields.values()]
    return list(names.fields), [np.where(places == ABSENT, "", each[places]) for each in texts]


def _fitted(table: Table, room: float) -> tuple[np.ndarray, dict[str, np.ndarray], bool]:
    """Exact values if they fit; else single precision; else that for a seeded sample of rows."""
    order = np.random.default_rng(0).permutation(len(table))
    probe = table.take(np.sort(order[:PROBE]))

    def capacity(fields: dict[str, np.ndarray]) -> int:
        size = sum(len(pack(column).text) for column in list(fields.values())[1:])
        return int(room * len(probe) / size) if size else len(table)

    if capacity(probe.fields()) >= len(table):
        return np.arange(len(table)), table.fields(), False
    single = {name for name, column in probe.fields().items() if _shrinks(column)}
    single -= table.extras.keys()

    def narrowed(part: Table) -> dict[str, np.ndarray]:
        return {k: v.astype(np.float32) if k in single else v for k, v in part.fields().items()}

    kept = np.sort(order[: capacity(narrowed(probe))])
    return kept, narrowed(table.take(kept)), bool(single)


def _shrinks(column: np.ndarray) -> bool:
    """Whether single precision saves room and keeps rows apart, unlike on a large offset."""
    if column.dtype != np.float64 or not len(known := column[~np.isnan(column)]):
        return False
    size = np.abs(known).max()
    if not 1e-30 < size < min(100 * np.ptp(known), 1e30):
        return False
    return len(pack(column.astype(np.float32)).text) < len(pack(column).text)


def titled_like(new: Table, table: Table) -> Table:
    """New rows whose columns the map matches by position take the data's titles."""
    if len(new.names) == len(table.names) and set(new.names).isdisjoint(table.names):
        return replace(new, columns=table.names, order=())
    return new


def baseline(table: Table) -> list[dict[str, Any]]:
    """Mean and deviation over all rows: of each number, and of being in each category's level."""
    found = []
    for title, column in list(table.fields().items())[1:]:
        if title in table.extras:
            continue
        measures: dict[str | None, np.ndarray] = {}
        if not is_text(column):
            measures[None] = column[~np.isnan(column)].astype(float)
        elif len(levels := np.unique(known := column[column != ""])) <= MOST_LEVELS:
            measures = {level: known == level for level in levels.tolist()}
        for level, values in measures.items():
            if len(values) and np.isfinite(spread := values.std()):
                found.append({"title": title, "level": level, "mean": values.mean(), "sd": spread})
    return found


def listed_rows(
    data: Table | None, bestmatches: Bestmatches | None, notes: list[str]
) -> tuple[Table, Bestmatches | None]:
    """The data's rows, or else those of the bestmatches; and these, if they are of those rows."""
    if bestmatches is None:
        return Table(np.empty(0, int), np.empty((0, 0))) if data is None else data, None
    if bestmatches.keyless:
        notes.append("The keys are somoclu's row numbers; --data, --cls or --names has your own.")
    if data is None:
        empty = np.empty((len(bestmatches), 0))
        return Table(bestmatches.keys, empty, numbering=bestmatches.numbering), bestmatches
    if same_rows(bestmatches, data):
        return data, bestmatches
    notes.append("The bestmatches are of other rows than the data, so the data is projected.")
    return data, None


def neurons_of(table: Table, ground: Map | Grid, known: Bestmatches | None = None) -> np.ndarray:
    """Where each row lies; OUTSIDE for one that has no bestmatch."""
    if not len(table) or (known is None and not (table.values.size or table.categories)):
        return np.full(len(table), OUTSIDE)
    if known is None:
        if isinstance(ground, Grid):
            raise SettingsError("heights cannot place these rows; give their .bm, or the .wts")
        known = esom.project(ground, table)
    known = align(known, ground, table)
    places = join_keys(table.keys, known.keys, known.origin)
    return np.where(places == ABSENT, OUTSIDE, known.neurons[places])
