"""The largest inputs that are accepted, all far above real use."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from esom.errors import InputError, Origin, SettingsError, TooLarge

MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 100_000
MAX_LINE = 16_000_000  # characters
MAX_EXPANSION = 400  # of gzip data, whose own limit is about 1000
MAX_NEURONS = 25_000_000
MAX_PIXELS = 250_000_000
MAX_OUTLINE_SPAN = 100_000  # cells that one region's polygon spans, each way
MAX_CONFUSED_CLASSES = 2_000
MAX_CORRELATED_COLUMNS = 2_000


@cache
def memory() -> float:
    """The bytes that the machine has, or its container if that is less."""
    found = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        found.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):
            found.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(found)


def largest_in_memory() -> float:
    """The bytes of a table above which the commands that can stream it do so."""
    given = os.getenv("ESOM_TABLE_MB")
    if given and not given.isdecimal():
        raise SettingsError(f"ESOM_TABLE_MB is a whole number of megabytes, not {given!r}")
    return int(given) * 1e6 if given else min(200e6, memory() / 16)


def check_memory(size: int, what: str, origin: Origin | None = None) -> None:
    """Refuse, before allocating, what would leave no room to work on it."""
    if size > memory() / 2:
        raise TooLarge(
            f"{what} would take {size / 1e9:,.1f} GB, over half of the {memory() / 1e9:,.1f} GB "
            "of memory",
            origin,
        )


def check_size(rows: int, columns: int, origin: Origin | None, cell: int = 8) -> None:
    for count, limit, what in (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"):
        if count > limit:
            raise InputError(f"{count:,} {what} are more than the limit of {limit:,}", origin)
    check_memory(rows * columns * cell, f"{rows:,} x {columns:,} values", origin)
