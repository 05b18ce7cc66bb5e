"""Choosing rows, and shuffling them for a control."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis.masks import classify
from esom.core.align import align, classes_for
from esom.core.arguments import checked
from esom.core.classes import Classes, ClassStyle, classes_of
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.regions import Regions
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.storage.arrays import is_text

log = logging.getLogger(__name__)

STYLES = {0: ClassStyle("dropped", (200, 200, 200)), 1: ClassStyle("kept", (213, 94, 0))}


def select(data: Any, **criteria: Any) -> Table:
    """The rows that `selection` keeps, with their keys and all their columns."""
    table = as_table(data)
    kept = selection(table, **criteria).numbers == 1
    if not kept.any():
        raise InputError("no row is left; a .cls can hold an empty selection", table.origin)
    return table.take(kept)


@checked  # `select` passes its criteria on
def selection(
    data: Any,
    *,
    keys: Iterable[int | str] | None = None,
    in_class: Iterable[int | str] = (),
    classes: Any = None,
    regions: Regions | None = None,
    outliers: float | None = None,
    like: Any = None,
    map: Map | None = None,
    drop: bool = False,
) -> Classes:
    """Class 1 for the rows that meet every criterion and 0 for the others; `drop` swaps the two.

    `in_class` holds numbers or names from `classes`, from `regions` on `map`, or else from the
    table's label; regions alone mean any of their classes. `outliers` is a least `outlier_scores`.
    """
    table = as_table(data)
    wanted = [in_class] if isinstance(in_class, int | np.integer | str) else list(in_class)
    if keys is None and not wanted and regions is None and outliers is None:
        raise SettingsError("choose rows by keys, class, regions or outlier score")
    if (map is None) != (regions is None and outliers is None):
        raise SettingsError("a map goes with regions or an outlier score, and these need one")
    if classes is not None and (regions is not None or not wanted):
        raise SettingsError("a file of classes goes with the classes to choose, and not regions")
    if outliers is not None and np.isnan(outliers):
        raise SettingsError("the outlier score must be a number")
    if like is not None and outliers is None:
        raise SettingsError("rows to compare with go with an outlier score")

    meets = np.ones(len(table), bool)
    if keys is not None:
        meets &= among_keys(table, np.array(list(keys)))
    if regions is not None and map is not None:
        drawn = align(regions, map).mask(map.grid)
        numbers = classify(table, drawn, map).numbers
        meets &= np.isin(numbers, numbers_named(wanted, drawn)) if wanted else numbers != 0
    elif wanted:
        classes = classes_of(table) if classes is None else classes_for(classes, table)
        meets &= np.isin(classes.of(table.keys), numbers_named(wanted, classes))
    if outliers is not None and map is not None:
        from esom.analysis.quality import outlier_scores

        meets &= outlier_scores(map, table, like=like) >= outliers
    kept = meets != drop
    log.info("Kept %s of %s rows.", f"{kept.sum():,}", f"{len(kept):,}")
    return Classes(table.keys, kept.astype(np.int64), dict(STYLES), numbering=table.numbering)


def among_keys(table: Table, keys: np.ndarray) -> np.ndarray:
    """Ids that are text are looked up in the first column that holds any of them."""
    if keys.dtype == bool:
        raise SettingsError("keys are numbers or text ids; `Table.take` goes by true and false")
    wanted = set(keys.tolist())
    columns = [table.keys]
    if is_text(keys):
        columns = [column for column in table.fields().values() if is_text(column)]
    for ids in (column.tolist() for column in columns):
        if not wanted or not wanted.isdisjoint(ids):
            if strays := wanted.difference(ids):
                log.info(
                    "%d listed keys, such as %r, are not in the data.", len(strays), min(strays)
                )
            return np.array([each in wanted for each in ids])
    raise InputError(f"none of the listed keys, such as {min(wanted)!r}, is here", table.origin)


def numbers_named(wanted: Iterable[int | str], classes: Classes) -> list[int]:
    """Classes given by name, by number, or as a list with commas."""
    present = sorted({*np.unique(classes.numbers).tolist(), *classes.styles})
    numbers: list[int] = []
    for word in map(str, wanted):
        found = [number for number in present if classes.name(number) == word]
        found = found or [number for number in present if str(number) == word]
        if not found and "," not in word:
            known = ", ".join(classes.name(number) for number in present[:12])
            raise SettingsError(f"no class {word!r} among {known}" + ", ..." * (len(present) > 12))
        numbers += found or numbers_named(map(str.strip, word.split(",")), classes)
    return numbers


def shuffle(data: Any, seed: int = 0) -> Table:
    """Permute each column of data by itself. Keys, the label and ignored columns stay in place."""
    table, random = as_table(data), np.random.default_rng(seed)
    return replace(
        table,
        values=random.permuted(table.values, axis=0),
        categories={name: random.permutation(each) for name, each in table.categories.items()},
    )
