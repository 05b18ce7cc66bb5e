"""Tables that are not text: Parquet, NumPy's .npy, and Excel's workbooks."""

import csv
import datetime
import io
import logging
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from esom.core.columns import Columns, as_text, from_array, from_arrow, is_text
from esom.core.errors import InputError, Origin, SettingsError
from esom.core.limits import check_memory, check_size
from esom.core.table import Table
from esom.formats.source import Text

log = logging.getLogger(__name__)

SHEET_ROWS, SHEET_COLUMNS, CELL_TEXT = 1_048_576, 16_384, 32_767  # Excel's limits


@contextmanager
def _refusing(what: str, origin: Origin) -> Iterator[None]:
    """Libraries report damage with errors of every class."""
    try:
        yield
    except (InputError, SettingsError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"not a readable {what}: {cause}", origin) from error


def read_parquet(file: BinaryIO, origin: Origin) -> Columns:
    from pyarrow import parquet

    with _refusing("Parquet file", origin):
        source = parquet.ParquetFile(file)
        check_size(source.metadata.num_rows, source.metadata.num_columns, origin)
        return from_arrow(source.read(), origin)


def write_parquet(table: Table, file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    from esom.formats.arrow import to_arrow

    fields = table.fields()
    arrays = pa.Table.from_arrays([to_arrow(column) for column in fields.values()], list(fields))
    parquet.write_table(arrays, file, use_dictionary=[n for n in fields if is_text(fields[n])])


def read_npy(file: BinaryIO, origin: Origin) -> Columns:
    npy = np.lib.format
    with _refusing(".npy file", origin):
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        check_size(math.prod(shape[:1]), math.prod(shape[1:]), origin, dtype.itemsize)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
    return from_array(array[:, None] if array.ndim == 1 and not dtype.names else array, origin)


def write_npy(table: Table, file: BinaryIO) -> None:
    lacking = [*table.categories, *table.extras]
    if not np.array_equal(table.keys, np.arange(1, len(table) + 1)):
        lacking.insert(0, "the keys")
    if lacking:
        log.info("A .npy holds only the numbers to train on, so it lacks %s.", ", ".join(lacking))
    np.save(file, table.values, allow_pickle=False)


def read_sheet(file: BinaryIO, origin: Origin, sheet: str | int | None) -> Text:
    """A sheet as tab-separated text, so that titles and headers are found as in any other table."""
    from python_calamine import CalamineWorkbook

    with _refusing("workbook", origin):
        if zipfile.is_zipfile(file):
            _check_workbook(file, origin)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet is None:
            sheet = next((n for n in names if book.get_sheet_by_name(n).height), names[0])
            if len(names) > 1:
                log.info("%s: read sheet %r of %d (see --sheet).", origin, sheet, len(names))
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = str(sheet) if str(sheet) in names else numbered.get(str(sheet))
        if name is None:
            raise SettingsError(f"{origin} has no sheet {sheet!r}, only {', '.join(names)}")
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    margin = next((j for j in range(len(rows and rows[0])) if any(r[j] != "" for r in rows)), 0)
    text = io.StringIO(newline=None)
    csv.writer(text, delimiter="\t").writerows(map(_spelled, row[margin:]) for row in rows)
    text.seek(0)
    return Text(text, origin.file)


def _check_workbook(file: BinaryIO, origin: Origin) -> None:
    """The library holds each sheet as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(file) as archive:
        check_memory(sum(part.file_size for part in archive.infolist()), "unpacking it", origin)
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                columns = sum(26**k * (letter - 64) for k, letter in enumerate(corner[1][::-1]))
                check_size(int(corner[2]), columns, origin, cell=48)


def _spelled(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def write_xlsx(table: Table, file: BinaryIO) -> None:
    import xlsxwriter

    fields = table.fields()
    if len(table) >= SHEET_ROWS or len(fields) > SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns, not "
            f"{len(table):,} of {len(fields):,}; write CSV or Parquet"
        )
    # A spreadsheet's numbers have 15 digits, and a float32 should not gain any.
    columns = [
        as_text(c) if c.dtype.kind in "iu" and np.abs(c).max(initial=0) >= 10**15
        else c.astype(str).astype(float) if c.dtype == np.float32
        else c
        for c in fields.values()
    ]  # fmt: skip
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(chain([fields], zip(*columns, strict=True))):
            for place, cell in enumerate(cells):
                if not isinstance(cell, str):
                    if cell == cell:
                        sheet.write_number(row, place, cell)
                elif cell and sheet.write_string(row, place, cell):
                    raise InputError(f"row {row}: a cell holds at most {CELL_TEXT:,} characters")
    file.write(packed.getbuffer())
