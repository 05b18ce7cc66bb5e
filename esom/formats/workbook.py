"""Excel's workbooks."""

import csv
import datetime
import io
import logging
import re
import tempfile
from functools import cache, partial, reduce
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from esom.core.table import Table
from esom.errors import InputError, Origin, SettingsError
from esom.ingest.source import SAMPLE, Text, refusing
from esom.storage.arrays import as_text
from esom.storage.limits import check_memory, check_size

log = logging.getLogger(__name__)

SHEET_ROWS, SHEET_COLUMNS, CELL_TEXT = 1_048_576, 16_384, 32_767  # Excel's limits
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def read_sheet(file: BinaryIO, origin: Origin, sheet: str | int | None) -> Text:
    """A sheet as tab-separated text, so that titles and headers are found as in any other table."""
    import zipfile

    from python_calamine import CalamineWorkbook

    with refusing("workbook", origin):
        if zipfile.is_zipfile(file):
            _check_workbook(file, origin)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        load = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
        names = book.sheet_names
        if sheet is None:
            sheet = next((name for name in names if _holds_a_table(load(name))), names[0])
            if len(names) > 1:
                log.info("%s: read sheet %r of %d (see --sheet).", origin, sheet, len(names))
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = str(sheet) if str(sheet) in names else numbered.get(str(sheet))
        if name is None:
            raise SettingsError(f"{origin} has no sheet {sheet!r}, only {', '.join(names)}")
        rows = load(name).to_python(skip_empty_area=False)
    margin = next((j for j in range(len(rows and rows[0])) if any(r[j] != "" for r in rows)), 0)
    spaced = any(isinstance(cell, str) and cell.startswith(" ") for row in rows for cell in row)
    text = io.StringIO(newline=None)
    writer = csv.writer(text, "excel-tab", quoting=csv.QUOTE_ALL if spaced else csv.QUOTE_MINIMAL)
    writer.writerows(map(_spelled, row[margin:]) for row in rows)
    text.seek(0)
    return Text(text, origin.file)


def _holds_a_table(sheet: Any) -> bool:
    """A cover sheet has no numbers in several rows."""
    return sum(float in map(type, row) for row in sheet.to_python(nrows=SAMPLE)) > 1


def _check_workbook(file: BinaryIO, origin: Origin) -> None:
    """The library holds each sheet as a full rectangle, however few of its cells are filled."""
    import zipfile

    with zipfile.ZipFile(file) as archive:
        check_memory(sum(part.file_size for part in archive.infolist()), "unpacking it", origin)
        for name in archive.namelist():
            rows = columns = 0
            with archive.open(name) as part:
                while cells := part.read(1 << 22):
                    places = FILLED_CELL.findall(cells)
                    rows = max([rows, *map(int, {digits for _, digits in places})])
                    for letters in {letters for letters, _ in places}:
                        column = reduce(lambda n, byte: 26 * n + byte - 64, letters, 0)
                        columns = max(columns, column)
            check_size(rows, columns, origin, cell=48)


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
    packed = io.BytesIO()  # the library would turn the file's errors into its own
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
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
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())
