"""CUDA sources, compiled by g++ and run on the CPU. CXXFLAGS adds options, such as sanitizers."""

import ctypes
import functools
import itertools
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.cuda.emulator.arrays import memory_of, ndarray

HERE = Path(__file__).parent
# Fortified code refuses to jump between stacks.
FLAGS = "-std=c++17 -shared -fPIC -march=native -fvisibility=hidden -U_FORTIFY_SOURCE"
C_TYPES = {
    "float16": "unsigned int",  # kernels take halves in pairs
    "float32": "float",
    "float64": "double",
    "int32": "int",
    "int64": "long long int",
}
_numbers, _folder = itertools.count(), functools.cache(tempfile.TemporaryDirectory)


@functools.cache
def can_compile():
    if sys.platform != "linux" or not shutil.which("g++"):
        return False
    return int(subprocess.check_output(["g++", "-dumpversion"]).split(b".")[0]) >= 12


def _compile(code, *options):
    library = f"{_folder().name}/{next(_numbers)}.so"
    line = ["g++", *FLAGS.split(), f"-I{HERE}", "-o", library, "-xc++", "-", "-xnone", *options]
    subprocess.run(line + os.environ.get("CXXFLAGS", "").split(), input=code.encode(), check=True)
    return library


@functools.cache
def _threads():
    return _compile('#include "threads.cpp"', "-O3")


def _as_calls(asm):
    """Each instruction of inline PTX as a call to its namesake in cuda.h."""
    strings, *operands = re.split(r'[:,]\s*"[=+]?\w"', asm[1])
    text = re.sub(r'["{}]', "", strings)
    text = re.sub(r"(\w+\.[\w.]+)([^;]*)", lambda op: f"{op[1].replace('.', '_')}({op[2]})", text)
    return "{" + re.sub(r"%(\d+)", lambda n: operands[int(n[1])], text.replace(".reg .", "")) + "}"


class RawModule:
    def __init__(self, code, options=()):
        code = re.sub(r"\basm\((.*?)\);\n", _as_calls, code, flags=re.S)
        exports = [f"EXPORT({name})" for name in re.findall(r"__global__.*?void (\w+)", code)]
        code = "\n".join(['#include "cuda.h"', code, *exports])
        library = _compile(code, *options, "-O1", "-ftrivial-auto-var-init=pattern", _threads())
        self._library = ctypes.PyDLL(library)  # which holds the GIL: one launch at a time

    def get_function(self, name):
        return functools.partial(self._launch, name)

    def _launch(self, name, grid, block, arguments):
        parameters, launch = self._library[f"parameters_{name}"], self._library[f"launch_{name}"]
        parameters.restype, launch.restype = ctypes.c_char_p, ctypes.c_bool
        # A card would take the wrong types without a word.
        wanted = re.search(r"{(.*)}", parameters().decode())[1].replace("const ", "").split(", ")
        assert list(map(_c_type, arguments)) == wanted, f"the arguments of {name}"
        shape = np.array([(*sides, 1, 1)[:3] for sides in (grid, block)], np.uint32)
        assert shape.all() and shape[0, 1] < 1 << 16 and math.prod(block) <= 1024
        values = [np.array(a.data.ptr if isinstance(a, ndarray) else a) for a in arguments]
        addresses = np.array([value.ctypes.data for value in values])
        assert launch(shape.ctypes, addresses.ctypes), f"threads of {name} wait for ever"


def _c_type(argument):
    if isinstance(argument, ndarray):
        return C_TYPES[argument.dtype.name] + "*"
    value = np.asarray(argument)
    assert value.size == 1, "an array of the host was given to the card"
    return "Scan" if value.dtype.fields else C_TYPES[value.dtype.name]


class ElementwiseKernel:
    """With one output, which is given."""

    def __init__(self, inputs, output, operation, name):
        self._parameters = [each.split() for each in f"{inputs}, {output}".split(",")]
        self._operation, self._module = operation, functools.cache(RawModule)

    def __call__(self, *arguments):
        out, arrays, pointers, names = memory_of(arguments[-1]), [], [], []
        for (*raw, kind, name), given in zip(self._parameters, memory_of(arguments), strict=True):
            array = np.asarray(given).astype(out.dtype if kind == "T" else kind, casting="safe")
            arrays.append(ndarray((array if raw else np.broadcast_to(array, out.shape)).copy()))
            pointers.append(f"{C_TYPES[array.dtype.name]}* {name}_")
            names.append(f"auto& {name} = {name}_{'' if raw else '[i]'};")
        code = f"""__global__ void each({", ".join(pointers)}, int size) {{
            for (int i = 0; i < size; i++) {{ {" ".join(names)} {self._operation}; }}
        }}"""
        self._module(code).get_function("each")((1,), (1,), (*arrays, np.int32(out.size)))
        out[...] = arrays[-1].memory
