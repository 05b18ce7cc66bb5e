"""Parquet tables."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from esom.core.columns import Columns
from esom.core.frames import from_arrow, with_range_index
from esom.core.guessing import DATA
from esom.core.table import Table
from esom.errors import Origin
from esom.formats.comments import table_comments
from esom.formats.header import Line
from esom.formats.writing import to_arrow
from esom.ingest.options import Options
from esom.ingest.rows import joined
from esom.ingest.source import refusing
from esom.parallel import CORES, thread_count
from esom.storage.arrays import is_text
from esom.storage.blocks import BLOCK
from esom.storage.piles import NEVER, side_by_side


def read_parquet(file: BinaryIO, origin: Origin, options: Options) -> Columns:
    from pyarrow import parquet

    threaded = thread_count() >= CORES  # pyarrow's pool has one size for the whole process
    with refusing("Parquet file", origin):
        source = parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
        rows, width = source.metadata.num_rows, source.metadata.num_columns
        text = (source.schema_arrow.metadata or {}).get(b"esom", b"").decode()
        comments = [Line(line.lstrip("#"), origin) for line in text.splitlines()]
        if not options.streams(rows, width, 8, origin):
            whole = from_arrow(source.read(use_threads=threaded), origin)
            return with_range_index(replace(whole, comments=comments), source.schema_arrow)
        empty = from_arrow(source.schema_arrow.empty_table(), origin)
        # Likely data goes to disk side by side. A few whole columns may yet prove to be ids.
        stated = options.stated(empty.titles, empty.width, {})
        kinds = {j: c.dtype.kind for j, c in empty.others.items() if stated.get(j, DATA) == DATA}
        ints = [j for j, kind in kinds.items() if kind in "iu"]
        places = sorted([j for j, kind in kinds.items() if kind == "f"] + ints[16:-16])
        single = all(empty.others[j].dtype == np.float32 for j in places)
        dtype = np.float32 if single else np.float64

        def chunk(batch: Any) -> Columns:
            others = from_arrow(batch).others
            numbers = side_by_side([others.pop(j) for j in places], len(batch), dtype, NEVER)
            return replace(empty, numbers=numbers, others=others)

        batches = source.iter_batches(max(BLOCK // 8 // width, 256), use_threads=threaded)
        found = joined(map(chunk, batches), empty, stream=True, rows=rows)
        return with_range_index(replace(found, comments=comments), source.schema_arrow)


def write_parquet(table: Table, file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    fields = table.fields()
    texts = [name for name in fields if is_text(fields[name])]

    def group(block: Table) -> pa.Table:
        return pa.Table.from_arrays(list(map(to_arrow, block.fields().values())), list(fields))

    schema = group(table.without_rows()).schema
    if comments := table_comments(table, holds_ids=True):
        schema = schema.with_metadata({"esom": comments})
    with parquet.ParquetWriter(file, schema, use_dictionary=texts) as writer:
        for rows in table.each_block(group, size=4 * BLOCK):
            writer.write_table(rows)
