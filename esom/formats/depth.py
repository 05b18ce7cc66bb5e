"""Read depth by contig and sample, as MetaBAT's jgi_summarize_bam_contig_depths writes it."""

import re
from dataclasses import dataclass

import numpy as np

from esom.core.columns import Columns, distinct_names
from esom.core.errors import InputError
from esom.formats.atomic import AnyPath
from esom.formats.header import finite
from esom.formats.layout import BLANKS, Kind, Layout, split, trimmed
from esom.formats.rows import read_rows
from esom.formats.source import open_text

# MetaBAT's titles, as `_role` spells them.
LENGTH, TOTAL, VARIANCE = "contiglen", "totalavgdepth", "var"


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
        origin, top = text.origin(), text.peek(1)
        delimiter = next((mark for mark in "\t;," if mark in "".join(top)), BLANKS)
        titles = tuple(title for _, cells in split(top, delimiter) for title in trimmed(cells))
        roles = [_role(title) for title in titles[1:]]
        places = [j for j, role in enumerate(roles) if role not in (LENGTH, VARIANCE)]
        places = [j for j in places if roles[j] != TOTAL] or places
        if not places:
            raise InputError("expected titles: contigName, then a column for each sample", origin)
        text.skip(1)
        kinds = (Kind.TEXT, *[Kind.NUMBER] * (len(titles) - 1))
        layout = Layout(kinds, delimiter, titles=titles, comments=False)
        rows = read_rows(text, layout, origin)
    values = finite(rows, "number")[:, places]
    if (negative := np.flatnonzero((values < 0).any(axis=1))).size:
        raise rows.fault(negative[0], "a depth is below 0")
    contigs = np.array(["".join(cell.split()[:1]) for cell in rows.others[0]], object)
    return Depths(
        rows.check_keys(contigs).tolist(),
        tuple(distinct_names([titles[j + 1] for j in places])),
        values,
        rows.numbers[:, roles.index(LENGTH)] if LENGTH in roles else None,
        rows,
    )


def _role(title: str) -> str:
    """Whatever case and spacing an editor gave the title."""
    words = re.split(r"[-_.\s]+", title.strip().lower())
    return VARIANCE if len(words) > 1 and words[-1] == VARIANCE else "".join(words)
