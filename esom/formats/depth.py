"""Read depth by contig and sample, as MetaBAT's jgi_summarize_bam_contig_depths writes it."""

import re
from dataclasses import dataclass

import numpy as np

from esom.core.columns import Columns
from esom.core.guessing import IGNORED, hint
from esom.core.roles import Roles
from esom.errors import InputError
from esom.ingest import AnyPath
from esom.ingest.delimited import read_delimited
from esom.ingest.options import Options
from esom.ingest.source import open_text
from esom.storage.arrays import as_text, is_text

# MetaBAT's titles, as `_role` spells them.
NAME, LENGTH, TOTAL, VARIANCE = "contigname", "contiglen", "totalavgdepth", "var"


@dataclass(frozen=True, eq=False)
class Depths:
    contigs: list[str]
    samples: tuple[str, ...]
    values: np.ndarray  # contigs x samples
    lengths: np.ndarray | None
    source: Columns  # knows each row's line


def read_depths(path: AnyPath) -> Depths:
    """A line of titles, then a contig's name and numbers; lengths and variances are optional."""
    with open_text(path) as text:
        rows = read_delimited(text, Options(Roles(ignore=1), header=True))
    names, columns, roles = rows.names, rows.separate(), list(map(_role, rows.names))
    first = roles.index(NAME) if NAME in roles else 0
    spare = [not title or hint(title, j)[1] == IGNORED for j, title in enumerate(rows.titles or ())]
    remarks = [j for j, column in enumerate(columns) if is_text(column) and spare[j]]
    numeric = [j for j, role in enumerate(roles) if role != VARIANCE and j not in (first, *remarks)]
    for j in numeric:
        cells = np.full(len(rows), np.nan) if is_text(columns[j]) else columns[j]
        if (bad := np.flatnonzero(~(cells >= 0))).size:
            cause = "a depth is below 0" if cells[bad[0]] < 0 else "expected a number"
            raise rows.fault(bad[0], f"column {names[j]!r}: {cause}")
    places = [j for j in numeric if roles[j] != LENGTH]
    if not (places := [j for j in places if roles[j] != TOTAL] or places):
        raise InputError("expected titles: contigName, then a column for each sample", rows.origin)
    contigs = np.array(["".join(cell.split()[:1]) for cell in as_text(columns[first])], object)
    return Depths(
        rows.check_keys(contigs).tolist(),
        tuple(names[j] for j in places),
        np.column_stack([columns[j] for j in places]).astype(float),
        columns[roles.index(LENGTH)] if LENGTH in roles else None,
        rows,
    )


def _role(title: str) -> str:
    """Whatever case and spacing an editor gave the title."""
    words = re.split(r"[-_.\s]+", title.strip().lower())
    return VARIANCE if len(words) > 1 and words[-1] == VARIANCE else "".join(words)
