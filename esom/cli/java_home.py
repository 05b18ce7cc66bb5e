"""`esom java-home`"""

import shlex
import sys
from pathlib import Path

import click

from esom.cli.base import subcommand
from esom.cli.options import FILE
from esom.errors import InputError, Origin
from esom.formats import atomic

MARK = "# Written by `esom java-home`."
# SCGid looks for bin/ beside the esomtrn that it finds on PATH, so one stands there too.
LAUNCHERS = ("bin/esomtrn", "bin/esomrnd", "bin/esomana", "esomtrn")


@subcommand("esom java-home ~/esom-home    # then give SCGid this folder as its ESOM path")
@click.argument("folder", type=FILE)
def java_home(folder: Path) -> None:
    """Lay out a folder that stands in for the Java tool's.

    It holds bin/esomtrn and the other launchers, and a bin/esomstart that nothing depends on,
    because SCGid rewrites it before every run.
    """
    scripts = {folder / name: _launch(Path(name).name) for name in LAUNCHERS}
    for path in scripts:
        if path.exists() and MARK.encode() not in path.read_bytes():
            raise InputError("another program's file; choose a new folder", Origin(str(path)))
    scripts[folder / "bin/esomstart"] = "# Nothing runs this file; SCGid may rewrite it."
    with atomic.folder(folder), atomic.folder(folder / "bin"), atomic.outputs(scripts) as staged:
        for path, line in zip(staged, scripts.values(), strict=True):
            path.write_text(f"#!/bin/sh\n{MARK}\n{line}\n", "utf-8")
            path.chmod(0o755)


def _launch(name: str) -> str:
    code = f"from esom.cli.{name} import command; command(prog_name={name!r})"
    return f'exec {shlex.join([sys.executable, "-P", "-c", code])} "$@"'
