"""A list of keys: plain text, or the keys of any other file."""

import numpy as np

from esom.core.errors import InputError, Origin
from esom.formats.atomic import AnyPath
from esom.formats.cells import Spelling
from esom.formats.files import read
from esom.formats.source import open_text, suffix_of

KEYED = (".lrn", ".cls", ".bm", ".names")


def read_keys(path: AnyPath) -> np.ndarray:
    """Whole numbers between blanks or commas; there may be a title line and # comments."""
    if suffix_of(path) in KEYED:
        return read(path).keys
    keys, whole = [], Spelling().whole
    with open_text(path) as text:
        for block in text.blocks(quoted=False):
            for number, line in enumerate(block.data.decode().split("\n"), block.line):
                cells = line.partition("#")[0].replace(",", " ").replace('"', " ").split()
                title = number == 1 and len(cells) == 1 and cells[0].isidentifier()
                try:
                    keys += [] if title else [whole(cell) for cell in cells]
                except ValueError as error:
                    raise InputError(f"not a key: {error}", Origin(text.name, number)) from error
    return np.array(keys, np.int64)
