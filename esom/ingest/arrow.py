"""Fast parsing of regular delimited text, by pyarrow."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from esom.core.frames import from_arrow_column
from esom.ingest.cells import MISSING
from esom.ingest.layout import BLANKS, Kind, Layout
from esom.ingest.source import Block

NULLS = sorted({case(word) for word in MISSING for case in (str, str.upper, str.title)})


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
    for index, kind in enumerate(layout.kinds):
        if kind != Kind.NUMBER:
            column = _exact_integers(batch[index]) if kind == Kind.CODE else batch[index]
            # Python's parser finds the gap's line, and drops the spaces after a delimiter.
            gaps = kind == Kind.WHOLE and column.null_count
            if gaps or (column.type == pa.utf8() and _spaced(column)):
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


def _spaced(text: pa.Array) -> bool:
    from pyarrow import compute

    return compute.any(compute.starts_with(text, " ")).as_py()


def _exact_integers(text: pa.Array) -> pa.Array:
    try:
        text[:10].cast(pa.int64())  # a cast takes long to fail, as it words each fault
        integers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return text
    return integers if integers.cast(pa.utf8()).equals(text) else text
