"""Which rows a page has, and where they lie on the map and on its snapshots."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import esom
from esom.core.align import align, same_rows
from esom.core.classes import Classes
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Map
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import InputError, SettingsError


def listed_rows(
    data: Table | None, bestmatches: Bestmatches | None, about: list[Any], notes: list[str]
) -> tuple[Table, Bestmatches | None]:
    """The data's rows, or else those of the bestmatches; and these, if they are of those rows.

    `about` holds the rows' classes and names.
    """
    if bestmatches is None:
        if data is None and any(each is not None for each in about):
            raise SettingsError("rows are shown at their bestmatches; give --data or --bm")
        return Table(np.empty(0, int), np.empty((0, 0))) if data is None else data, None
    if not len(bestmatches):
        raise InputError("there are no bestmatches", bestmatches.origin)
    keyed = [each for each in (data, *about) if isinstance(each, Table | Classes | Names)]
    if keyed and bestmatches.keyless:
        bestmatches = align(bestmatches, rows=keyed[0])
    elif bestmatches.keyless:
        notes.append("The keys are somoclu's row numbers; --data, --cls or --names has your own.")
    if data is None:
        empty = np.empty((len(bestmatches), 0))
        return Table(bestmatches.keys, empty, numbering=bestmatches.numbering), bestmatches
    if same_rows(bestmatches, data):
        return data, bestmatches
    notes.append("The bestmatches are of other rows than the data, so the data is projected.")
    return data, None


@dataclass(frozen=True)
class Placer:
    grid: Grid
    rows: Table
    new: Table | None

    def neurons(self, som: Map | None, known: Bestmatches | None) -> np.ndarray:
        """Of the rows, then of the new rows; OUTSIDE for one that has no bestmatch."""
        parts = [self._of(self.rows, som, known)]
        return np.concatenate(parts + ([self._of(self.new, som, None)] if self.new else []))

    def _of(self, table: Table, som: Map | None, known: Bestmatches | None) -> np.ndarray:
        if not len(table) or (known is None and not (table.values.size or table.categories)):
            return np.full(len(table), OUTSIDE)
        if known is None:
            if som is None:
                raise SettingsError("heights cannot place these rows; give their .bm, or the .wts")
            known = esom.project(som, table)
        known = align(known, som or self.grid, table)
        places = join_keys(table.keys, known.keys, known.origin)
        return np.where(places == ABSENT, OUTSIDE, known.neurons[places])
