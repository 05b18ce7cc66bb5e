"""Emergent Self-Organizing Maps: the Python API under the `esom` command.

Names load on first use, as `__init__.pyi` lists them, so that importing the package costs nothing.
"""

import lazy_loader

_load, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("ESOM")  # it needs an extra, which `import *` and `help` must not
__dir__ = __all__.copy


def __getattr__(name: str) -> object:
    if not isinstance(found := _load(name), type):
        from esom.core.arguments import checked

        found = checked(found)
        found.__module__ = __name__  # where pickle finds it
    globals()[name] = found
    return found
