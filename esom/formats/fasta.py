"""FASTA files, one contig at a time."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

import numpy as np

from esom.errors import InputError, Origin
from esom.ingest import AnyPath
from esom.ingest.source import BLOCK, name_of, open_bytes

LETTERS = b"ACGTURYSWKMBDHVNXacgturyswkmbdhvnx-.*"  # IUPAC's, and masks and gaps
HEADER = re.compile(r">(?<![^\n]>)")  # as ^>, but many times faster
LINE_WIDTH = 80
KEEP = "surrogateescape"  # a header goes back out byte for byte, whatever its encoding


class Contig(NamedTuple):
    name: str  # the header's first word
    header: str
    bases: bytes
    file: int  # its place among the files, from 0

    def record(self) -> bytes:
        whole = len(self.bases) // LINE_WIDTH
        lines = np.frombuffer(self.bases, f"V{LINE_WIDTH}", whole).tolist()
        rest = filter(None, [self.bases[whole * LINE_WIDTH :]])
        return b"\n".join([f">{self.header}".encode(errors=KEEP), *lines, *rest, b""])


def read_fasta(paths: Iterable[AnyPath]) -> Iterator[Contig]:
    """The contigs of these files, plain or compressed. No name may come twice."""
    seen: dict[str, Origin] = {}
    for file, path in enumerate(paths):
        with open_bytes(path) as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", KEEP)
            for record, origin in _records(text, name_of(path)):
                header, _, lines = record.partition("\n")
                name = "".join(header.split()[:1])
                bases = lines.encode(errors=KEEP).translate(None, b" \t\n")
                if not name or not name.isprintable():
                    raise InputError("a header needs a name in UTF-8", origin)
                if name in seen:
                    cause = f"the contig name {name!r} is repeated from {seen[name]}"
                    raise InputError(cause, origin)
                if odd := bases.translate(None, LETTERS):
                    raise InputError(
                        f"contig {name!r} is not DNA: it holds {chr(odd[0])!r}", origin
                    )
                seen[name] = origin
                yield Contig(name, header.rstrip(), bases, file)


def _records(text: TextIO, file: str) -> Iterator[tuple[str, Origin]]:
    """What follows each '>' that starts a line."""
    number = 1
    while not (line := text.readline(BLOCK)).startswith(">"):
        if not line:
            raise InputError("the file is empty", Origin(file))
        if line.strip() and not line.startswith(("#", ";")):
            cause = f"not FASTA: expected a '>' header, found {line.strip()[:20]!r}"
            raise InputError(cause, Origin(file, number))
        number += 1
    pieces = [line[1:]]
    while block := text.read(BLOCK) + text.readline():
        more, *starts = HEADER.split(block)
        pieces.append(more)
        for start in starts:
            yield (record := "".join(pieces)), Origin(file, number)
            number += record.count("\n")
            pieces = [start]
    yield "".join(pieces), Origin(file, number)
