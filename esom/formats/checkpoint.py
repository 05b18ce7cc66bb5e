"""The state of an unfinished training, as an .npz of plain arrays."""

import zipfile

import numpy as np

from esom.core.errors import InputError, Origin
from esom.formats.atomic import AnyPath, outputs


def write_checkpoint(state: dict[str, np.ndarray], path: AnyPath) -> None:
    with outputs([path]) as (staged,), staged.open("wb") as file:
        np.savez(file, allow_pickle=False, **state)


def read_checkpoint(path: AnyPath) -> dict[str, np.ndarray]:
    try:
        with np.load(path) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            "a damaged checkpoint; delete it to start afresh", Origin(str(path))
        ) from error
