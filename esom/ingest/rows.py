"""The rows of every text format, parsed a block at a time.

Large, regular blocks go through pyarrow. Small ones, and any that pyarrow turns down, go through
Python, which takes irregular spelling and knows the line of each fault.
"""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from esom.core.columns import Columns
from esom.errors import InputError, Origin
from esom.ingest.layout import (
    COMMENT,
    CellError,
    Kind,
    Layout,
    as_float32,
    convert,
    in_quotes,
    split,
    trimmed,
)
from esom.ingest.source import Block, Text
from esom.parallel import in_order
from esom.storage.arrays import as_text, each_distinct, is_text
from esom.storage.limits import check_memory, check_size, largest_in_memory
from esom.storage.piles import NEVER, piled, side_by_side, spill_limit

SMALL = 1 << 19  # bytes that Python parses in less time than importing pyarrow takes


def read_rows(
    text: Text,
    layout: Layout,
    origin: Origin,
    most: int | None = None,
    change: Callable[[Block], Block] = lambda block: block,
) -> Columns:
    """All the remaining rows, or enough to show that there are more than `most`."""
    worded: list[tuple[int, int, np.ndarray]] = []

    def chunks() -> Iterator[Columns]:
        count, blocks = 0, map(change, text.blocks(layout.quoted, len(layout.kinds)))
        for chunk in in_order(partial(_parse, layout=layout, file=text.name), blocks):
            yield chunk
            worded.extend((place, count, cells) for place, cells in chunk.spelled.items())
            count += len(chunk)
            if most is not None and count > most:
                break

    none = np.empty(0, np.int64)
    numbers: np.ndarray = np.empty((0, layout.kinds.count(Kind.NUMBER)), layout.dtype)
    others = {place: none for place, kind in enumerate(layout.kinds) if kind != Kind.NUMBER}
    empty = Columns(layout.titles, numbers, others, none, origin)
    rows = joined(chunks(), empty, layout.stream, most or 0)
    return _with_words(rows, worded, layout.spelling.decimal or ".") if worded else rows


def _with_words(rows: Columns, worded: list[tuple[int, int, np.ndarray]], mark: str) -> Columns:
    """Make text of the columns of numbers in which these cells stand, from these rows on."""
    columns, others = rows.separate(), dict(rows.others)
    for place, first, cells in worded:
        if place not in others:
            others[place] = each_distinct(lambda c: c.replace(".", mark), as_text(columns[place]))
        others[place][first : first + len(cells)] = cells
    kept = [column for place, column in enumerate(columns) if place not in others]
    numbers = side_by_side(kept, len(rows), np.float64, spill_limit(rows.numbers))
    return replace(rows, numbers=numbers, others=others)


def _parse(block: Block, layout: Layout, file: str) -> Columns:
    if block.data.isspace():
        block = block._replace(data=b"")
    if len(block.data) > SMALL:
        from esom.ingest.arrow import parse_regular

        if parsed := parse_regular(block, layout):
            return Columns(layout.titles, *parsed, Origin(file, block.line))
    return _parse_any(block, layout, file)


def _parse_any(block: Block, layout: Layout, file: str) -> Columns:
    rows, lines = [], []
    width = len(layout.kinds)
    source = io.StringIO(block.data.decode()).readlines()
    if layout.comments and b"#" in block.data:
        source = ["\n" if COMMENT.match(line) else line for line in source]
    quotes = b'"' in block.data
    for index, cells in split(source, layout.delimiter, layout.quoted):
        if quotes and (breaks := "".join(cells).count("\n")):
            _check_closed(
                cells, "".join(source[index : index + breaks + 1]), Origin(file, block.line + index)
            )
        if not any(map(str.strip, cells)):
            continue
        if len(cells) != width:
            if COMMENT.match(cells[0]):
                continue
            cells = _mend(cells, layout, Origin(file, block.line + index))
        rows.append(cells)
        lines.append(block.line + index)
    numbers: np.ndarray = np.empty((len(rows), layout.kinds.count(Kind.NUMBER)), layout.dtype)
    others: dict[int, np.ndarray] = {}
    spelled = {}
    for index, column in enumerate(zip(*rows, strict=True)):
        try:
            values = convert(column, layout.kinds[index], layout.spelling)
        except CellError as error:
            if index in layout.lenient:
                spelled[index], numbers[:, index - len(others)] = np.array(column, object), np.nan
                continue
            title = repr(layout.titles[index]) if layout.titles else index + 1
            cause = f"column {title}: {error.cause}{layout.advice}"
            raise InputError(cause, Origin(file, lines[error.row])) from None
        if layout.kinds[index] == Kind.NUMBER:
            single = layout.dtype == np.float32
            numbers[:, index - len(others)] = as_float32(values, column) if single else values
        else:
            others[index] = values
    at = np.array(lines, np.int64)
    return Columns(layout.titles, numbers, others, at, Origin(file, block.line), spelled=spelled)


def _check_closed(cells: list[str], record: str, origin: Origin) -> None:
    """A quote that is left open would swallow the rows after it."""
    if any("\n" in cell and in_quotes(cell) not in record for cell in cells):
        raise InputError("a quote opens a field, and none closes it", origin)


def _mend(cells: list[str], layout: Layout, origin: Origin) -> list[str]:
    """Take a row with delimiters at its end, or with spaces for some tabs. No value may shift."""
    width = len(layout.kinds)
    cells = trimmed(cells + [""] * (width * layout.padded), width)
    if layout.delimiter == "\t" and Kind.TEXT not in layout.kinds and all(map(str.strip, cells)):
        words = " ".join(cells).split()
        cells = words if len(words) == width else cells
    if len(cells) != width:
        raise InputError(f"expected {width} fields, found {len(cells)}", origin)
    return cells


def joined(chunks: Iterable[Columns], empty: Columns, stream: bool, rows: int = 0) -> Columns:
    """The chunks' rows in `empty`. With `stream`, their numbers go to disk if they are many."""

    def arrays() -> Iterator[dict[Any, np.ndarray]]:
        count = text_size = 0
        for chunk in filter(len, chunks):
            count += len(chunk)
            check_size(count, chunk.width, chunk.origin, 0 if stream else chunk.numbers.itemsize)
            for cells in (set(c.tolist()) for c in chunk.others.values() if is_text(c)):
                text_size += 8 * len(chunk) + sys.getsizeof("") * len(cells) + sum(map(len, cells))
            check_memory(text_size, "the text so far", chunk.origin)
            lines = {} if chunk.lines is None else {"lines": chunk.lines}
            yield {"numbers": chunk.numbers, **lines, **chunk.others}

    found = piled(arrays(), largest_in_memory() if stream else NEVER, rows)
    if not found:
        return empty
    return replace(
        empty, numbers=found.pop("numbers"), lines=found.pop("lines", None), others=found
    )
