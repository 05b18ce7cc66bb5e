"""Fast parsing and formatting of delimited text, by pyarrow.

Arrays cross over as buffers, because `pyarrow.array` and `to_numpy` import pandas where it is
installed, which takes longer than most jobs.
"""

import re
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from esom.core.blocks import in_memory, release
from esom.core.columns import is_text
from esom.core.frames import from_arrow_column
from esom.formats.cells import MISSING
from esom.formats.layout import BLANKS, Kind, Layout
from esom.formats.parallel import in_order
from esom.formats.source import Block

NULLS = sorted({case(word) for word in MISSING for case in (str, str.upper, str.title)})
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')
CELLS_AT_ONCE = 1 << 18


def parse_regular(
    block: Block, layout: Layout
) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray] | None:
    """The numbers, the other columns and their lines; None unless each line is a faultless row."""
    data, delimiter, width = block.data, layout.delimiter.encode(), len(layout.kinds)
    if layout.delimiter == BLANKS:
        data = b"\n".join([b" ".join(line.split()) for line in data.splitlines()])
    if data.count(delimiter, 0, data.find(b"\n")) == width and b'"' not in data:
        data = data.replace(delimiter + b"\n", b"\n")  # some programs end each row with one
    if layout.quoted and b'"' in data and data.count(b'"', data.rfind(b"\n", 0, -1) + 1) % 2:
        return None  # pyarrow lets the last line end within quotes
    if Kind.WHOLE in layout.kinds and (b"x" in data or b"X" in data) and b"0x" in data.lower():
        return None  # pyarrow reads integers in hexadecimal too
    # Looking for every word for a gap slows the parser by a tenth.
    batch = _parse(data, layout, [""]) or _parse(data, layout, [*NULLS, *layout.spelling.missing])
    lines = np.arange(block.length)
    if batch is not None and len(batch) < len(lines):
        lines = np.flatnonzero(list(map(len, data.split(b"\n"))))
    if batch is None or len(batch) != len(lines):
        return None
    numeric = [index for index, kind in enumerate(layout.kinds) if kind == Kind.NUMBER]
    numbers: np.ndarray = np.empty((len(batch), 0), layout.dtype)
    if numeric:
        numbers = np.asarray(batch.select(numeric).to_tensor(null_to_nan=True))
    may_be_empty = all(batch[index].null_count for index in numeric)
    if np.isinf(numbers).any() or (may_be_empty and delimiter * (width - 1) + b"\n" in data):
        return None
    others = {}
    spaced = b" " in data and (delimiter + b" " in data or b"\n " in data or data.startswith(b" "))
    for index, kind in enumerate(layout.kinds):
        if kind != Kind.NUMBER:
            column = _exact_integers(batch[index]) if kind == Kind.CODE else batch[index]
            # Python's parser finds the gap's line, and drops the spaces after a delimiter.
            gaps = kind == Kind.WHOLE and column.null_count
            if gaps or (column.type == pa.utf8() and spaced):
                return None
            others[index] = from_arrow_column(column).copy()
            if kind == Kind.LOOSE and np.isinf(others[index]).any():
                return None
    return numbers, others, block.line + lines


def _parse(data: bytes, layout: Layout, nulls: list[str]) -> pa.RecordBatch | None:
    types = {
        Kind.NUMBER: pa.from_numpy_dtype(layout.dtype),
        Kind.WHOLE: pa.int64(),
        Kind.LOOSE: pa.float64(),
    }
    schema = {str(index): types.get(kind, pa.utf8()) for index, kind in enumerate(layout.kinds)}
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(schema), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=layout.delimiter, quote_char=b'"' in data and layout.quoted and '"'
            ),
            csv.ConvertOptions(
                column_types=schema,
                null_values=nulls,
                decimal_point=layout.spelling.decimal or ".",
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return next(iter(table.combine_chunks().to_batches()), None)


def _exact_integers(text: pa.Array) -> pa.Array:
    try:
        integers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return text
    return integers if integers.cast(pa.utf8()).equals(text) else text


def to_arrow(column: np.ndarray) -> pa.Array:
    """Numbers with null for NaN, or text with null for nothing."""
    if column.dtype.kind in "fiu":
        known = column == column
        kind, buffers = pa.from_numpy_dtype(column.dtype), [np.ascontiguousarray(column)]
    else:
        cells = [str(cell).encode() for cell in column.tolist()]
        ends = np.cumsum([0, *map(len, cells)], dtype=np.int64)
        known = np.diff(ends) > 0
        kind, buffers = pa.large_utf8(), [ends, np.frombuffer(b"".join(cells), np.uint8)]
    valid = None if known.all() else pa.py_buffer(np.packbits(known, bitorder="little"))
    return pa.Array.from_buffers(kind, len(column), [valid, *map(pa.py_buffer, buffers)])


def write_rows(
    file: BinaryIO, columns: Sequence[np.ndarray], delimiter: str = "\t", missing: str = "NaN"
) -> None:
    """Each number gets the fewest digits that read back the same in its own precision."""
    step = max(CELLS_AT_ONCE // len(columns), 256)
    names = [""] * len(columns)
    texts = (cell for column in columns if is_text(column) for cell in column)
    # pyarrow quotes all text or none, and none is kinder to cut and awk.
    quoting = "needed" if any(map(NEEDS_QUOTES.search, texts)) else "none"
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
