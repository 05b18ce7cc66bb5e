"""A table whose partitions stay on the Dask workers that read them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from esom.core.table import Result, Table, concatenated
from esom.errors import NoRows, SettingsError
from esom.formats.partitions import FirstFile, check_keys, files_of, origin_of
from esom.formats.tables import read_table
from esom.ingest import STANDARD_STREAM, AnyPath
from esom.storage.blocks import each_block, within
from esom.storage.piles import ALWAYS, NEVER, stacked
from esom.storage.workers import Recipe, Workers, connected, extended

log = logging.getLogger(__name__)


@contextmanager
def scatter(
    path: AnyPath | Iterable[AnyPath],
    scheduler: Any = "local",
    workers: int | None = None,
    **options: Any,
) -> Iterator[Table]:
    """Like `read_table`, but each file is read by a Dask worker, to `train` and `project` there.

    The scheduler is an address, a Dask client, or "local" for `workers` processes on this machine.
    """
    files = files_of(path)
    if Path(STANDARD_STREAM) in files:
        raise SettingsError("workers read files, not standard input")
    if workers is not None and (scheduler != "local" or workers < 1):
        raise SettingsError("only a local scheduler takes a number of workers or threads, from 1")
    files = [file.absolute() for file in files]

    def read(_: None, file: Path) -> Table | None:
        try:
            return read_table(file, stream=True, **options)
        except NoRows:
            return None

    with connected(scheduler, workers) as pool:
        recipe = extended((), read)
        lengths = list(pool.run(files, recipe, lambda table, _: len(table or ())))
        parts = Parts(pool, recipe, {f: n for f, n in zip(files, lengths, strict=True) if n})
        if not parts.lengths:
            raise NoRows("no rows of data", origin_of(files))
        [first_file] = pool.run([*parts.lengths][:1], recipe, lambda table, _: FirstFile(table))
        each = list(parts.each(lambda table, _: table.numbering))
        numbering = first_file.numbering(each, list(parts.lengths.values()))
        table = replace(parts.changed(first_file.conformed), numbering=numbering)
        _check_keys(table, parts.lengths)
        log.info("%s rows in %d files, on the workers.", f"{len(table):,}", len(files))
        yield table


class Parts(NamedTuple):
    """The files that have rows, and the way from each to its table."""

    workers: Workers
    recipe: Recipe
    lengths: dict[Path, int]

    def each(self, task: Callable[[Table, int], Result]) -> Iterator[Result]:
        """In order, `task(partition, number of its first row)`."""
        return self.workers.run(list(self.lengths), self.recipe, self._by_file(task))

    def changed(self, change: Callable[[Table, int], Table]) -> "Scattered":
        changed = self._replace(recipe=extended(self.recipe, self._by_file(change)))
        heads, lengths, levels = zip(*changed.each(_outline), strict=True)
        parts = changed._replace(
            lengths={f: n for f, n in zip(self.lengths, lengths, strict=True) if n}
        )
        head, dtype = heads[0], np.result_type(*{each.values.dtype for each in heads})
        return Scattered(
            Column(parts, "keys", (sum(lengths),), head.keys.dtype),  # type: ignore[arg-type]
            Column(parts, "values", (sum(lengths), head.values.shape[1]), dtype),  # type: ignore[arg-type]
            head.columns,
            {name: np.concatenate([each[name] for each in levels]) for name in head.categories},
            origin=origin_of(list(self.lengths)),
            order=head.order,
            reading=head.reading,
            preparation=head.preparation,
            unasked=head.unasked,
            channels=head.channels,
        )

    def _by_file(self, task: Callable[[Table, int], Result]) -> Callable[[Table, Path], Result]:
        firsts = dict(zip(self.lengths, accumulate(self.lengths.values(), initial=0), strict=False))
        return lambda table, file: task(table, firsts[file])


@dataclass(frozen=True)
class Column:
    """Stands in for a table's keys or values, in the functions of `storage.blocks`."""

    parts: Parts
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype

    size = property(lambda self: int(np.prod(self.shape)))
    itemsize = property(lambda self: self.dtype.itemsize)

    def __len__(self) -> int:
        return self.shape[0]

    def each_part(self, task: Callable[[np.ndarray, int], Result]) -> Iterator[Result]:
        name = self.name
        return self.parts.each(lambda table, first: task(getattr(table, name), first))

    def __getitem__(self, *_: Any, **__: Any) -> NoReturn:
        raise SettingsError(
            "rows on a cluster serve train and project; read them for anything else"
        )

    __array__ = __getitem__


class Scattered(Table):
    """It has no extras, and its categories hold only their levels."""

    keys: Any

    def take(self, rows: np.ndarray) -> Table:
        distinct, places = np.unique(rows, return_inverse=True)
        found = self.keys.parts.each(
            lambda table, first: table.take(within(distinct - first, slice(0, len(table))))
        )
        return replace(
            concatenated(found, NEVER).take(places), origin=self.origin, numbering=self.numbering
        )

    def each_block(self, task: Callable[[Table], Result], **sizes: int) -> Iterator[Result]:
        found = self.keys.parts.each(lambda table, _: list(table.each_block(task, **sizes)))
        return chain.from_iterable(found)

    def changed(self, change: Callable[[Table], Table]) -> Table:
        changed = self.keys.parts.changed(lambda table, _: change(table))
        return replace(changed, numbering=self.numbering)


def _outline(table: Table, first: int) -> tuple[Table, int, dict[str, np.ndarray]]:
    levels = {name: np.array([*set(cells)], object) for name, cells in table.categories.items()}
    return table.without_rows(), len(table), levels


def _check_keys(table: Table, lengths: dict[Path, int]) -> None:
    """The keys have to travel only if the files' ranges of them overlap."""
    spans = sorted(each_block(lambda keys: (keys.min(), keys.max()), table.keys))
    if any(before[1] >= after[0] for before, after in pairwise(spans)):
        keys = stacked(each_block(np.copy, table.keys), ALWAYS)
        check_keys(keys, list(lengths), list(lengths.values()))
