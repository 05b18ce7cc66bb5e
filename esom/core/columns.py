"""A table as its source holds it, before its columns have roles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np

from esom.errors import InputError, Origin, SettingsError
from esom.storage.arrays import all_distinct


@dataclass(frozen=True, eq=False)
class Columns:
    titles: tuple[str, ...] | None
    numbers: np.ndarray  # the columns that are not among `others`, side by side
    others: dict[int, np.ndarray]  # by their place in the source
    lines: np.ndarray | None = None  # on which each row starts
    origin: Origin | None = None
    indexes: int = 0  # how many of the first columns were a data frame's index
    comments: Sequence[Any] = ()  # in which a file of ours says what its table was made from
    # What a text file's columns need for the role that they will get:
    decimals: dict[int, int] = field(default_factory=dict)  # the least that each is spelled with
    spelled: dict[int, np.ndarray] = field(default_factory=dict)  # the cells, if 1.10 is not 1.1
    faults: dict[int, tuple[int, str]] = field(default_factory=dict)  # a word's row, and the cause

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + len(self.others)

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(self.titles or [""] * self.width)

    def separate(self) -> list[np.ndarray]:
        numbers = iter(self.numbers.T)
        return [self.others[j] if j in self.others else next(numbers) for j in range(self.width)]

    def fault(self, row: int, cause: str) -> InputError:
        if self.origin is None or self.lines is None:
            return InputError(f"row {row + 1}: {cause}", self.origin)
        return InputError(cause, Origin(self.origin.file, int(self.lines[row])))

    def check_keys(self, keys: np.ndarray) -> np.ndarray:
        """These keys of the rows, unless one is repeated."""
        if not all_distinct(keys):
            _, first, group = np.unique(keys, return_index=True, return_inverse=True)
            row = np.argmax(first[group] != np.arange(len(keys)))
            earlier = first[group[row]]
            at = f"row {earlier + 1}" if self.lines is None else f"line {self.lines[earlier]}"
            raise self.fault(int(row), f"key {keys.tolist()[row]!r} is repeated from {at}")
        return keys


def find_columns(patterns: str | int | Iterable[str | int], names: Sequence[str]) -> list[int]:
    """Places of columns given by name, wildcard, number from 1, range, or a list with commas."""
    places: dict[int, None] = {}
    for pattern in map(str, [patterns] if isinstance(patterns, str | int) else patterns):
        first, _, last = pattern.partition("-")
        found = [j for j, name in enumerate(names) if name == pattern] or [
            j for j, name in enumerate(names) if fnmatchcase(name.lower(), pattern.lower())
        ]
        if not found and "," in pattern:
            found = find_columns(map(str.strip, pattern.split(",")), names)
        elif not found and first.isdecimal() and (last or first).isdecimal():
            inside = 1 <= int(first) <= int(last or first) <= len(names)
            found = list(range(int(first) - 1, int(last or first))) if inside else []
        if not found:
            some = ", ".join(names[:12]) + f" and {len(names) - 12} more" * (len(names) > 12)
            raise SettingsError(f"no column {pattern!r} among {some}")
        places |= dict.fromkeys(found)
    return list(places)


def distinct_names(titles: Iterable[str]) -> list[str]:
    """A name for each column: its title, with a count if that is repeated, or its place."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for place, title in enumerate(titles, 1):
        name = stem = title or f"column {place}"
        while name in names:
            seen[stem] += 1
            name = f"{stem}.{seen[stem]}"
        names[name] = None
    return list(names)
