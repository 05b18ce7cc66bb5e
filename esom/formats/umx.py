"""The .umx format: a line of heights for each row of the map."""

from typing import BinaryIO

from esom.core.map import Heights
from esom.formats.header import Header, finite, write_header
from esom.formats.writing import write_rows
from esom.ingest import AnyPath
from esom.ingest.layout import Kind
from esom.ingest.source import open_text
from esom.storage.limits import check_size


def read_heights(path: AnyPath, encoding: str | None = None) -> Heights:
    with open_text(path, encoding) as text:
        header = Header.read(text, ".umx")
        count, width = header.shape()
        check_size(count, width, header.lines[0].origin)
        rows = header.rows(header.layout([Kind.NUMBER] * width), count)
    return Heights(finite(rows, "height"), rows.origin)


def write_heights(heights: Heights, file: BinaryIO) -> None:
    write_header(file, ["{} {}".format(*heights.values.shape)])
    write_rows(file, list(heights.values.T))
