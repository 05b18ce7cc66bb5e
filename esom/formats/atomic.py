"""Outputs that appear whole or not at all."""

import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from esom.errors import InputError, Origin, SettingsError
from esom.ingest import STANDARD_STREAM, AnyPath

STAGE, LOCK = ".esom-partial-", ".esom-lock"
STREAMS = {STANDARD_STREAM: 1, "/dev/stdout": 1, "/dev/stderr": 2}


@contextmanager
def outputs(
    paths: Iterable[AnyPath], inputs: Iterable[AnyPath | None] = ()
) -> Iterator[list[Path]]:
    """Yield a temporary path of the same name for each output, and put them in place on success.

    An output that cannot be written, or that is one of the inputs, is refused on entry.
    """
    targets = [Path(path) for path in paths]
    check_distinct(targets, [Path(path) for path in inputs if path is not None])
    with ExitStack() as stack:
        stage_in, staged = cache(lambda folder: stack.enter_context(_stage(folder))), {}
        for number, target in enumerate(targets):
            try:
                (place := stage_in(_folder_of(target)) / str(number)).mkdir()
            except OSError as error:
                cause = f"cannot be written: {error.strerror}"
                raise OSError(error.errno, cause, str(target)) from error
            staged[place / target.name] = target
        try:
            yield list(staged)
            _commit(staged)
        except OSError as error:
            if isinstance(error.filename, str | Path):
                error.filename = str(staged.get(Path(error.filename), error.filename))
            raise


def prefixed(prefix: Path, *endings: str) -> list[Path]:
    """PREFIX with each ending. A PREFIX that has the first one already does not get it twice."""
    if str(prefix) == os.devnull:
        return [prefix] * len(endings)
    if _is_stream(prefix):
        raise SettingsError(f"the output is several files, so it cannot be {prefix}")
    stem = prefix.stem if prefix.suffix.lower() == endings[0] else prefix.name
    return [prefix.with_name(stem + ending) for ending in endings]


@contextmanager
def folder(path: Path) -> Iterator[None]:
    """Make the folder if need be, and take it back if a failure leaves it empty."""
    if str(path) == STANDARD_STREAM:
        raise SettingsError("the output is a folder, so it cannot be -")
    if (existed := path.exists()) and not path.is_dir():
        raise InputError("a file, where the output is a folder", Origin(str(path)))
    path.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if not existed:
            with suppress(OSError):
                path.rmdir()
        raise


def _is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device: written into, never replaced."""
    special = path.exists() and not path.is_file() and not path.is_dir()
    return special or descriptor(path) is not None


def descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/fd/1 stands for, also by way of links."""
    for _ in range(40):  # links may form a ring
        if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path)):
            return int(numbered[1])
        if str(path) in STREAMS or not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return STREAMS.get(str(path))


def check_distinct(targets: list[Path], inputs: list[Path]) -> None:
    files = [target for target in targets if not _is_stream(target)]
    if len({os.path.realpath(file) for file in files}) < len(files):
        raise SettingsError("two outputs have the same name")
    for file in files:
        if file.exists() and any(_holds(source, file) for source in inputs):
            raise SettingsError(f"{file} is an input; choose another name for the output")


def _holds(source: Path, file: Path) -> bool:
    if source.is_dir():
        return file.resolve().is_relative_to(source.resolve())
    return source.exists() and file.samefile(source)


def _folder_of(target: Path) -> Path | None:
    if target.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if descriptor(target) is None and target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return None if _is_stream(target) else Path(os.path.realpath(target)).parent


@contextmanager
def _stage(folder: Path | None) -> Iterator[Path]:
    """A hidden folder beside the targets, so that a rename can put a file in place."""
    while True:
        with (
            tempfile.TemporaryDirectory(
                prefix=STAGE, dir=folder, ignore_cleanup_errors=True
            ) as name,
            ExitStack() as stack,
        ):
            try:
                stack.enter_context(_locked(Path(name)))
            except (BlockingIOError, FileNotFoundError):
                continue  # another run took it for a killed one's
            except OSError:
                pass  # without locks, nothing is swept either
            yield Path(name)
            for other in set(Path(name).parent.glob(STAGE + "?" * 8)) - {Path(name)}:
                with suppress(OSError), _locked(other):
                    shutil.rmtree(other)
            return


@contextmanager
def _locked(stage: Path) -> Iterator[None]:
    """A lock ends with its run, in whichever container, so a free folder is a killed run's."""
    if os.name != "posix":
        raise OSError(errno.ENOTSUP, "no locks")
    import fcntl

    with (stage / LOCK).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        (stage / LOCK).stat()  # it may have been swept meanwhile
        yield


def _commit(staged: dict[Path, Path]) -> None:
    moves = []
    for source, target in staged.items():
        with source.open("r+b") as file:
            if (number := descriptor(target)) == 1:
                shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            elif _is_stream(target):
                with open(target if number is None else os.dup(number), "wb") as stream:  # noqa: PTH123
                    shutil.copyfileobj(file, stream)
            else:
                os.fsync(file.fileno())  # some file systems report a full disk only now
                if target.exists():
                    shutil.copymode(target, source)
                moves.append((source, os.path.realpath(target)))
    try:
        for source, place in moves:
            source.replace(place)
    except KeyboardInterrupt:  # too late to stop: half a set of files is worse than all of it
        for source, place in moves:
            if source.exists():
                source.replace(place)
        raise
