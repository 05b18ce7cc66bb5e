"""Stacking blocks of rows into arrays: in memory, or in scratch files that are then mapped."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from esom.errors import InputError, Origin
from esom.storage.arrays import as_text, is_text
from esom.storage.blocks import BLOCK, blocks, each_block, in_memory
from esom.storage.limits import check_memory, memory

MOST_FILES = 64  # of one table, as a process may have few open; further columns stay in memory
ALWAYS, NEVER = 0, math.inf  # as limits


def spill_limit(*arrays: Any) -> float:
    """The limit that keeps what is made from these arrays where they are."""
    return NEVER if in_memory(*arrays) else ALWAYS


def piled(parts: Iterable[dict[Any, np.ndarray]], limit: float, rows: int = 0) -> dict[Any, Any]:
    """Each name's blocks as one array; on disk if together they have more than `limit` bytes.

    `rows` is how many to expect. Text always stays in memory.
    """
    piles: dict[Any, Pile] = {}
    for block in parts:
        piles = piles or {name: Pile(rows) for name in block}
        length = max(map(len, block.values()))
        count = max(rows, length + max(pile.count for pile in piles.values()))
        numbers = [name for name, array in block.items() if array.size and not is_text(array)]
        if count * sum(block[name][:1].nbytes for name in numbers) > limit:
            for name in numbers[:MOST_FILES]:
                piles[name].spill()
        for name, pile in piles.items():
            pile.add(block[name])
        check_memory(sum(pile.held for pile in piles.values()), f"{count:,} rows")
    return {name: pile.array() for name, pile in piles.items()}


def stacked(parts: Iterable[np.ndarray], limit: float, rows: int = 0) -> np.ndarray:
    return piled(({0: block} for block in parts), limit, rows)[0]


def counted(span: range, limit: float) -> np.ndarray:
    """np.arange, as a pile."""
    parts = (span[at : at + BLOCK // 8] for at in range(0, len(span), BLOCK // 8))
    return stacked(
        (np.arange(part.start, part.stop, part.step) for part in parts), limit, len(span)
    )


def side_by_side(columns: Sequence[np.ndarray], count: int, dtype: Any, limit: float) -> np.ndarray:
    def joined(at: slice) -> np.ndarray:
        block = np.empty((at.stop - at.start, len(columns)), dtype)
        for start in range(0, len(block), 4096):  # in pieces that fit the cache
            rows = slice(at.start + start, min(at.start + start + 4096, at.stop))
            for j, column in enumerate(columns):
                block[start : start + 4096, j] = column[rows]
        return block

    if not columns or not count:
        return np.empty((count, len(columns)), dtype)
    row = len(columns) * np.dtype(dtype).itemsize
    whole = [slice(0, count)] if limit == NEVER else blocks(*columns, size=256 * row, row=row)
    return stacked(map(joined, whole), limit, count)


class Pile:
    """An array that grows at its end. Its type widens to hold every block."""

    def __init__(self, expected: int) -> None:
        self.count, self._expected = 0, expected
        self._room: Any = None  # the rows and space for more; with a file, only their type
        self._file: IO[bytes] | None = None

    @property
    def held(self) -> int:
        return self._room[: self.count].nbytes

    def spill(self) -> None:
        if self._file is None and (self._room is None or not is_text(self._room)):
            self._restart(None if self._room is None else self._room.dtype, spill=True)

    def add(self, block: np.ndarray) -> None:
        if self._room is None:
            self._room = block[:0].copy()
        dtype = self._room.dtype
        if block.dtype != dtype:
            dtype = np.dtype(object) if is_text(block) else np.promote_types(dtype, block.dtype)
            if dtype != self._room.dtype:
                self._restart(dtype, spill=self._file is not None and dtype.kind != "O")
            block = _cast(block, dtype)
        start, self.count = self.count, self.count + len(block)
        if self._file:
            with _scratch():
                self._file.write(np.ascontiguousarray(block).data)
        elif not start and self.count == self._expected and block.flags.owndata:
            self._room = block
        else:
            if self.count > len(self._room):
                self._grow(start)
            self._room[start : self.count] = block

    def array(self) -> np.ndarray:
        shape = (self.count, *self._room.shape[1:])
        if self._file is None:
            if self._room.shape != shape:
                self._room.resize(shape, refcheck=False)
            return self._room
        with _scratch(), self._file as file:
            file.flush()
            return np.asarray(np.memmap(file, self._room.dtype, "r+", shape=shape))

    def _grow(self, filled: int) -> None:
        # Room that is never filled costs no memory, so the array grows in a few long strides.
        row = self._room.itemsize * math.prod(self._room.shape[1:])
        room = min((2 if is_text(self._room) else 12) * self.count, memory() / 2 / max(row, 1))
        room = self._expected if self.count <= self._expected else max(int(room), self.count)
        old, self._room = self._room, np.empty((room, *self._room.shape[1:]), self._room.dtype)
        self._room[:filled] = old[:filled]

    def _restart(self, dtype: Any, spill: bool) -> None:
        old = each_block(lambda block: _cast(block, dtype), self.array()) if self.count else ()
        self.count, self._room, self._file = 0, None, None
        if spill:
            with _scratch():  # it has no name, so even a kill leaves nothing behind
                self._file = tempfile.TemporaryFile(prefix="esom-")  # noqa: SIM115
        for block in old:
            self.add(block)


def _cast(block: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return as_text(block) if dtype.kind == "O" else block.astype(dtype, copy=False)


@contextmanager
def _scratch() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"no scratch file for a large table: {error.strerror}; set TMPDIR to another folder"
        raise InputError(cause, Origin(tempfile.gettempdir())) from error
