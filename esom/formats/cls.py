"""The .cls format: the class of each key or, in a mask, of each neuron."""

import logging
import re
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from esom.core.classes import NO_CLASS, Classes, ClassStyle, classes_of, usual_colour
from esom.core.table import Table
from esom.errors import InputError
from esom.formats.comments import numbering_comments, read_numbering
from esom.formats.header import Header, Line, as_word, format_of, from_word, write_header
from esom.formats.partitions import TABLE_SUFFIXES
from esom.formats.tables import read_table
from esom.formats.writing import write_rows
from esom.ingest import AnyPath
from esom.ingest.cells import Spelling
from esom.ingest.layout import BLANKS, Kind
from esom.ingest.source import open_text
from esom.storage.arrays import all_distinct
from esom.storage.blocks import blocks

log = logging.getLogger(__name__)

UNASSIGNED = ClassStyle("NO_CLASS", (255, 255, 255))
MOST_UNUSED = 10_000  # class lines that fill gaps; beyond, the numbers are codes and not a series
# Other programs allow no comments and only %n on line 1, so a mask's map ends class 0's name.
MAP = re.compile(r"(.*?) ?\(map[ :](\d{1,9})x(\d{1,9})(?::([0-9a-f]{8}))?\)")


def read_classes(path: AnyPath, encoding: str | None = None) -> Classes:
    """From a .cls, or from the label column of a table."""
    if format_of(path) in TABLE_SUFFIXES:
        return _from_table(read_table(path, encoding=encoding, train=False))
    return _read(path, encoding, mask=format_of(path) == ".cmx")


def read_mask(path: AnyPath, encoding: str | None = None) -> Classes:
    """Like `read_classes`, but another program's mask may leave out the neurons of no class."""
    return _read(path, encoding, mask=True)


def _from_table(table: Table) -> Classes:
    """Beside a lone column of ids, the classes need no telling title."""
    if table.label is None and len(table.order) == 2:
        repeating = {name: each for name, each in table.fields().items() if not all_distinct(each)}
        if len(repeating) == 1:
            table = replace(table, extras=table.extras | repeating, label=next(iter(repeating)))
    return classes_of(table)


def _read(path: AnyPath, encoding: str | None, mask: bool) -> Classes:
    with open_text(path, encoding) as text:
        header = Header.read(text, ".cls")
        count = header.numbers(0, 1, "the number of rows")[0] if header.lines else None
        layout = header.layout([Kind.WHOLE, Kind.NUMBER], titles=("key", "class"))
        styles = dict(filter(None, (_style(line, layout.delimiter) for line in header.lines[1:])))
        # A line that only fills the series of classes says nothing.
        styles = {n: style for n, style in styles.items() if style != (str(n), usual_colour(n))}
        shape = checksum = None
        if NO_CLASS in styles and (match := MAP.fullmatch(styles[NO_CLASS].name)):
            shape, checksum = (int(match[2]), int(match[3])), match[4]
            styles[NO_CLASS] = styles[NO_CLASS]._replace(name=match[1])
            if styles[NO_CLASS] == UNASSIGNED:
                del styles[NO_CLASS]
        rows = header.rows(layout, count, exact=not mask or shape is not None)
    keys, numbers = rows.separate()
    rows.check_keys(keys)
    if blank := np.isnan(numbers).sum():
        log.info("%s: %d rows have no class, and get class %d.", text.name, blank, NO_CLASS)
    numbers = np.nan_to_num(numbers, nan=NO_CLASS)
    if (odd := np.flatnonzero((numbers % 1 != 0) | (np.abs(numbers) > 2**53))).size:
        raise rows.fault(odd[0], f"class {numbers[odd[0]]:g} is not a whole number")
    numbers = numbers.astype(np.int64)
    if count is not None and len(keys) < count:
        # A list that is cut short starts with every neuron or names class 0; a sparse one does not.
        unbroken = (
            np.array_equal(keys - keys[:1], np.arange(len(keys))) and not (keys[:1] > 1).any()
        )
        if unbroken or (numbers == NO_CLASS).any() or keys.min() < 0 or keys.max() >= count:
            raise header.truncated(len(keys), count)
        listed, numbers = numbers, np.full(count, NO_CLASS)
        numbers[keys], keys = listed, np.arange(count)
    numbering = read_numbering(header.comments, keys)
    return Classes(keys, numbers, styles, shape, rows.origin, numbering, checksum)


def _style(line: Line, delimiter: str) -> tuple[int, ClassStyle] | None:
    """From `%number name red green blue`; None for a line of column types or titles."""
    delimiter = "\t" if "\t" in line.text.strip("% \t") else delimiter
    cells = line.cells(delimiter)
    if len(cells) == 1:
        cells = line.cells(delimiter := BLANKS)
    if len(cells) < 2 or not re.fullmatch(r"-?\d{1,18}", cells[0]) or cells == ["9", "1"]:
        return None
    if len(cells) < 4 or (delimiter == BLANKS and not all(map(str.isdecimal, cells[-3:]))):
        return int(cells[0]), ClassStyle(from_word(" ".join(cells[1:])))
    with suppress(ValueError):
        red, green, blue = map(Spelling().whole, cells[-3:])
        if all(0 <= part <= 255 for part in (red, green, blue)):
            name = from_word(" ".join(cells[1:-3])) or cells[0]
            return int(cells[0]), ClassStyle(name, (red, green, blue))
    raise InputError("a class's colour is red, green and blue from 0 to 255", line.origin)


def write_classes(classes: Classes, file: BinaryIO) -> None:
    keys, numbers, styles = classes.keys, classes.numbers, dict(classes.styles)
    if classes.shape:
        name, colour = styles.get(NO_CLASS, UNASSIGNED)
        made_on = filter(None, ["map", "{}x{}".format(*classes.shape), classes.checksum])
        styles[NO_CLASS] = ClassStyle(f"{name}({':'.join(made_on)})", colour)
        numbers = classes.as_mask(classes.shape).ravel()
        keys = np.arange(len(numbers))
    # Plain `np.unique` would import numpy.ma.
    found = (np.unique_counts(numbers[at]).values.tolist() for at in blocks(numbers))
    used = sorted({NO_CLASS, *styles}.union(*found))
    # changeClasses.pl takes the lines for the classes 0, 1, 2 and so on, so none may be skipped.
    series = range(used[-1] + 1) if used[-1] < len(used) + MOST_UNUSED else ()
    named = replace(classes, styles=styles)
    lines = (
        [number, as_word(named.name(number)) or number, *named.colour(number)]
        for number in sorted({*series, *used}, key=lambda number: (number < 0, abs(number)))
    )
    file.writelines(map(str.encode, numbering_comments(classes.numbering, keys)))
    write_header(file, [len(keys)], *lines)
    write_rows(file, [keys, numbers])
