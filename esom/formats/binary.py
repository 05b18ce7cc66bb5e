"""Tables that are not text: Parquet, and NumPy's .npy."""

import io
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from esom.core.blocks import BLOCK, each_block, in_memory
from esom.core.columns import Columns, is_text
from esom.core.errors import InputError, Origin, SettingsError
from esom.core.frames import from_array, from_arrow, with_range_index
from esom.core.guessing import counts_rows
from esom.core.limits import check_size, largest_in_memory
from esom.core.piles import NEVER, side_by_side
from esom.core.table import Table
from esom.formats.chunks import joined
from esom.formats.options import Options

log = logging.getLogger(__name__)


@contextmanager
def refusing(what: str, origin: Origin) -> Iterator[None]:
    """Libraries report damage with errors of every class."""
    try:
        yield
    except (InputError, SettingsError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200].partition(": <")[
            0
        ]  # without an object's address
        raise InputError(f"not a readable {what}: {cause}", origin) from error


def read_parquet(file: BinaryIO, origin: Origin, options: Options) -> Columns:
    from pyarrow import parquet

    with refusing("Parquet file", origin):
        source = parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
        rows, width = source.metadata.num_rows, source.metadata.num_columns
        if not _streams(rows, width, 8, origin, options):
            return with_range_index(from_arrow(source.read(), origin), source.schema_arrow)
        empty = from_arrow(source.schema_arrow.empty_table(), origin)
        # The columns to train on go to disk side by side. The first two may yet prove to be keys.
        places = [
            place
            for place in sorted(options.data_columns(empty.titles, empty.width, {}))
            if empty.others[place].dtype.kind in ("f" if place < 2 else "fiu")
        ]
        dtype = (
            np.float32 if all(empty.others[j].dtype == np.float32 for j in places) else np.float64
        )

        def chunk(batch: Any) -> Columns:
            others = from_arrow(batch).others
            numbers = side_by_side([others.pop(j) for j in places], len(batch), dtype, NEVER)
            return replace(empty, numbers=numbers, others=others)

        batches = source.iter_batches(max(BLOCK // 8 // width, 256))
        found = joined(map(chunk, batches), empty, stream=True, rows=rows)
        return with_range_index(found, source.schema_arrow)


def _streams(rows: int, width: int, cell: int, origin: Origin, options: Options) -> bool:
    check_size(rows, width, origin, 0 if options.stream else cell)
    return options.stream and rows * width * cell > largest_in_memory()


def write_parquet(table: Table, file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    from esom.formats.arrow import to_arrow

    fields = table.fields()
    texts = [name for name in fields if is_text(fields[name])]

    def group(block: Table) -> pa.Table:
        return pa.Table.from_arrays(list(map(to_arrow, block.fields().values())), list(fields))

    schema = group(table.take(np.arange(0))).schema
    with parquet.ParquetWriter(file, schema, use_dictionary=texts) as writer:
        for rows in table.each_block(group, size=4 * BLOCK):
            writer.write_table(rows)


def read_npy(file: BinaryIO, origin: Origin, options: Options) -> Columns:
    npy = np.lib.format
    with refusing(".npy file", origin):
        old = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        rows, width = math.prod(shape[:1]), math.prod(shape[1:])
        large = _streams(rows, width, dtype.itemsize, origin, options)
        if large and not dtype.hasobject and not isinstance(file, io.BytesIO):
            array: Any = np.memmap(file, dtype, "r", file.tell(), shape, "F" if fortran else "C")
        else:
            file.seek(0)
            array = npy.read_array(file, allow_pickle=False)
    array = array[:, None] if array.ndim == 1 and not dtype.names else array
    # The file itself serves, unless its numbers have to change.
    if in_memory(array) or (dtype in (np.float32, np.float64) and not options.missing):
        return from_array(array, origin)
    chunks = each_block(lambda block: from_array(block, origin), array)
    return joined(chunks, from_array(array[:1], origin), stream=True, rows=rows)


def write_npy(table: Table, file: BinaryIO) -> None:
    lacking = [*table.categories, *table.extras]
    if len(table) and not counts_rows(table.keys, 1):
        lacking.insert(0, "the keys")
    if lacking:
        log.info("A .npy holds only the numbers to train on, so it lacks %s.", ", ".join(lacking))
    header = np.lib.format.header_data_from_array_1_0(table.values)
    np.lib.format.write_array_header_1_0(file, header | {"fortran_order": False})
    for block in each_block(np.ndarray.tobytes, table.values):
        file.write(block)
