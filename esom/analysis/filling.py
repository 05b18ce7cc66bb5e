"""Estimating each gap in a table from its row's bestmatch."""

import logging
from dataclasses import replace

import numpy as np

from esom.core.align import align
from esom.core.map import Map
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches
from esom.core.table import Table
from esom.core.units import scalers_between
from esom.storage.arrays import as_levels, as_text, is_text

log = logging.getLogger(__name__)


def fill_gaps(table: Table, model: Map, bestmatches: Bestmatches | None) -> Table:
    model.prepare(table)  # refuses data without the map's columns
    if bestmatches is None:
        from esom.analysis.projection import project

        bestmatches = project(model, table)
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
    categories, extras = (
        {name: filled(name, column) for name, column in part.items()}
        for part in (table.categories, table.extras)
    )
    log.info("Filled %d gaps from the rows' bestmatches.", sum(counts))
    return replace(table, values=values, categories=categories, extras=extras)
