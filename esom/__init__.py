"""Emergent Self-Organizing Maps: the Python API under the `esom` command.

Names load on first use, as `__init__.pyi` lists them, so that importing the package costs nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
