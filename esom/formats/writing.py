"""Rows as delimited text, formatted by pyarrow on several cores.

Arrays cross over as buffers, because `pyarrow.array` imports pandas where it is installed, which
takes longer than most jobs.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from esom.core.table import Table
from esom.ingest.delimited import each_formula, guard
from esom.ingest.layout import in_quotes
from esom.parallel import in_order
from esom.storage.arrays import as_text, each_distinct, is_text
from esom.storage.blocks import in_memory, release

CELLS_AT_ONCE = 1 << 18
FEW_CELLS = 1 << 15  # whole numbers that Python writes in far less time than pyarrow takes to load


def needs_quotes(cells: Sequence[str]) -> bool:
    text = "\0".join(["", *cells])
    return any(mark in text for mark in (*'",;\t\r\n', "\0 "))


def to_arrow(column: np.ndarray) -> Any:
    """Numbers with null for NaN, or text with null for nothing."""
    import pyarrow as pa

    if column.dtype.kind in "fiu":
        known = column == column
        kind, buffers = pa.from_numpy_dtype(column.dtype), [np.ascontiguousarray(column)]
    else:
        cells = [b"", *map(str.encode, map(str, column.tolist()))]
        ends = np.fromiter(map(len, cells), np.int64, len(cells)).cumsum()
        known = np.diff(ends) > 0
        kind, buffers = pa.large_utf8(), [ends, np.frombuffer(b"".join(cells), np.uint8)]
    valid = None if known.all() else pa.py_buffer(np.packbits(known, bitorder="little"))
    return pa.Array.from_buffers(kind, len(column), [valid, *map(pa.py_buffer, buffers)])


def write_rows(
    file: BinaryIO, columns: Sequence[np.ndarray], delimiter: str = "\t", missing: str = "NaN"
) -> None:
    """Each number gets the fewest digits that read back the same in its own precision."""
    if len(columns) * len(columns[0]) < FEW_CELLS and all(
        column.dtype.kind in "iu" for column in columns
    ):
        rows = zip(*(map(str, column.tolist()) for column in columns), strict=True)
        file.write("".join(f"{delimiter.join(row)}\n" for row in rows).encode())
        return

    import pyarrow as pa
    from pyarrow import csv

    step = max(CELLS_AT_ONCE // len(columns), 256)
    names = [""] * len(columns)
    texts = (column.tolist() for column in columns if is_text(column))
    # pyarrow quotes all text or none, and none is kinder to cut and awk.
    quoting = "needed" if any(map(needs_quotes, texts)) else "none"
    options = csv.WriteOptions(
        include_header=False, batch_size=step, delimiter=delimiter, quoting_style=quoting
    )
    mapped = [column for column in columns if not in_memory(column)]

    def formatted(start: int) -> pa.Buffer | bytes:
        arrays = [to_arrow(column[start : start + step]) for column in columns]
        gaps = missing and any(array.null_count for array in arrays)
        if gaps:  # drop the validity bitmap, and the NaN under it show
            arrays = [pa.Array.from_buffers(a.type, len(a), [None, a.buffers()[1]]) for a in arrays]
        sink = pa.BufferOutputStream()
        csv.write_csv(pa.RecordBatch.from_arrays(arrays, names), sink, options)
        text = sink.getvalue()
        for column in mapped:
            release(column[start : start + step])
        return text.to_pybytes().replace(b"nan", missing.encode()) if gaps else text

    for text in in_order(formatted, range(0, len(columns[0]), step)):
        file.write(text)


def _padded(number: str, least: int) -> str:
    whole, _, part = number.partition(".")
    return f"{whole}.{part:0<{least}}" if number and "e" not in number else number


def write_delimited(table: Table, file: BinaryIO, delimiter: str) -> None:
    fields = table.fields()
    for name, least in table.decimals.items():
        if name in table.extras and in_memory(column := fields[name]) and not is_text(column):
            fields[name] = each_distinct(partial(_padded, least=least), as_text(column))
    titles = [in_quotes(title) if needs_quotes([title]) else title for title in map(guard, fields)]
    file.write(f"{delimiter.join(titles)}\n".encode())
    columns = [
        np.array([*map(str, c.tolist())], object) if is_text(c) else c for c in fields.values()
    ]
    write_rows(file, [each_formula(guard, column) for column in columns], delimiter, missing="")
