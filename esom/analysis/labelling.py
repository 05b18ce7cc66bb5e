"""From rows' labels to their neurons, and from there to new rows."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis.projection import project
from esom.core.align import align, classes_for, table_about, texts_of
from esom.core.classes import Classes
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.results import Names, NeuronLabels
from esom.core.table import Table
from esom.errors import InputError
from esom.storage.arrays import as_levels

log = logging.getLogger(__name__)


def label(
    map: Map, data: Any, labels: Any = None, *, add_to: NeuronLabels | None = None
) -> NeuronLabels:
    """Count each row's label on its bestmatch, afresh or on top of earlier labels.

    The labels are `Names`, `Classes` or one for each row; by default the data's label column.
    """
    table = as_table(data)
    if labels is None and table.label is None:
        raise InputError("no labels; give --label, --names or --cls", table.origin)
    if isinstance(labels, Classes):
        labels = classes_for(labels, table)
    elif isinstance(labels, Names):
        labels = align(labels, rows=table)
    else:
        column = np.asarray(table.extras[table.label or ""] if labels is None else labels)
        if column.shape != table.keys.shape:
            raise InputError(f"expected {len(table)} labels, one a row, not {column.shape}")
        labels = Names(table.keys, {"name": as_levels(column)}, table.origin, table.numbering)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    if add_to is not None:
        align(add_to, map)
        counts.update({neuron: each.copy() for neuron, each in add_to.counts.items()})
    bestmatches = project(map, table)
    texts = texts_of(labels, bestmatches)
    if not (known := texts != "").any():
        raise InputError("no row has a label", labels.origin)
    if not known.all():
        log.info("%d rows have no label.", np.sum(~known))
    for neuron, text in zip(bestmatches.neurons[known].tolist(), texts[known], strict=True):
        counts[neuron][str(text)] += 1
    return NeuronLabels(dict(counts), map.grid.shape, map.checksum)


def apply_labels(map: Map, data: Any, labels: NeuronLabels) -> Table:
    """Each row's `label`, the commonest on its bestmatch; its `share` there; and all `labels`."""
    align(labels, map)
    bestmatches = project(map, data)
    neurons, which = np.unique(bestmatches.neurons, return_inverse=True)
    found = [labels.ranked(neuron) for neuron in neurons.tolist()]
    fields = {
        "label": np.array([each[0][0] if each else "" for each in found], object),
        "share": np.array([e[0][1] / sum(dict(e).values()) if e else np.nan for e in found]),
        "labels": np.array(["; ".join(dict(each)) for each in found], object),
    }
    extras = {name: column[which] for name, column in fields.items()}
    if unlabelled := np.isnan(extras["share"]).sum():
        log.info("%d rows lie on neurons without labels; `esom mask` fills those in.", unlabelled)
    table = table_about(bestmatches)
    return replace(table, extras=table.extras | extras, label="label")
