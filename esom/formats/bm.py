"""The .bm format: the row and column of each key's bestmatch."""

from typing import BinaryIO

import numpy as np

from esom.core.results import Bestmatches
from esom.formats.comments import comment, numbering_comments, read_numbering, stated
from esom.formats.header import Header, write_header
from esom.formats.writing import write_rows
from esom.ingest import AnyPath
from esom.ingest.layout import BLANKS, Kind
from esom.ingest.source import open_text
from esom.storage.blocks import BLOCK, blocks


def read_bestmatches(path: AnyPath, encoding: str | None = None) -> Bestmatches:
    with open_text(path, encoding) as text:
        header = Header.read(text, ".bm")
        shape = header.shape()
        count = header.numbers(1, 1, "the number of rows")[0]
        layout = header.layout([Kind.WHOLE] * 3, titles=("key", "row", "column"))
        rows = header.rows(layout, count, stated=1)
    keys, *position = rows.separate()
    # Only R adds a toroid flag to the size, and only R counts from 1.
    base = int(len(header.lines[0].integers()) > 2)
    places = np.column_stack(position) - base
    if (outside := np.flatnonzero(((places < 0) | (places >= shape)).any(axis=1))).size:
        row, column = places[outside[0]] + base
        raise rows.fault(
            outside[0],
            f"row {row}, column {column} is outside the map of {shape[0]} x {shape[1]} neurons, "
            f"counted from {base}",
        )
    return Bestmatches(
        rows.check_keys(keys),
        places[:, 0] * shape[1] + places[:, 1],
        shape,
        origin=rows.origin,
        keyless=layout.delimiter == BLANKS and np.array_equal(keys, np.arange(count)),
        numbering=read_numbering(header.comments, keys),
        checksum=stated(header.comments, "map", str),
    )


def write_bestmatches(bestmatches: Bestmatches, file: BinaryIO) -> None:
    if bestmatches.checksum:
        file.write(comment("map", bestmatches.checksum).encode())
    comments = numbering_comments(bestmatches.numbering, bestmatches.keys, always=True)
    file.writelines(map(str.encode, comments))
    write_header(file, ["{} {}".format(*bestmatches.shape)], [len(bestmatches)])
    delimiter = BLANKS if bestmatches.keyless else "\t"  # so that it stays known as somoclu's
    keys, neurons = bestmatches.keys, bestmatches.neurons
    for at in blocks(keys, neurons, size=8 * BLOCK):
        write_rows(file, [keys[at], *np.divmod(neurons[at], bestmatches.shape[1])], delimiter)
