"""The one reader of DATA. A file's content tells its format, so a pipe needs no name."""

import codecs
import io
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from esom.core.map import Map
from esom.core.roles import Roles
from esom.core.table import SAMPLE_COLUMN, Table
from esom.errors import InputError, Origin, SettingsError
from esom.formats.comments import OURS, stated, with_comments
from esom.formats.fcs import read_fcs
from esom.formats.header import CONTENTS, PADDING
from esom.formats.lrn import read_lrn
from esom.formats.npy import read_npy
from esom.formats.parquet import read_parquet
from esom.formats.partitions import files_of, read_files, with_file
from esom.formats.sompak import read_sompak
from esom.formats.workbook import read_sheet
from esom.ingest import AnyPath
from esom.ingest.delimited import read_delimited
from esom.ingest.layout import COMMENT
from esom.ingest.options import DELIMITER_NAMES, Options
from esom.ingest.source import BLOCK, SAMPLE, Text, name_of, open_bytes, suffix_of
from esom.storage.limits import check_memory

SIGNATURES = {
    b"PAR1\x15": "parquet",  # PAR1 alone may start a header
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "xlsx",
    b"\xd0\xcf\x11\xe0": "xls",
    **{f"FCS{version}    ".encode(): "fcs" for version in ("2.0", "3.0", "3.1")},
}
# Formats that are not read: how each starts, and a way to a table.
FOREIGN = {
    "an ARFF file": (rb"(?i)(\s*+%.*+)*+\s*@relation\s", "save it as CSV in Weka's Explorer"),
    "a SOMLib file": (
        rb"(\s*+#.*+)*+\s*\$(TYPE|XDIM)\s",
        "delete the lines that start with $, and give the last column as --key",
    ),
    "a Matrix Market file": (rb"%%MatrixMarket", "scipy.io.mmread reads it; save that as .npy"),
    "sparse rows of index:value, as for LIBSVM": (
        rb"(?=(.*\n){0,9}?.*\d:(?!\d\d\s))"
        rb"(([-+.,\d]++(?=[ \t]))?( qid:\d+)?([ \t]*\d++:[-+.\deE]++)++ *(#.*)?\r?\n){2}",
        "sklearn.datasets.load_svmlight_file reads them; save that as .npy",
    ),
    "an HDF5 file (or h5ad, loom, netCDF)": (rb"\x89HDF|CDF[\1\2]", "export a table as CSV"),
    "a Feather or Arrow file": (rb"ARROW1\0|FEA1\0", "save it as Parquet"),
    "JSON, HTML or XML": (
        rb'(?i)\s*(\[\s*[\[{]|\{\s*"|<(html|table|!doctype|\?xml)\b)',
        "open it in a spreadsheet or in pandas, and save it as CSV",
    ),
    "an SPSS file": (rb"\$FL[23]", "save it as CSV in SPSS, or with haven::read_sav in R"),
    "an RData or RDS file": (rb"RD[ABX][23]\n|X\n\0\0\0", "load it in R and use write.csv"),
    "a MATLAB file": (rb"MATLAB \d\.\d MAT-file", "load it in MATLAB and use writematrix"),
    "a SAS or Stata file": (
        rb"HEADER RECORD\*{7}|<stata_dta>",
        "export it as CSV, or use R's haven",
    ),
    "an FCS 1.0 or 3.2 file": (rb"FCS(1\.0|3\.2) {4}", "export it as FCS 3.1"),
}


def read_table(
    path: AnyPath | Iterable[AnyPath],
    *,
    file_column: str | None = None,
    like: Map | Table | None = None,
    **options: Any,
) -> Table:
    """Read .lrn, CSV, TSV, xlsx, Parquet, .npy, FCS or SOM_PAK, also compressed; "-" is stdin.

    Columns go by name, wildcard, or number from 1: `key`, `label`, and lists `use` and `ignore`.
    `missing` lists further words or numbers for a gap, and <x is read as `below_limit` times x.
    `delimiter`, `decimal`, `encoding`, `header`, `header_rows`, `skip` and `sheet` settle what the
    file leaves in doubt. `like` reads as a map's table was read. With `train=False` the table need
    hold no data, and none of its text becomes a category.

    Several files, or a folder of them, make one table; `file_column` adds a column with each row's
    file; FCS files get one anyway, and are compensated unless `compensate` is False. With `stream`,
    the numbers of a large table stay on disk.
    """
    files, layouts, first = files_of(path), set(), like

    def read(file: AnyPath, quiet: bool = False) -> Table:
        nonlocal first
        table = read_any_table(file, quiet=quiet, like=first, **options)[1]
        first = table.without_rows() if first is None else first
        layouts.add(frozenset(table.order))
        if len(layouts) > 1 and not options.get("train", True):  # to be passed on whole
            cause = f"its columns differ from those of {files[0]}, so its rows cannot follow them"
            raise InputError(cause, table.origin)
        samples = table.channels and files[1:] and SAMPLE_COLUMN not in table.channels
        column = file_column or (SAMPLE_COLUMN if samples else None)
        return with_file(table, column, Path(file), files) if column else table

    return read_files(files, read, options.get("stream", False)) if files[1:] else read(files[0])


def read_any_table(
    path: AnyPath,
    *,
    below_limit: float | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    skip: int = 0,
    sheet: str | int | None = None,
    compensate: bool | None = None,
    train: bool = True,
    stream: bool = False,
    quiet: bool = False,
    **roles: Any,
) -> tuple[str, Table]:
    """The name of the format that was found, and the table."""
    chosen = Roles(**roles)
    below_limit = chosen.remembered.get("below_limit") if below_limit is None else below_limit
    delimiter = DELIMITER_NAMES.get(delimiter or "", delimiter)
    options = Options(chosen, delimiter, decimal, header, stream, below_limit, header_rows, train)
    scaled = replace(chosen, like=None)  # there, a missing code of the raw rows is a number
    origin = Origin(name_of(path))
    declared: dict[int, str] = {}
    with open_bytes(path) as file:
        kind, suffix = _kind(file), suffix_of(path)
        _refuse_foreign(file.peek()[:8192], origin)
        if not kind and suffix in (".xlsx", ".parquet", ".npy", ".fcs"):
            raise InputError(f"its content is not that of a {suffix} file", origin)
        if kind == "fcs":
            return kind, read_fcs(_seekable(file, origin), origin, options, compensate, quiet)
        if compensate is not None:
            raise SettingsError(f"only FCS files are compensated, and {origin.file} is none")
        if kind in ("parquet", "npy"):
            reader = read_npy if kind == "npy" else read_parquet
            source = reader(_seekable(file, origin), origin, options)
        else:
            if kind:
                text = read_sheet(_seekable(file, origin), origin, sheet)
                options = replace(options, delimiter="\t")
            else:
                text = Text.decode(file, origin.file, encoding)
            text.skip(skip)
            if "".join(text.peek(1)).startswith(f"# {OURS}preparation"):
                options = replace(options, roles=scaled)
            if _has_esom_header(text, suffix):
                kind, (source, declared) = kind or "lrn", read_lrn(text, options)
            elif not (kind or delimiter) and (found := read_sompak(text, options)):
                kind, (source, declared) = "som_pak", found
            else:
                kind = kind or ("tsv" if suffix == ".tsv" else "csv")
                source = read_delimited(text, options)
    guess = len(declared) < source.width and (kind != "npy" or source.titles is not None)
    table = (scaled if stated(source.comments, "preparation", bool) else chosen).assign(
        source, declared, guess, train, quiet
    )
    if below_limit is not None:
        table = replace(table, reading=table.reading | {"below_limit": below_limit})
    return kind, with_comments(table, source.comments)


def may_be_workbook(path: Path) -> bool:
    """A pipe cannot be asked without using it up."""
    if not path.is_file():
        return True
    with open_bytes(path) as file:
        return _kind(file).startswith("xls")


def _kind(file: io.BufferedReader) -> str:
    head = file.peek()
    return next((kind for mark, kind in SIGNATURES.items() if head.startswith(mark)), "")


def _refuse_foreign(head: bytes, origin: Origin) -> None:
    for name, (start, way) in FOREIGN.items():
        if re.match(start, head.removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"{name}, which esom does not read; {way}", origin)


def _has_esom_header(text: Text, suffix: str) -> bool:
    lines = (line for line in text.peek(SAMPLE) if line.strip(PADDING) and not COMMENT.match(line))
    counted = re.fullmatch(r'\s*"?%[\s,;"]*\d+([\s,;"].*)?', next(lines, ""))
    return suffix in CONTENTS or bool(counted)


def _seekable(stream: io.BufferedReader, origin: Origin) -> BinaryIO:
    if stream.seekable() and isinstance(stream.raw, io.BufferedReader):
        return stream
    held = io.BytesIO()
    while held.write(stream.read(BLOCK)):
        check_memory(held.tell(), "unpacking it", origin)
    held.seek(0)
    return held
