"""The .names format: text about each key, between tabs."""

import re
from typing import BinaryIO

import numpy as np

from esom.core.columns import distinct_names
from esom.core.results import Names, names_of
from esom.formats.comments import comment, numbering_comments, read_numbering, stated
from esom.formats.header import Header, as_word, format_of, from_word, untabbed, write_header
from esom.formats.partitions import TABLE_SUFFIXES
from esom.formats.tables import read_table
from esom.ingest import AnyPath
from esom.ingest.layout import BLANKS, QUOTED, Kind, Layout, in_quotes, split
from esom.ingest.source import open_text
from esom.storage.arrays import as_text


def _usual_titles(count: int) -> list[str]:
    return ["name", "description", *(f"text {n}" for n in range(3, count + 1))][:count]


def read_names(path: AnyPath, encoding: str | None = None) -> Names:
    """From a .names, or from the text columns of a table."""
    if format_of(path) in TABLE_SUFFIXES:
        return names_of(read_table(path, encoding=encoding, train=False))
    with open_text(path, encoding) as text:
        header = Header.read(text, ".names")
        count = header.numbers(0, 1, "the number of rows")[0] if header.lines else None
        after_key = re.match(r'\s*[-\d".]* *([\t;,])', "".join(header.sample[:1]))
        delimiter = after_key[1] if after_key else BLANKS
        quoted = delimiter != "\t" or header.sample[0].startswith('"')
        worded = [line for line in header.lines[1:] if not line.only_integers()]
        titles = worded[-1].cells(delimiter)[1:] if worded else []
        titles = stated(header.comments, "titles", lambda names: [*map(str, names)]) or titles
        widths = [len(cells) - 1 for _, cells in split(header.sample, delimiter, quoted)]
        width = max([1, len(titles), *(widths if after_key else ())])
        kinds = (Kind.WHOLE, *[Kind.TEXT] * width)
        rows = header.rows(Layout(kinds, delimiter, quoted=quoted, padded=True), count)
    keys, *columns = rows.separate()
    clean = str.strip if quoted else _unquoted
    columns = [np.array(list(map(clean, column)), object) for column in columns]
    columns[0][:] = list(map(from_word, columns[0]))
    while len(columns) > max(len(titles), 1) and not columns[-1].any():
        columns.pop()  # of delimiters at the ends of lines
    titles = distinct_names(titles + _usual_titles(len(columns))[len(titles) :])
    fields = dict(zip(titles, columns, strict=True))
    return Names(rows.check_keys(keys), fields, rows.origin, read_numbering(header.comments, keys))


def _unquoted(cell: str) -> str:
    """Quotes are part of a name, unless they enclose all of it as a spreadsheet's do."""
    cell = cell.strip()
    match = cell.startswith('"') and QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def write_names(names: Names, file: BinaryIO) -> None:
    """Titles would be a row to R, so only a file that has comments anyway keeps them."""
    comments = list(numbering_comments(names.numbering, names.keys))
    if comments and list(names.fields) != _usual_titles(len(names.fields)):
        comments.append(comment("titles", list(names.fields)))
    file.writelines(map(str.encode, comments))
    write_header(file, [len(names)])
    columns = [map(str, names.keys.tolist())]
    for place, column in enumerate(names.fields.values()):
        cells = list(map(str, as_text(column)))
        # A description stays whole: getClassFasta.pl compares it with the FASTA header.
        if not place and re.search(r"[\s%\\]", "".join(cells)):
            cells = list(map(as_word, cells))
        columns.append(map(_protected if re.search('["\t\r\n]', "".join(cells)) else str, cells))
    file.writelines(("\t".join(row) + "\n").encode() for row in zip(*columns, strict=True))


def _protected(cell: str) -> str:
    cell = untabbed(cell).strip()
    return in_quotes(cell) if QUOTED.fullmatch(cell) else cell
