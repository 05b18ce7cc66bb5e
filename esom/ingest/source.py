"""An input's bytes, and its text in blocks of whole lines."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeVar

import numpy as np
from xopen import xopen

from esom.core.choices import PACKED
from esom.errors import InputError, Origin, SettingsError
from esom.ingest import STANDARD_STREAM, AnyPath
from esom.storage.limits import MAX_EXPANSION, MAX_LINE, MAX_ROWS

SAMPLE = 200  # the lines from which a file's layout is told


HEAD = 1 << 20  # the bytes that decide a file's type and encoding
BLOCK = 1 << 20
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")

Value = TypeVar("Value")

_begun: dict[Any, tuple[ExitStack, io.BufferedReader]] = {}


def name_of(path: AnyPath) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def unpacked_name(path: AnyPath) -> str:
    """Without a last suffix that tells of compression."""
    return re.sub(PACKED, "", str(path))


def suffix_of(path: AnyPath) -> str:
    return Path(unpacked_name(path)).suffix.lower()


class Packed(io.BufferedReader):
    """Counts what is taken from it. It has no name, so that its content tells its compression."""

    name, taken = None, 0

    def read(self, size: int | None = -1) -> bytes:
        self.taken += len(data := super().read(size))
        return data

    def readinto(self, buffer: Any) -> int:
        self.taken += (count := super().readinto(buffer))
        return count


class Unpacked(io.RawIOBase):
    """Refused as soon as it expands as no real table does."""

    def __init__(self, stream: Any, packed: Packed, origin: Origin) -> None:
        self._stream, self._packed, self._origin, self._given = stream, packed, origin, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._given > max(MAX_EXPANSION * self._packed.taken, 2 * MAX_LINE):
            cause = f"it expands over {MAX_EXPANSION} times; if that is right, unpack it first"
            raise InputError(cause, self._origin)
        with refusing("compressed file", self._origin):
            self._given += (count := self._stream.readinto(buffer))
        return count


def head_of_pipe(path: AnyPath) -> bytes:
    """Its first bytes. A pipe can be opened only once, so `open_bytes` goes on from here."""
    if (pipe := _pipe(path)) and pipe not in _begun:
        stack = ExitStack()
        _begun[pipe] = stack, stack.enter_context(_open_bytes(path))
    return _begun[pipe][1].peek() if pipe else b""


def _pipe(path: AnyPath) -> tuple[int, int] | None:
    return ((found := Path(path).stat()).st_dev, found.st_ino) if Path(path).is_fifo() else None


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[io.BufferedReader]:
    stack, stream = _begun.pop(_pipe(path), (ExitStack(), None))
    with stack:
        yield stream or stack.enter_context(_open_bytes(path))


@contextmanager
def _open_bytes(path: AnyPath) -> Iterator[io.BufferedReader]:
    """A file or standard input, unpacked if it is gzip, bzip2, xz or zstd."""
    piped = str(path) == STANDARD_STREAM
    raw: Any = sys.stdin.buffer if piped else Path(path).open("rb")  # noqa: SIM115
    with Packed(raw, HEAD) as packed, xopen(packed, "rb", threads=0) as stream:
        if stream is packed:
            yield packed
        else:
            yield io.BufferedReader(Unpacked(stream, packed, Origin(name_of(path))), HEAD)


class Block(NamedTuple):
    data: bytes  # UTF-8, with LF for every line end
    line: int  # the number of the first line
    length: int  # in lines


class Text:
    """Lines to look ahead at and to skip, then the rest in blocks."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.name = name
        self.line = 1  # the number of the first line that is still to come
        self._stream = stream
        self._ahead: list[str] = []

    @classmethod
    def decode(cls, stream: io.BufferedReader, name: str, encoding: str | None = None) -> "Text":
        if encoding is None and not (head := stream.peek()).isascii():
            import chardet

            guess = chardet.detect(
                head, max_bytes=HEAD, include_encodings=ENCODINGS, no_match_encoding="cp1252"
            )
            encoding = guess["encoding"]
        try:
            return cls(io.TextIOWrapper(stream, encoding or "utf-8", "surrogateescape"), name)
        except LookupError as error:
            raise SettingsError(f"unknown encoding {encoding!r}") from error

    def origin(self, ahead: int = 0) -> Origin:
        return Origin(self.name, self.line + ahead)

    def peek(self, count: int) -> list[str]:
        """The next lines, without their ends; fewer if they are very long."""
        size = sum(map(len, self._ahead))
        while len(self._ahead) < count and (size < BLOCK // 4 or len(self._ahead) < 6):
            line = self._read(0, self.line + len(self._ahead))
            if not line:
                break
            self._encode(line, self.line + len(self._ahead))
            self._ahead.append(line.removesuffix("\n"))
            size += len(line)
        return self._ahead[:count]

    def skip(self, count: int) -> None:
        while count > 0 and (some := len(self.peek(count))):
            del self._ahead[:some]
            self._advance(some)
            count -= some

    def blocks(self, quoted: bool, width: int = 1) -> Iterator[Block]:
        """All that is left. With `quoted`, no block ends inside a quoted field."""
        text = "".join(f"{line}\n" for line in self._ahead)
        self._ahead = []
        size = min(max(BLOCK, 1000 * width), MAX_LINE)  # a block costs some time for each column
        while text := text + self._read(size, self.line):
            if quoted and '"' in text and text.count('"') % 2:
                text += self._close_quote()
            data = self._encode(text, self.line)
            length = int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))) + 1
            yield Block(data, self.line, length)
            self._advance(length)
            text = ""

    def lines(self) -> Iterator[tuple[str, Origin]]:
        """Those that are left and not blank, trimmed."""
        for block in self.blocks(quoted=False):
            for number, line in enumerate(block.data.decode().split("\n"), block.line):
                if line := line.strip():
                    yield line, Origin(self.name, number)

    def _close_quote(self) -> str:
        lines = []
        for _ in range(1000):  # a lone quote, as in 5" nail, never closes
            lines.append(self._read(0, self.line))
            if lines[-1].count('"') % 2:
                break
        return "".join(lines)

    def _advance(self, count: int) -> None:
        self.line += count
        if self.line > 2 * MAX_ROWS:
            raise InputError(f"more than the limit of {MAX_ROWS:,} rows", self.origin())

    def _read(self, size: int, line: int) -> str:
        """That many characters, and on to the end of the line."""
        try:
            text, rest = self._stream.read(size), self._stream.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise InputError(f"cannot be decoded: {error}", Origin(self.name)) from error
        if len(rest) > MAX_LINE:
            where = Origin(self.name, line + text.count("\n"))
            raise InputError(f"a line longer than the limit of {MAX_LINE:,} characters", where)
        return text + rest

    def _encode(self, text: str, line: int) -> bytes:
        try:
            if (at := text.find("\0")) < 0:
                return text.encode()
        except UnicodeEncodeError as error:
            at = error.start
        raise InputError(
            "not text, or text in an encoding that --encoding must name",
            Origin(self.name, line + text.count("\n", 0, at)),
        )


@contextmanager
def open_text(path: AnyPath, encoding: str | None = None) -> Iterator[Text]:
    with open_bytes(path) as stream:
        yield Text.decode(stream, name_of(path), encoding)


@contextmanager
def refusing(what: str, origin: Origin) -> Iterator[None]:
    """Libraries report damage with errors of every class."""
    try:
        yield
    except (InputError, SettingsError, MemoryError):
        raise
    except Exception as error:
        cause, *_address = " ".join(str(error).split())[:200].split(": <")
        raise InputError(f"not a readable {what}: {cause}", origin) from error


def read_json(path: AnyPath, make: Callable[[Any, Origin], Value], encoding: str | None) -> Value:
    """`make` raises ValueError with the cause if the document is not what it should be."""
    origin = Origin(name_of(path))
    with open_text(path, encoding) as text:
        content = b"".join(block.data for block in text.blocks(quoted=False))
    try:
        return make(json.loads(content, parse_float=_number), origin)
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg}", origin._replace(line=error.lineno)) from error
    except (ValueError, RecursionError) as error:
        raise InputError(str(error), origin) from error


def _number(digits: str) -> float:
    """To JSON, 3.0 is as whole as 3."""
    return int(number) if (number := float(digits)).is_integer() else number
