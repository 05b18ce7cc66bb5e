"""Compiling and launching the .cu files. CuPy keeps the compiled code on disk."""

import functools
from importlib.resources import files
from typing import Any

import cupy as cp
import numpy as np

C_TYPES = {np.dtype(np.float32): "float", np.dtype(np.float64): "double"}


class Program:
    """Files in a row, after a definition of each type or number that is given."""

    def __init__(self, *names: str, **defined: Any) -> None:
        parts = [
            f"using {name} = {C_TYPES[value]};"
            if isinstance(value, np.dtype)
            else f"constexpr int {name} = {value:d};"
            for name, value in defined.items()
        ]
        parts += [files(__package__).joinpath(name).read_text() for name in names]
        self._module = cp.RawModule(code="\n".join(parts), options=("--std=c++17",))

    def launch(self, name: str, grid: tuple[int, ...], block: tuple[int, ...], *args: Any) -> None:
        """Arrays must be contiguous. Python's whole numbers are passed as C's int."""
        args = tuple(np.int32(arg) if isinstance(arg, int) else arg for arg in args)
        self._module.get_function(name)(grid, block, args)


get_program = functools.cache(Program)


def pieces(count: int, length: int) -> int:
    return -(-count // length)
