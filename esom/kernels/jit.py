"""How kernels are compiled, and where the compiled code is kept."""

import functools
import hashlib
import logging
import os
import pickle
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import numba
import numpy as np
import platformdirs
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

log = logging.getLogger(__name__)

Array: TypeAlias = np.ndarray
unsigned: Any = np.uintp  # such an index needs no check for counting from the end
# No fastmath: a sum must keep its order wherever it is inlined, or threads change the result.
# Kernels borrow their arrays and count no references: that is quicker to compile, load and run.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
PART_OPTIONS = {**OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
# Kernels bring their own vectors, so LLVM's costlier passes would only delay the first run.
PLAIN = {"OPT": type(numba.config.OPT)(1), "LOOP_VECTORIZE": False}

part: Callable[[Callable[..., Any]], Any] = register_jitable(**PART_OPTIONS)


def kernel(function: Callable[..., Any], allocates: bool = False) -> Any:
    """Compile a function that Python calls: on first use, without the GIL, cached on disk."""
    compiled = numba.njit(nogil=True, **OPTIONS | {"_nrt": allocates})(function)
    compiled.compile = global_compiler_lock(_configured(**PLAIN)(compiled.compile))
    compiled._cache = _Cache(function, allocates)
    return compiled


def allocating_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that makes arrays of its own, and so needs numba's runtime."""
    return kernel(function, allocates=True)


def address_of(kernel: Any, *examples: Any) -> int:
    """Of a kernel's code for arguments like these, which `call` takes."""
    kinds = tuple(map(numba.typeof, examples))
    kernel.compile(kinds)
    compiled = kernel.overloads[kinds]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Run the kernel at an address, whose code is then not compiled again into the caller's.

    The arguments must have the types of the examples, but None stands for a metric, which is only
    a type. The kernel returns a whole number.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds, result, calls = tuple(arguments), signature.return_type, context.call_conv
        code = builder.inttoptr(values[0], calls.get_function_type(result, kinds).as_pointer())
        given = [builder.extract_value(values[1], at) for at in range(len(arguments))]
        status, value = calls.call_function(builder, code, result, kinds, given)
        with builder.if_then(status.is_error, likely=False):
            calls.return_status_propagate(builder, status)
        return value

    return numba.intp(address, arguments), generate


@contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """numba has these only for the whole process, whose other code must not see ours."""
    users = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(users)


class _Cache:
    """A file with a checksum for each compiled kernel, in place of numba's own cache.

    That one cannot use a read-only folder, trusts a damaged file, and watches only one source
    file. This one leans on numba's private parts, so whatever fails here only costs a compilation.
    """

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        self.allocates = allocates
        self.name, self.cache_path = f"{function.__module__}.{function.__name__}", None

    def load_overload(self, signature: Any, context: Any) -> Any:
        for place, folder in enumerate(cache_folders()):
            with suppress(Exception):
                from numba.core.compiler import CompileResult
                from numba.core.runtime import rtsys

                name = self._file_name(signature, context)
                stored = (folder / name).read_bytes()
                if stored[:4] == zlib.crc32(stored[4:]).to_bytes(4):
                    if self.allocates:
                        rtsys.initialize(context)
                    loaded = CompileResult._rebuild(context, *pickle.loads(stored[4:]))
                    _store(stored, name, cache_folders()[:place])
                    return loaded
        _note("Compiling for this machine; later runs skip this.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            data = dumps(compiled._reduce())
            name = self._file_name(signature, compiled.target_context)
            if _store(zlib.crc32(data).to_bytes(4) + data, name, cache_folders()):
                return
        _note("The compiled code cannot be kept; set NUMBA_CACHE_DIR to a folder that is writable.")

    def _file_name(self, signature: Any, context: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, bool(numba.config.BOUNDSCHECK)
        key = repr((signature, context.codegen().magic_tuple(), versions))
        return f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _store(data: bytes, name: str, folders: list[Path]) -> bool:
    """In the first folder that takes it. Other processes see the whole file or none."""
    for folder in folders:
        draft = folder / uuid.uuid4().hex
        with suppress(OSError):
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(data)
                return bool(draft.replace(folder / name))
            finally:
                draft.unlink(missing_ok=True)
    return False


_note = functools.cache(log.info)  # once


@functools.cache
def cache_folders() -> list[Path]:
    """All are read, and the first writable one is filled. They are named after all the sources."""
    here = Path(__file__).parent
    sources = b"".join(path.read_bytes() for path in sorted(here.glob("*.py")))
    places = os.getenv("NUMBA_CACHE_DIR"), here / "__pycache__", platformdirs.user_cache_dir("esom")
    name = f"esom-{hashlib.sha256(sources).hexdigest()[:16]}"
    return [Path(place, name) for place in places if place]
