"""Outputs are whole or absent, and files of different runs do not pass as one."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.formats.atomic import outputs

ESOM = [sys.executable, "-c", "from esom.cli.main import main; main()"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def earlier(run):
    Path("out.csv").write_text("earlier")


def listing():
    return {path.name: path.is_file() and path.read_text() for path in Path().iterdir()}


def test_all_or_none():
    with pytest.raises(KeyboardInterrupt), outputs(["out.csv", "b.bm"]) as (first, _):
        first.write_text("new")
        raise KeyboardInterrupt
    assert listing() == {"out.csv": "earlier"}


def test_ctrl_c_between_two_renames_finishes_them(monkeypatch):
    def interrupted(source, target):
        monkeypatch.setattr(Path, "replace", rename)
        rename(source, target)
        raise KeyboardInterrupt

    rename = Path.replace
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), outputs(["out.csv", "b.bm"]) as staged:
        for path in staged:
            path.write_text("new")
    assert listing() == {"out.csv": "new", "b.bm": "new"}


@pytest.mark.parametrize("path", ["absent/a.csv", "out.csv/a.csv", "."])
def test_unwritable_outputs_are_found_before_the_work(path):
    with pytest.raises(OSError, match="cannot be written"), outputs([path]):
        pytest.fail("the work began")


@posix
def test_links_and_permissions():
    Path("link.csv").symlink_to("out.csv")
    Path("out.csv").chmod(0o640)
    with pytest.raises(esom.SettingsError, match="is an input"), outputs(["link.csv"], ["out.csv"]):
        pass
    esom.write([[1.5]], "link.csv")
    assert Path("link.csv").is_symlink() and Path("out.csv").read_text() == "key,C1\n1,1.5\n"
    assert Path("out.csv").stat().st_mode & 0o777 == 0o640


@posix
def test_a_killed_run_leaves_the_earlier_file_and_the_next_clears_up():
    script = """if True:
        import os, signal
        from esom.formats.atomic import outputs
        with outputs(["out.csv"]) as (staged,):
            staged.write_text("half")
            os.kill(os.getpid(), signal.SIGKILL)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert Path("out.csv").read_text() == "earlier" and len(list(Path().glob("*.csv"))) == 1
    esom.write([[1.5]], "out.csv")
    assert list(listing()) == ["out.csv"]


@posix
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk(name):
    import resource

    np.save("a.npy", np.random.default_rng(0).random((2000, 4)))
    result = subprocess.run(
        [*ESOM, "convert", "a.npy", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut that short
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (1, f"Error: {name}: File too large\n")
    Path("a.npy").unlink()
    assert listing() == {"out.csv": "earlier"}


def test_a_closed_pipe_is_quiet():
    np.save("a.npy", np.ones((100_000, 4)))
    command = [*ESOM, "convert", "a.npy", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"key,C1,C2,C3,C4\n"
        process.stdout.close()
        assert process.stderr.read() == b""
