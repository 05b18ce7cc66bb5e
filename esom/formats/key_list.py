"""A list of keys: plain text, or the keys of an ESOM file."""

import logging
import re

import numpy as np

from esom.core.align import align
from esom.core.classes import Classes
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import InputError, Origin
from esom.formats.comments import read_numbering
from esom.formats.files import read
from esom.formats.header import Line, format_of
from esom.ingest import AnyPath
from esom.ingest.cells import Spelling
from esom.ingest.source import name_of, open_text
from esom.storage.arrays import is_text

log = logging.getLogger(__name__)

KEYED = (".lrn", ".cls", ".bm", ".names")
GROUPED = re.compile(r"\d{1,3}(,\d{3})+")


def read_keys(path: AnyPath, table: Table | None = None) -> np.ndarray:
    """Whole numbers between blanks or commas, after an optional title; or one text id a line.

    With a table, the row numbers in the results of a table without keys become this one's keys.
    """
    listed = read(path) if format_of(path) in KEYED else _read_list(path)
    if isinstance(listed, Bestmatches) and listed.keyless:
        raise InputError("somoclu's row numbers stand in place of the keys", listed.origin)
    if isinstance(listed, Classes) and set(listed.numbers.tolist()) == {0, 1}:
        log.warning("All keys of %s count, in class 0 too; see --cls and --class.", path)
    return align(listed, rows=table).keys if table and listed.numbering else listed.keys


def _read_list(path: AnyPath) -> Names:
    with open_text(path) as text:
        lines = [Line(entry, at) for line, at in text.lines() if (entry := line.strip('"'))]
    comments = [Line(text[1:], origin) for text, origin in lines if text.startswith("#")]
    keys = _keys([line for line in lines if not line.text.startswith("#")])
    numbering = None if is_text(keys) else read_numbering(comments, keys)
    return Names(keys, {}, Origin(name_of(path)), numbering)


def _keys(lines: list[Line]) -> np.ndarray:
    worded = [line for line in lines if any(map(str.isalpha, line.text))]
    if 2 * len(worded) > len(lines):
        return np.array([line.text for line in lines], object)
    commas = [line for line in lines if "," in line.text]
    if commas and lines[1:] and all(GROUPED.fullmatch(line.text) for line in commas):
        cause = f"{commas[0].text!r} may be one key or several; part keys with blanks"
        raise InputError(cause, commas[0].origin)
    keys, whole = [], Spelling().whole
    for text, origin in lines[bool(lines and lines[0].text.isidentifier()) :]:
        try:
            keys += [whole(cell) for cell in text.replace(",", " ").split()]
        except ValueError as error:
            raise InputError(f"not a key: {error}", origin) from error
    return np.array(keys, np.int64)
