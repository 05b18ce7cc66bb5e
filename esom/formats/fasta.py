"""FASTA files, one contig at a time."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

import numpy as np

from esom.errors import InputError, Origin, SettingsError
from esom.ingest import AnyPath
from esom.ingest.source import name_of, open_bytes

LETTERS = b"ACGTURYSWKMBDHVNXacgturyswkmbdhvnx-.*"  # IUPAC's, and masks and gaps
LINE_WIDTH = 80
BLOCK = 1 << 16
KEEP = "surrogateescape"  # a header goes back out byte for byte, whatever its encoding


class Contig(NamedTuple):
    name: str  # the header's first word
    header: str
    bases: bytes
    file: int  # its place among the files, from 0


def fasta_paths(fasta: AnyPath | Sequence[AnyPath]) -> list[AnyPath]:
    paths = [fasta] if isinstance(fasta, str | os.PathLike) else list(fasta)
    if not paths:
        raise SettingsError("give at least one FASTA file")
    return paths


def read_fasta(paths: Iterable[AnyPath]) -> Iterator[Contig]:
    """The contigs of these files, plain or gzip. No name may come twice."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    seen: dict[str, tuple[AnyPath, int]] = {}
    for file, path in enumerate(paths):
        with _open(path) as text:
            for record, (header, letters) in enumerate(SimpleFastaParser(_lines(text, path))):
                name, bases = "".join(header.split()[:1]), letters.encode(errors=KEEP)
                if not name or not name.isprintable():
                    raise InputError("a header needs a name in UTF-8", _origin(path, record))
                if name in seen:
                    cause = f"the contig name {name!r} is repeated from {_origin(*seen[name])}"
                    raise InputError(cause, _origin(path, record))
                if odd := bases.translate(None, LETTERS):
                    cause = f"contig {name!r} is not DNA: it holds {chr(odd[0])!r}"
                    raise InputError(cause, _origin(path, record))
                seen[name] = path, record
                yield Contig(name, header, bases, file)


def write_contig(contig: Contig, file: BinaryIO) -> None:
    whole = len(contig.bases) // LINE_WIDTH
    lines = np.frombuffer(contig.bases, f"V{LINE_WIDTH}", whole).tolist()
    rest = filter(None, [contig.bases[whole * LINE_WIDTH :]])
    file.write(b"\n".join([f">{contig.header}".encode(errors=KEEP), *lines, *rest, b""]))


@contextmanager
def _open(path: AnyPath) -> Iterator[TextIO]:
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, "utf-8-sig", KEEP)


def _lines(text: TextIO, path: AnyPath) -> Iterator[str]:
    """From the first header on. The parser would pass over anything before it in silence."""
    for number, line in enumerate(text, 1):
        if line.startswith(">"):
            # Splitting blocks takes half the time of reading lines.
            blocks = iter(lambda: text.read(BLOCK) + text.readline(), "")
            return chain([line], filter(None, chain.from_iterable(b.split("\n") for b in blocks)))
        if line.strip() and not line.startswith(("#", ";")):
            cause = f"not FASTA: expected a '>' header, found {line.strip()[:20]!r}"
            raise InputError(cause, Origin(name_of(path), number))
    raise InputError("the file is empty", Origin(name_of(path)))


def _origin(path: AnyPath, record: int) -> Origin:
    """The parser counts no lines, so a file with a fault is read again to find the header."""
    if not Path(path).is_file():
        return Origin(name_of(path))
    with _open(path) as text:
        headers = (number for number, line in enumerate(text, 1) if line.startswith(">"))
        return Origin(name_of(path), next(islice(headers, record, None), None))
