"""Our `# esom.KEY = JSON` comments, which other programs skip."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from esom.core.numbering import Numbering
from esom.errors import InputError
from esom.formats.header import Line

OURS = "esom."
IDS_A_LINE = 100


def comment(key: str, value: Any) -> str:
    return f"# {OURS}{key} = {json.dumps(value, default=lambda number: number.item())}\n"


def settings(comments: Iterable[Line]) -> Iterator[tuple[str, Line]]:
    """The key and value of each `key = value` comment."""
    for text, origin in comments:
        key, sign, value = text.partition("=")
        if sign:
            yield key.strip(), Line(value.strip(), origin)


@contextmanager
def blaming(line: Line) -> Iterator[None]:
    try:
        yield
    except (json.JSONDecodeError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"a damaged setting: {error}", line.origin) from error
    except ValueError as error:
        raise InputError(str(error), line.origin) from error


def numbering_comments(numbering: Numbering | None) -> Iterator[str]:
    """None for rows that have keys of their own, as the scripts that allow no comment need."""
    if numbering is None:
        return
    title, ids = next(iter(numbering.ids.items()), (None, np.empty(0)))
    facts = vars(numbering) | {"ids": title}
    yield comment("rows", {name: fact for name, fact in facts.items() if fact not in (None, {})})
    for start in range(0, len(ids), IDS_A_LINE):
        yield comment("ids", ids[start : start + IDS_A_LINE].tolist())


def read_numbering(comments: list[Line], keys: np.ndarray) -> Numbering | None:
    ids: list[str] = []
    for key, line in settings(comments):
        if key == OURS + "ids":
            with blaming(line):
                ids += map(str, json.loads(line.text))
    if (stated := dict(settings(comments)).get(OURS + "rows")) is None:
        return None
    with blaming(stated):
        facts = json.loads(stated.text)
        count, index = (int(facts[name]) if name in facts else None for name in ("count", "index"))
        digests = {title: (int(a), int(b)) for title, (a, b) in facts.get("digests", {}).items()}
        named = {facts["ids"]: np.array(ids, object)} if "ids" in facts else {}
        if (named and len(ids) != count) or (count and ((keys < 1) | (keys > count)).any()):
            raise ValueError("the keys or ids are not those of the rows that this line states")
        return Numbering(count, digests, named, index)
