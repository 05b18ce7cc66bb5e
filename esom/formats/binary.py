"""Tables that are not text: Parquet, and NumPy's .npy."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np

from esom.core.columns import Columns, from_array, from_arrow, is_text
from esom.core.errors import InputError, Origin, SettingsError
from esom.core.limits import check_size
from esom.core.table import Table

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


def read_parquet(file: BinaryIO, origin: Origin) -> Columns:
    from pyarrow import parquet

    with refusing("Parquet file", origin):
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
    with refusing(".npy file", origin):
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
