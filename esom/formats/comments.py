"""Our `# esom.KEY = JSON` comments, which other programs skip."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from esom.core.numbering import Digest, Numbering
from esom.core.scaler import Scaler
from esom.core.table import Table
from esom.errors import InputError
from esom.formats.header import Line

OURS = "esom."
IDS_A_LINE = 100

Value = TypeVar("Value")


def comment(key: str, value: Any) -> str:
    return f"# {OURS}{key} = {json.dumps(value, default=lambda array: array.tolist())}\n"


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


def stated(comments: Iterable[Line], key: str, make: Callable[[Any], Value]) -> Value | None:
    """What one of our comments says, if it is there."""
    if (line := dict(settings(comments)).get(OURS + key)) is None:
        return None
    with blaming(line):
        return make(json.loads(line.text))


def numbering_comments(
    numbering: Numbering | None, keys: np.ndarray, always: bool = False
) -> Iterator[str]:
    """For a file with these keys, which names no other rows. Only a .bm may `always` have them."""
    if numbering is None or (numbering.plain and not always):
        return
    facts = vars(numbering) | {"ids": next(iter(numbering.ids), None), "named": None}
    facts = {name: fact for name, fact in facts.items() if fact or type(fact) is int}
    if facts.pop("frame", None) is None or facts:
        yield comment("rows", facts)
    every = numbering.named is None and len(keys) == numbering.count
    for ids in [*(numbering.ids if every else numbering.ids_at(keys)).values()][:1]:
        for start in range(0, len(ids), IDS_A_LINE):
            some = ids[(at := slice(start, start + IDS_A_LINE))].tolist()
            yield comment("ids", some if every else dict(zip(keys[at].tolist(), some, strict=True)))


def read_numbering(comments: Sequence[Line], keys: np.ndarray) -> Numbering | None:
    ids: list[str] = []
    named: list[int] = []
    for key, line in settings(comments):
        if key == OURS + "ids":
            with blaming(line):
                some = json.loads(line.text)
                named += map(int, some) if isinstance(some, dict) else ()
                ids += map(str, some.values() if isinstance(some, dict) else some)

    def numbering(facts: dict[str, Any]) -> Numbering:
        count, index = (int(facts[name]) if name in facts else None for name in ("count", "index"))
        digests = {
            title: Digest(int(content), int(order), "".join(trend))
            for title, (content, order, *trend) in facts.get("digests", {}).items()
        }
        texts = {facts["ids"]: np.array(ids, object)} if "ids" in facts and len(keys) else {}
        lacking = texts and len(ids) != (len(named) or count)
        if lacking or (count and ((keys < 1) | (keys > count)).any()):
            raise ValueError("the keys or ids are not those of the rows that this line states")
        listed = np.array(named, np.int64) if named else None
        keyed, plain = bool(facts.get("keyed")), bool(facts.get("plain"))
        return Numbering(count, digests, texts, index, listed, keyed, plain)

    return stated(comments, "rows", numbering)


def table_comments(table: Table, holds_ids: bool) -> str:
    """What a file of this table could not tell by itself: how it was made, and its ids."""
    lines = [comment("preparation", table.preparation.to_dict())] if table.preparation else []
    lines += [comment("reading", table.reading)] if lines and table.reading else []
    if not holds_ids and table.numbering and (lines or table.numbering.ids):
        lines += numbering_comments(table.numbering, table.keys)
    return "".join(lines)


def with_comments(table: Table, comments: Sequence[Line]) -> Table:
    """The reverse of that."""
    if numbering := read_numbering(comments, table.keys):
        extras = numbering.ids_at(table.keys) | table.extras
        table = replace(table, numbering=numbering, extras=extras)
    preparation = stated(comments, "preparation", Scaler.from_dict)
    reading = (stated(comments, "reading", dict) or {}) | table.reading  # for raw rows to come
    return replace(table, preparation=preparation, reading=reading)
