"""Arrays on the emulated card. Like CuPy's, they do not mix with the host's."""

from types import SimpleNamespace

import numpy as np

POISON = 0xFE  # as every byte: a huge negative number
# numpy hands these over to CuPy's functions of the same name, and refuses those that CuPy lacks.
FUNCTIONS = {"concatenate", "nanmin", "nansum", "where", "zeros_like"}
METHODS = {"all", "astype", "copy", "max", "mean", "ravel", "reshape", "sum", "transpose"}
FACTS = {"dtype", "nbytes", "shape", "size", "strides"}


def memory_of(value):
    """What numpy is given for an argument that must be a number or on the card."""
    if isinstance(value, np.ndarray):
        raise TypeError("an array of the host was given to the card")
    if isinstance(value, list | tuple):
        return type(value)(map(memory_of, value))
    return value.memory if isinstance(value, ndarray) else value


def on_card(function):
    def call(*arguments, **options):
        options = {name: memory_of(value) for name, value in options.items()}
        with np.errstate(all="ignore"):
            return ndarray(function(*memory_of(arguments), **options))

    return call


def poisoned(shape, dtype=float):
    array = np.empty(shape, dtype)
    array.view(np.uint8).fill(POISON)
    return array


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, memory):
        self.memory = np.asarray(memory)  # a reduction's one number stays on the card too

    def __array__(self, dtype=None, copy=None):
        raise TypeError("an array of the card was given to the host without .get()")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return on_card(getattr(ufunc, method))(*inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        if function.__name__ not in FUNCTIONS:
            return NotImplemented
        return on_card(function)(*arguments, **options)

    def __getattr__(self, name):
        if name not in METHODS | FACTS:
            raise AttributeError(f"{name} is not emulated; see that CuPy has it, and add it")
        found = getattr(self.memory, name)
        return found if name in FACTS else on_card(found)

    def __getitem__(self, index):
        return on_card(self.memory.__getitem__)(index)

    def __setitem__(self, index, value):
        self.memory[memory_of(index)] = memory_of(value)

    def __len__(self):
        return len(self.memory)

    def __bool__(self):
        return bool(self.memory)

    def __int__(self):
        return int(self.memory)

    def __float__(self):
        return float(self.memory)

    @property
    def data(self):
        assert self.memory.flags.c_contiguous, "a kernel sees no strides"
        return SimpleNamespace(ptr=self.memory.ctypes.data)

    def take(self, indices, axis=None):
        return on_card(self.memory.take)(indices, axis, mode="wrap")

    def get(self, out=None):
        out = np.empty(self.shape, self.dtype) if out is None else out
        _transfer(self.memory, out)
        return out

    def set(self, array):
        _transfer(array, self.memory)


def _transfer(source, target):
    assert (source.shape, source.dtype) == (target.shape, target.dtype)
    assert target.flags.c_contiguous
    np.copyto(target, source)
