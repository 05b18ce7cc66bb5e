"""How kernels are compiled, and where the compiled code is kept."""

import functools
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import register_jitable

log = logging.getLogger(__name__)

# No fastmath: a sum must keep its order wherever it is inlined, or threads change the result.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Parts of kernels borrow their arrays, so they count no references.
PART_OPTIONS = {**OPTIONS, "forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
# Kernels bring their own vectors, so LLVM's costlier passes would only delay the first run.
PLAIN = {"OPT": type(numba.config.OPT)(1), "LOOP_VECTORIZE": False}

part: Callable[[Callable[..., Any]], Any] = register_jitable(**PART_OPTIONS)
# A part that a kernel uses once, and with many arrays: pasted in, it compiles faster than alone.
section: Callable[[Callable[..., Any]], Any] = numba.njit(inline="always", **OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: on first use, without the GIL, cached on disk."""
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    compiled.compile = global_compiler_lock(_configured(**PLAIN)(compiled.compile))
    if folder := _cache_folder():
        with _configured(CACHE_DIR=str(folder)):
            compiled._cache = _Cache(function)
    return compiled


@contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """numba has these only for the whole process, whose other code must not see ours."""
    users = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(users)


class _Cache(caching.FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, which loading does not need.
        rtsys.initialize(target_context)
        loaded = self._load_overload(sig, target_context)
        if loaded is None:
            target_context.refresh()
            _announce_compiling()
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Two processes would otherwise give one file name to two different signatures.
        try:
            with FileLock(Path(self.cache_path, "lock")):
                super().save_overload(sig, data)
        except OSError as error:
            log.info("Compiled code is not kept: %s", error)


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling for this machine; later runs skip this.")


@functools.cache
def _cache_folder() -> Path | None:
    """The first writable place, named after all kernel sources: numba watches only one file."""
    here = Path(__file__).parent
    sources = b"".join(path.read_bytes() for path in sorted(here.glob("*.py")))
    name = f"esom-{hashlib.sha256(sources).hexdigest()[:16]}"
    places: Any = (
        os.getenv("NUMBA_CACHE_DIR"),
        here / "__pycache__",
        platformdirs.user_cache_dir("esom"),
    )
    for place in filter(None, places):
        try:
            Path(place, name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=Path(place, name)).close()
        except OSError:
            continue
        return Path(place, name)
    return None
