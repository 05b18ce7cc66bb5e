"""One table in several files, which are read one by one and must agree with the first."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from esom.core.guessing import counts_rows
from esom.core.matching import match_columns
from esom.core.numbering import Numbering, continued
from esom.core.table import Table, concatenated
from esom.errors import InputError, NoRows, Origin
from esom.ingest import AnyPath, path_list
from esom.ingest.source import name_of, suffix_of
from esom.storage.arrays import as_integers, is_text, natural_order
from esom.storage.blocks import ascends
from esom.storage.limits import largest_in_memory
from esom.storage.piles import NEVER, counted, spill_limit

log = logging.getLogger(__name__)

TABLE_SUFFIXES = (".lrn", ".csv", ".tsv", ".xlsx", ".parquet", ".npy", ".fcs")


def files_of(data: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """The files as given; for a folder, the tables anywhere in it, with part-2 before part-10."""
    paths = [Path(path) for path in path_list(data)]
    if not paths:
        raise InputError("no file to read")
    return [file for path in paths for file in (_tables_in(path) if path.is_dir() else [path])]


def _tables_in(folder: Path) -> list[Path]:
    files = [
        file
        for file in folder.rglob("*")
        if suffix_of(file) in TABLE_SUFFIXES
        and file.is_file()
        and not any(part[0] in "._" for part in file.relative_to(folder).parts)
    ]
    suffixes = sorted(set(map(suffix_of, files)))
    if len(suffixes) != 1:
        cause = (
            f"both {' and '.join(suffixes[:2])} files; name those to read" if files else "no table"
        )
        raise InputError(f"the folder holds {cause}", Origin(str(folder)))
    return sorted(files, key=lambda file: natural_order(str(file)))


def read_files(files: Sequence[Path], read: Callable[[Path, bool], Table], stream: bool) -> Table:
    """`read(file, quiet)` gives a file's table."""
    lengths: dict[int, int] = {}
    preparations = []
    numberings: list[Numbering | None] = []
    first_file = None

    def tables() -> Iterator[Table]:
        nonlocal first_file
        first = 0
        for number, file in enumerate(files):
            with suppress(NoRows):  # programs that partition a table leave empty files
                table = read(file, first_file is not None)
                first_file = first_file or FirstFile(table)
                yield first_file.conformed(table, first)
                lengths[number] = len(table)
                numberings.append(table.numbering)
                preparations.append(table.preparation)
                first += len(table)
        if first_file is None:
            raise NoRows("no rows of data", origin_of(files))

    table = concatenated(tables(), largest_in_memory() if stream else NEVER)
    check_keys(table.keys, [files[number] for number in lengths], list(lengths.values()))
    log.info("%s rows in %d files.", f"{len(table):,}", len(files))
    numbering = first_file.numbering(numberings, list(lengths.values())) if first_file else None
    shared = table.preparation if all(each == table.preparation for each in preparations) else None
    return replace(table, origin=origin_of(files), numbering=numbering, preparation=shared)


def with_file(table: Table, column: str, file: Path, files: Sequence[Path]) -> Table:
    """With a column that names the file, by as much of its path as tells it from the others."""
    if column in table.fields():
        raise InputError(f"it has a column {column!r} already", table.origin)
    name = os.path.relpath(file, os.path.commonpath([each.absolute().parent for each in files]))
    return replace(table, extras=table.extras | {column: np.full(len(table), name, object)})


def origin_of(files: Sequence[Path]) -> Origin:
    return Origin(name_of(files[0]) + f" and {len(files) - 1} more" * (len(files) > 1))


class FirstFile:
    """The roles of the first file's columns, which hold for all."""

    def __init__(self, first: Table) -> None:
        self.head = replace(first.without_rows(), numbering=None)
        self.keyless = first.key not in first.order and counts_rows(first.keys, 1)

    def numbering(self, each: list[Numbering | None], lengths: list[int]) -> Numbering | None:
        """Of all the files' rows, from that of each."""
        if self.keyless:
            return continued(each, lengths)
        return each[0] if not each[1:] or (each[0] and each[0].index is not None) else None

    def conformed(self, table: Table, first: int) -> Table:
        """The table whose rows follow `first` others."""
        head = self.head
        table = match_columns(table, head.columns, head.values.shape[1], head.categories)
        keys: np.ndarray | None = table.keys
        if self.keyless:
            keys = counted(range(first + 1, first + 1 + len(table)), spill_limit(table.keys))
        elif head.key in head.order and table.key != head.key:
            keys = as_integers(table.extras[head.key]) if head.key in table.extras else None
        if keys is None:
            cause = f"the first file's keys, in column {head.key!r}, are lacking here"
            raise InputError(cause, table.origin)
        extras = {
            name: table.extras[name] if name in table.extras else _blank(column, len(table))
            for name, column in head.extras.items()
        }
        parts = {"keys": keys, "values": table.values, "categories": table.categories}
        return replace(head, **parts, extras=extras, origin=table.origin)  # type: ignore[arg-type]


def _blank(column: np.ndarray, count: int) -> np.ndarray:
    return np.full(count, "", object) if is_text(column) else np.full(count, np.nan)


def check_keys(keys: np.ndarray, files: Sequence[Path], lengths: Sequence[int]) -> None:
    """Refuse a key that two files have."""
    if ascends(keys):
        return
    ordered = np.sort(keys)
    if (repeated := ordered[1:][ordered[1:] == ordered[:-1]]).size:
        rows = np.flatnonzero(keys == repeated[0])[:2]
        earlier, later = (files[at] for at in np.cumsum(lengths).searchsorted(rows, "right"))
        raise InputError(
            f"key {repeated[0]} is repeated from {earlier}; --ignore the key column to number "
            "all rows from 1",
            Origin(name_of(later)),
        )
