"""From bytes to columns: encoding, dialect and cells."""

import os
from collections.abc import Iterable, Sequence

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Sequence[AnyPath]
STANDARD_STREAM = "-"


def path_list(paths: AnyPath | Iterable[AnyPath] | None) -> list[AnyPath]:
    if paths is None:
        return []
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
