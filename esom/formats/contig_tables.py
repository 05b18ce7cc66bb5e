"""Tables with a line for each contig: its depth in each sample, or its bin."""

import re
import statistics
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esom.core.columns import Columns
from esom.errors import InputError, Origin
from esom.formats.header import untabbed
from esom.ingest import AnyPath
from esom.ingest.cells import Spelling, find_decimal, looks_numeric
from esom.ingest.layout import BLANKS, Kind, Layout, split, trimmed
from esom.ingest.rows import read_rows
from esom.ingest.source import SAMPLE, Text, name_of, open_bytes, unpacked_name
from esom.storage.arrays import each_distinct

ALIGNMENTS = (b"BAM\1", b"CRAM\2", b"CRAM\3", b"@HD\tVN", b"@SQ\tSN")
# Titles, in lower case and with one blank between words.
NAME = re.compile(r"(contig|scaffold|sequence) ?(name|id)?|rname")
LENGTH = re.compile(r"((contig|seq|sequence) ?)?(len|length|size)( bp)?|endpos")
TOTAL = r"(total|sum|mean|average)( ?(avg|depth|coverage|cov))*"
RATE = r"reads per base|rpkm|tpm"  # depths in another unit
NO_DEPTH = (
    r"var|variance|sd|stdev|std( dev)?|len|length|gc( ?content)?|(mean)?(mapq|baseq)|quality|count"
    r"|(num)?reads|(cov)?bases|fraction|percent|breadth|anir|(start|end)(pos)?"
)
# The depths are the columns that match the first of these that any column matches.
DEPTHS = (
    r"meandepth|avg fold",  # samtools coverage and BBMap
    r".+(?<! trimmed) mean",  # CoverM
    r".+ trimmed mean",
    rf"(?!({TOTAL}|(.* )?({RATE}|{NO_DEPTH}))$).+",  # the samples' own names
    *(rf"(.* )?{rate}" for rate in RATE.split("|")),
    TOTAL,
)
# A lone column with such a title does not say which sample it is of.
ANY_SAMPLE = re.compile(r"meandepth|avg fold|")
BIN = re.compile(r"(bin|cluster) ?(id|name|number)?")
NO_BIN = re.compile(r"|-\d+|none|un(binned|assigned|classified)", re.IGNORECASE)


class Depths(NamedTuple):
    samples: list[str]
    values: np.ndarray  # contigs x samples; missing for a contig that the table lacks


def read_depths(path: AnyPath, lengths: Mapping[str, int]) -> Depths:
    """The depths of the contigs of these names and lengths, in their order."""
    with _open(path, lengths) as head:
        titles, words = head.titles or ("",) * head.width, head.words or [""] * head.width
        name, others = head.name, head.others
        numeric = [j for j in others if any(map(looks_numeric, head.columns[j]))] or others
        length = [j for j in numeric if LENGTH.fullmatch(words[j])][:1]
        places = [j for j in numeric if j not in length]
        if head.titles:
            matches = ([j for j in places if re.fullmatch(each, words[j])] for each in DEPTHS)
            paired = [j for j in places if f"{words[j]} var" in words]  # as by MetaBAT
            places = paired or next(filter(None, matches), [])
        if not places:
            raise head.fault("expected a contig's name, then its mean depth in each sample")
        rows = head.read(numbers=places + length)
    columns = rows.separate()
    found = {name: row for row, name in enumerate(rows.check_keys(_names(columns[name])))}
    listed = np.array([found.get(name, -1) for name in lengths])
    known = listed[listed >= 0]
    if not known.size:
        raise _none_of(lengths, rows.origin)
    bases = np.fromiter(lengths.values(), int)[listed >= 0]
    for j in length:
        # MetaBAT writes six digits. Assemblers reuse names, so this catches another run's table.
        for i in np.flatnonzero(~np.isclose(columns[j][known], bases, rtol=1e-5))[:1]:
            raise rows.fault(
                known[i],
                f"contig {columns[name][known[i]]!r} has {columns[j][known[i]]:,.0f} bases here "
                f"and {bases[i]:,} in the FASTA; is the table from another assembly?",
            )
    for j in places:
        column = f"column {titles[j]!r}" if titles[j] else f"column {j + 1}"
        for row in np.flatnonzero(~(columns[j] >= 0))[:1]:
            cause = "a depth is below 0" if columns[j][row] < 0 else "expected a number"
            raise rows.fault(row, f"{column}: {cause}")
        if np.allclose(columns[j][known], bases, rtol=1e-5):
            cause = f"{column} holds the contigs' lengths, so it is unclear which hold depths"
            raise InputError(f"{cause}; keep the tool's titles, or only the depths", rows.origin)
    stem = Path(unpacked_name(name_of(path))).stem
    samples = [stem if ANY_SAMPLE.fullmatch(words[j]) else titles[j] for j in places]
    values = np.column_stack([columns[j] for j in places])[listed]
    return Depths(samples, np.where(listed[:, None] >= 0, values, np.nan))


def read_bins(path: AnyPath, contigs: Iterable[str], zero: str | None = None) -> dict[str, str]:
    """The bin of each binned contig, as the table spells it. `zero` is "unbinned" or "bin"."""
    names = set(contigs)
    with _open(path, names) as head:
        name, places = head.name, head.others
        if len(places) > 1:
            places = [j for j in places if head.words and BIN.fullmatch(head.words[j])]
        if len(places) != 1:
            raise head.fault("expected two columns, contig and bin, or one with the title 'bin'")
        rows = head.read(numbers=[])
    listed = rows.check_keys(_names(rows.others[name])).tolist()
    if names.isdisjoint(listed):
        raise _none_of(names, rows.origin)
    for row, contig in enumerate(listed):
        if contig not in names:
            raise rows.fault(row, f"contig {contig!r} is not in the FASTA files")
    labels = each_distinct(_label, rows.others[places[0]].tolist()).tolist()
    if head.titles and head.titles[places[0]] in labels:  # so these were no titles
        raise InputError(f"contig {head.titles[name]!r} is not in the FASTA files", rows.origin)
    if zero is None and "0" in labels:
        zero = _meaning_of_zero(head.words, labels, len(listed) == len(names), rows.origin)
    return {
        contig: label
        for contig, label in zip(listed, labels, strict=True)
        if not NO_BIN.fullmatch(label) and (label != "0" or zero == "bin")
    }


def _label(cell: str) -> str:
    """A whole number has one spelling, whatever a spreadsheet made of it."""
    with suppress(ValueError):
        return "" if Spelling().is_missing(cell) else str(Spelling().whole(cell))
    return cell.strip()


def _none_of(contigs: Iterable[str], origin: Origin | None) -> InputError:
    return InputError(f"it lists none of the contigs, such as {min(contigs)!r}", origin)


def _meaning_of_zero(titles: list[str], labels: list[str], whole: bool, origin: Any) -> str:
    """esom and MetaBAT list unbinned contigs under 0. CONCOCT and SemiBin count bins from 0."""
    if titles == ["contig id", "cluster id"] or "binid" in titles or "-1" in labels:
        return "bin"
    if whole or titles in ([], ["contigname", "clusterid"]):
        return "unbinned"
    cause = "it lists only some contigs, so 0 may be a bin; say --zero bin or --zero unbinned"
    raise InputError(cause, origin)


def write_lines(rows: Iterable[Iterable[Any]], path: Path) -> None:
    """Between tabs and never in quotes, as the tools that read contig names expect."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            cells = ("" if cell is None or cell != cell else untabbed(cell) for cell in row)
            file.write("\t".join(cells) + "\n")


class Head:
    """A table's titles and first rows. Only these contigs' names tell a row from a title."""

    def __init__(self, text: Text, contigs: Container[str]) -> None:
        lines = text.peek(SAMPLE)
        last = next((line for line in reversed(lines) if line.strip()[:1] not in "#"), "")
        self.text = text
        self.delimiter = next((mark for mark in "\t;," if mark in last), BLANKS)
        rows = {index: row for index, row in split(lines, self.delimiter) if trimmed(row)}
        if not rows:
            raise self.fault("the file is empty")
        data = [
            index
            for index, row in rows.items()
            if not row[0].lstrip().startswith("#") and not NAME.fullmatch(row[0].lower())
            if any(name in contigs for name in _names(row)) or _mostly_numbers(row[1:])
        ]
        if not data:
            cause = "no rows of data about these contigs"
            raise InputError(cause, text.origin(max(rows)))
        self.width = statistics.mode(len(rows[index]) for index in data)
        body = [index for index in data if len(rows[index]) == self.width]
        self.columns = list(zip(*(rows[index] for index in body), strict=True))
        above = [row for index, row in rows.items() if index < data[0]]
        # R gives its row names no title.
        fitting = [row for row in above if 1 < len(row) in (self.width - 1, self.width)]
        titles = max(reversed(fitting), key=lambda row: len(set(row)), default=None)
        self.titles = titles and ("",) * (self.width - len(titles)) + tuple(map(str.strip, titles))
        self.words = [" ".join(re.findall(r"[^\W_]+", t.lower())) for t in self.titles or ()]
        # The column of the names: by its title, or else the first with the most contigs.
        merits = [sum(name in contigs for name in {*_names(column)}) for column in self.columns]
        titled = (j for j, word in enumerate(self.words) if NAME.fullmatch(word))
        self.name = next(titled, merits.index(max(merits)))
        self.others = [j for j in range(self.width) if j != self.name]
        text.skip(data[0])

    def fault(self, cause: str) -> InputError:
        return InputError(cause, self.text.origin())

    def read(self, numbers: list[int]) -> Columns:
        """All rows, with numbers in these columns and text in the rest."""
        kinds = tuple(Kind.NUMBER if j in numbers else Kind.TEXT for j in range(self.width))
        spelling = Spelling(find_decimal(cell for j in numbers for cell in self.columns[j]))
        layout = Layout(kinds, self.delimiter, spelling, self.titles or None)
        return read_rows(self.text, layout, Origin(self.text.name))


@contextmanager
def _open(path: AnyPath, contigs: Container[str]) -> Iterator[Head]:
    with open_bytes(path) as stream:
        if stream.peek().startswith(ALIGNMENTS):
            command = "jgi_summarize_bam_contig_depths --outputDepth depth.tsv SORTED.bam ..."
            cause = f"it holds alignments, not a table; make one with `{command}`"
            raise InputError(cause, Origin(name_of(path)))
        yield Head(Text.decode(stream, name_of(path)), contigs)


def _mostly_numbers(cells: list[str]) -> bool:
    """The first must be one: samples may have numbers as titles, but MetaBAT's lengths do not."""
    numbers = list(map(looks_numeric, cells))
    return 2 * sum(numbers) > len(cells) and numbers[0]


def _names(cells: Iterable[str]) -> np.ndarray:
    """Some tools write a contig's whole header."""
    return np.array(["".join(cell.split()[:1]) for cell in cells], object)
