"""One clear error for a path or an array where the API takes a Map, Classes or the like."""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from esom.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


def checked(function: Function) -> Function:
    """Hold arguments to their annotations, where these name a value of ours, a path or a dict."""
    signature = inspect.signature(function)
    kinds = {name: each.annotation for name, each in signature.parameters.items()}
    kinds = {name: kind for name, kind in kinds.items() if _names(kind)}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            if name in kinds and not _fits(value, kinds[name]):
                wanted = " or ".join(dict.fromkeys(_names(kinds[name])))
                raise wrong_kind(f"`{name}` of esom.{function.__name__}", wanted, value)
        return function(*args, **kwargs)

    return call  # type: ignore[return-value]


def wrong_kind(what: str, wanted: str, value: Any) -> InputError:
    if isinstance(value, str | os.PathLike):
        return InputError(
            f"{what} takes {wanted}, not {os.fspath(value)!r}; esom.read reads a file"
        )
    return InputError(f"{what} takes {wanted}, not {type(value).__name__}")


def _names(kind: Any) -> list[str]:
    """Of the classes within an annotation that are worth a check."""
    origin = get_origin(kind)
    if origin in (os.PathLike, dict, Mapping):
        return ["a path" if origin is os.PathLike else "a dict"]
    if origin in (Union, UnionType):
        return [name for member in get_args(kind) for name in _names(member)]
    if origin is Iterable:
        return [f"a list of {name.removeprefix('a ')}s" for name in _names(get_args(kind)[0])]
    return [kind] if isinstance(kind, str) else [kind.__name__] if is_dataclass(kind) else []  # type: ignore[union-attr]


def _fits(value: Any, kind: Any) -> bool:
    origin, members = get_origin(kind), get_args(kind)
    if isinstance(kind, str):  # a class that its module does not import
        return type(value).__name__ == kind
    if origin in (Union, UnionType):
        return any(_fits(value, member) for member in members)
    if not isinstance(value, origin or kind or NoneType):
        return False
    # Looking into an iterator would use it up.
    listed = origin and issubclass(origin, Iterable) and len(members) == 1
    return not (listed and isinstance(value, Collection)) or all(
        _fits(v, members[0]) for v in value
    )
