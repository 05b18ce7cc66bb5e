"""NumPy's .npy arrays."""

import io
import logging
import math
from typing import Any, BinaryIO

import numpy as np

from esom.core.columns import Columns
from esom.core.frames import from_array
from esom.core.guessing import counts_rows
from esom.core.table import Table
from esom.errors import Origin
from esom.ingest.options import Options
from esom.ingest.rows import joined
from esom.ingest.source import refusing
from esom.storage.blocks import each_block, in_memory

log = logging.getLogger(__name__)


def read_npy(file: BinaryIO, origin: Origin, options: Options) -> Columns:
    npy = np.lib.format
    with refusing(".npy file", origin):
        old = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        rows, width = math.prod(shape[:1]), math.prod(shape[1:])
        large = options.streams(rows, width, dtype.itemsize, origin)
        if large and not dtype.hasobject and not isinstance(file, io.BytesIO):
            array: Any = np.memmap(file, dtype, "r", file.tell(), shape, "F" if fortran else "C")
        else:
            file.seek(0)
            array = npy.read_array(file, allow_pickle=False)
    array = array[:, None] if array.ndim == 1 and not dtype.names else array
    # The file itself serves, unless its numbers have to change.
    if in_memory(array) or dtype in (np.float32, np.float64):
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
