"""The data files of SOM_PAK and the SOM Toolbox: the dimension, then rows of numbers and labels."""

import re
from dataclasses import replace

from esom.core.columns import Columns
from esom.core.guessing import DATA, LABEL
from esom.errors import InputError, Origin
from esom.ingest.cells import looks_numeric
from esom.ingest.layout import in_quotes
from esom.ingest.options import Options
from esom.ingest.rows import read_rows
from esom.ingest.source import SAMPLE, Block, Text
from esom.storage.limits import check_size

FIRST_LINE = re.compile(r"\s*([1-9]\d{0,8})(\s+(hexa|rect)\b.*)?\s*")  # a map's has its grid too
QUALIFIER = re.compile(r"(weight|fixed)=\S*")


def read_sompak(text: Text, options: Options) -> tuple[Columns, dict[int, str]] | None:
    """The columns and their roles, or None if the text is of another format."""
    lines = text.peek(SAMPLE)
    filled = [i for i, line in enumerate(lines) if line.strip()[:1] not in ("", "#")]
    if len(filled) < 2 or not (first := FIRST_LINE.fullmatch(lines[filled[0]])):
        return None
    width, rows = int(first[1]), [lines[index].split() for index in filled[1:]]
    named = next((index for index, line in enumerate(lines) if line.startswith("#n ")), None)
    fit = [
        len(row) >= width and all(c == "x" or looks_numeric(c) for c in row[:width]) for row in rows
    ]
    if named is None and (width == 1 or 2 * sum(fit) <= len(rows)):
        return None
    origin = text.origin(filled[0])
    check_size(0, width, origin)
    names = None if named is None else (*lines[named].split()[1:], "label")
    if names and len(names) != width + 1:
        raise InputError(f"expected {width} names after #n", text.origin(named or 0))

    def cells(line: str) -> list[str]:
        words = [] if line.lstrip().startswith("#") else line.split()
        label = " ".join(word for word in words[width:] if not QUALIFIER.fullmatch(word))
        return [*("nan" if word == "x" else word for word in words[:width]), label]

    def tabbed(block: Block) -> Block:
        rows, lines = [], block.data.decode().removesuffix("\n").split("\n")
        for number, line in enumerate(lines, block.line):
            *numbers, label = cells(line)
            if 0 < len(numbers) < width:
                raise InputError(f"expected {width} numbers", Origin(text.name, number))
            rows.append("\t".join([*numbers, label and in_quotes(label)]) + "\n")
        return block._replace(data="".join(rows).encode())

    declared = dict.fromkeys(range(width), DATA) | {width: LABEL}
    layout = options.layout([cells(lines[i]) for i in filled[1:]], width + 1, "\t", names, declared)
    text.skip(filled[1])
    found = read_rows(text, layout, origin, change=tabbed)
    if not any(found.others[width].tolist()):
        del found.others[width], declared[width]
        found = replace(found, titles=names and names[:-1])
    return options.settle(found, layout, declared), declared
