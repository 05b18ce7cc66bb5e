"""The .lrn format: a table with a line of column types and a line of names."""

import logging
from dataclasses import replace
from typing import BinaryIO

from esom.core.columns import Columns
from esom.core.guessing import DATA, IGNORED, KEY, LABEL, are_keys
from esom.core.table import Table
from esom.errors import InputError
from esom.formats.comments import table_comments
from esom.formats.header import Header, as_word, from_word, write_header
from esom.formats.writing import write_rows
from esom.ingest.cells import looks_numeric
from esom.ingest.layout import BLANKS, Kind, split, trimmed
from esom.ingest.options import Options
from esom.ingest.source import Text
from esom.storage.arrays import is_text
from esom.storage.limits import check_size

log = logging.getLogger(__name__)

TYPES = {9: KEY, 1: DATA, 3: LABEL, 0: IGNORED}


def read_lrn(text: Text, options: Options) -> tuple[Columns, dict[int, str]]:
    """The columns, and the roles that the file declares for them."""
    header = Header.read(text, ".lrn")
    if not header.lines and options.header is False:  # to Java, every column is then data
        declared = dict.fromkeys(range(width := len(header.sample[0].split())), DATA)
        layout = options.layout([*map(str.split, header.sample)], width, BLANKS, None, declared)
        return header.rows(layout, None), declared
    count = header.numbers(0, 1, "the number of rows")[0]
    width = header.numbers(1, 1, "the number of columns")[0]
    check_size(count, width, header.lines[0].origin, 0 if options.stream else 8)
    rest = header.lines[2:]
    type_line = rest.pop(0) if rest and rest[0].only_integers() else None
    types = type_line.integers() if type_line else []
    # Some files leave the key out of the count, or out of the types too.
    uncounted = len(types) == width + 1 or (
        9 not in types and header.fit(width + 1)[0] > header.fit(width)[0]
    )
    width += uncounted
    types = [9, *types] if uncounted and len(types) == width - 1 else types
    if not width:
        raise InputError("a table needs at least one column", header.lines[1].origin)
    if type_line and (len(types) != width or types.count(9) > 1):
        cause = f"expected a type for each of the {width} columns, and at most one 9 for the key"
        raise InputError(cause, type_line.origin)
    declared = {place: TYPES.get(code, IGNORED) for place, code in enumerate(types)}
    delimiter = options.delimiter or header.fit(width)[1]

    titles = None
    if rest:
        ways = [[*map(from_word, rest[0].cells(mark))] for mark in ("\t", delimiter, BLANKS)]
        ways += [["Key", *way] for way in ways if declared.get(0) == KEY or uncounted]
        titles = next((tuple(way) for way in ways if len(way) == width), None)
        if titles is None:
            raise InputError(f"expected a name for each of the {width} columns", rest[0].origin)
    sample = [trimmed(cells, width) for _, cells in split(header.sample, delimiter)]
    if not titles and sample and len(sample[0]) == width and not any(map(looks_numeric, sample[0])):
        titles = tuple(cell.strip() for cell in sample.pop(0))  # GisSOM writes no % before them
        text.skip(1)
    layout = options.layout(sample, width, delimiter, titles, declared)
    kinds = [Kind.WHOLE if declared.get(j) == KEY else kind for j, kind in enumerate(layout.kinds)]
    rows = header.rows(replace(layout, kinds=tuple(kinds), comments=True), count)
    rows = replace(rows, origin=header.lines[1].origin, comments=header.comments)
    rows = options.settle(rows, layout, declared)
    # With no line to say otherwise, the key comes first.
    keyed = uncounted or (not titles and width > 1 and are_keys(rows.separate()[0]))
    return rows, declared or ({0: KEY} if keyed else {})


def write_lrn(table: Table, file: BinaryIO) -> None:
    fields = table.fields()
    numeric = {name: column for name, column in fields.items() if not is_text(column)}
    recorded = [*table.numbering.ids][:1] if table.numbering else []
    if text := [name for name in fields if name not in (*numeric, *recorded)]:
        log.info("A .lrn holds only numbers, so it lacks %s.", ", ".join(text))
    _, *names = numeric
    types = [3 if name == table.label else int(name not in table.extras) for name in names]
    titles = ["Key", *map(as_word, names)]  # the binning scripts look for "% Key"
    file.write(table_comments(table, holds_ids=False).encode())
    write_header(file, [len(table)], [len(numeric)], [9, *types], titles, mark="% ")
    write_rows(file, list(numeric.values()))
