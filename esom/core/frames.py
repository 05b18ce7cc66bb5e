"""The columns of arrays, Arrow tables and data frames."""

from dataclasses import is_dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from esom.core.arguments import wrong_kind
from esom.core.columns import Columns
from esom.core.numbering import with_index
from esom.core.roles import Roles
from esom.core.table import Table
from esom.errors import InputError, Origin, SettingsError
from esom.storage.arrays import as_text, is_text
from esom.storage.limits import check_size
from esom.storage.piles import counted, spill_limit


def from_arrow_column(column: Any) -> np.ndarray:
    """Numbers as numbers, and all else as text. (`to_numpy` would import pandas.)"""
    import pyarrow as pa

    if pa.types.is_boolean(column.type) or pa.types.is_null(column.type):
        column = column.cast(pa.int8())
    if pa.types.is_decimal(column.type) or pa.types.is_float16(column.type):
        column = column.cast(pa.float64())
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        batch = pa.RecordBatch.from_arrays([column], [""])
        return np.asarray(batch.to_tensor(null_to_nan=column.null_count > 0))[:, 0]
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        coded = column.dictionary_encode(null_encoding="encode")  # so equal cells are one object
        cells = [cell or "" for cell in coded.dictionary.to_pylist()]
        return np.array(cells, object)[from_arrow_column(coded.indices)]
    return np.array(["" if cell is None else str(cell) for cell in column.to_pylist()], object)


def from_arrow(table: Any, origin: Origin | None = None) -> Columns:
    """pandas' index comes first, titled as in the CSV that it writes."""
    names, index = table.column_names, (table.schema.pandas_metadata or {}).get("index_columns", ())
    titles = ["" if name.startswith("__index_level_") else name for name in names]
    indexed = [name in index or name.startswith("__index_level_") for name in names]
    order = sorted(range(len(names)), key=lambda j: not indexed[j])
    whole = (table.column(j) for j in order)  # a batch's columns have no chunks
    whole = (each.combine_chunks() if hasattr(each, "chunks") else each for each in whole)
    arrays = dict(enumerate(map(from_arrow_column, whole)))
    empty = np.empty((len(table), 0))
    return Columns(tuple(titles[j] for j in order), empty, arrays, None, origin, sum(indexed))


def with_range_index(source: Columns, schema: Any) -> Columns:
    """pandas stores an evenly spaced index as a range. Its default one says nothing."""
    match (schema.pandas_metadata or {}).get("index_columns"):
        case [{"kind": "range", "name": name, "start": start, "stop": stop, "step": step}]:
            span = range(start, stop, step)
            if len(span) == len(source) > 0 and (name is not None or span != range(len(span))):
                others = {0: counted(span, spill_limit(source.numbers))}
                others |= {place + 1: column for place, column in source.others.items()}
                titles = ("" if name is None else str(name), *(source.titles or ()))
                return replace(source, titles=titles, others=others, indexes=1)
    return source


def from_array(data: Any, origin: Origin | None = None) -> Columns:
    """Rows x columns of numbers, not copied if they are float32 or float64; or records."""
    try:
        values = np.asarray(data.astype(float).filled(np.nan) if hasattr(data, "filled") else data)
        if values.dtype.names and values.ndim == 1:
            fields = [values[name] for name in values.dtype.names]
            arrays = [as_text(f.astype(str)) if is_text(f) else f.reshape(len(f)) for f in fields]
            empty = np.empty((len(values), 0))
            return Columns(values.dtype.names, empty, dict(enumerate(arrays)), origin=origin)
        if values.dtype.kind in "cmM":
            raise TypeError(f"its type is {values.dtype}")
        values = values.astype(np.float32 if values.dtype == np.float32 else np.float64, copy=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"expected rows x columns of numbers: {error}", origin) from error
    if values.ndim != 2 or not values.size:
        shape = values.shape
        raise InputError(f"expected rows x columns of numbers, not the shape {shape}", origin)
    return Columns(None, values, {}, origin=origin)


def _dense(matrix: Any) -> Any:
    """A sparse matrix with its zeros, or one of an .h5ad file in memory, if there is room."""
    if not hasattr(matrix, "toarray") and not hasattr(matrix, "to_memory"):
        return matrix
    single = matrix.dtype == np.float32
    check_size(matrix.shape[0], matrix.shape[-1], None, 4 if single else 8)
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    return (matrix if single or matrix.dtype.kind == "c" else matrix.astype(float)).toarray()


def as_table(data: Any, **roles: Any) -> Table:
    """A Table as it is; an array with the keys 1 to n; a data frame as its CSV would be read.

    A sparse matrix counts as an array, and so does the X of AnnData, under its names.
    The roles are `key`, `label`, `use`, `ignore`, `missing` and `like`, as in `read_table`.
    """
    if isinstance(data, Table):
        if roles:
            raise SettingsError(f"a Table has its roles; give {', '.join(roles)} when reading it")
        return data
    if data is None or isinstance(data, str | PathLike) or is_dataclass(data):
        raise wrong_kind("`data`", "a Table, an array or a data frame", data)
    if hasattr(data, "obs_names"):
        check_size(data.n_obs, data.n_vars, None, 4)
        source = replace(from_array(_dense(data.X)), titles=tuple(map(str, data.var_names)))
        return with_index(Roles(**roles).assign(source, guess=False), data.obs)
    data = data.to_frame() if hasattr(data, "to_frame") else data
    if not hasattr(data, "__arrow_c_stream__") and not isinstance(data, dict):
        return Roles(**roles).assign(from_array(_dense(data)), guess=False)

    import pyarrow as pa

    try:
        frame = pa.table(data)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise InputError(f"not a table of numbers and text: {error}") from error
    source = with_range_index(from_arrow(frame), frame.schema)
    return with_index(Roles(**roles).assign(source), data)
