"""A list of keys: plain text, or the keys of an ESOM file."""

import logging

import numpy as np

from esom.core.bestmatches import Bestmatches
from esom.core.classes import Classes
from esom.core.errors import InputError, Origin
from esom.formats.atomic import AnyPath
from esom.formats.cells import Spelling
from esom.formats.files import read
from esom.formats.source import open_text, suffix_of

log = logging.getLogger(__name__)

KEYED = (".lrn", ".cls", ".bm", ".names")


def read_keys(path: AnyPath) -> np.ndarray:
    """Whole numbers between blanks or commas, after an optional title; or one text id a line."""
    if suffix_of(path) in KEYED:
        listed = read(path)
        if isinstance(listed, Bestmatches) and listed.keyless:
            raise InputError("somoclu's row numbers stand in place of the keys", listed.origin)
        if isinstance(listed, Classes) and set(listed.numbers.tolist()) == {0, 1}:
            log.warning("All keys of %s count, in class 0 too; see --cls and --class.", path)
        return listed.keys
    with open_text(path) as text:
        lines = {
            number: entry
            for block in text.blocks(quoted=False)
            for number, line in enumerate(block.data.decode().split("\n"), block.line)
            if (entry := line.strip(' \t"')) and not entry.startswith("#")
        }
    worded = [number for number, line in lines.items() if any(map(str.isalpha, line))]
    if 2 * len(worded) > len(lines):
        return np.array(list(lines.values()), object)
    if worded and worded[0] == min(lines) and lines[worded[0]].isidentifier():
        del lines[worded[0]]
    keys, whole = [], Spelling().whole
    for number, line in lines.items():
        try:
            keys += [whole(cell) for cell in line.replace(",", " ").split()]
        except ValueError as error:
            raise InputError(f"not a key: {error}", Origin(text.name, number)) from error
    return np.array(keys, np.int64)
