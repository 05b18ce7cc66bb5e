"""Outputs are whole or absent, and files of different runs do not pass as one."""

import os
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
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


def shell(line):
    return subprocess.run(
        ["bash", "-c", f'esom() {{ {shlex.join(ESOM)} "$@"; }}; {line}'], capture_output=True
    )


@posix
def test_an_open_file_is_written_into_and_not_replaced():
    np.save("a.npy", [[1.5]])
    Path("link").symlink_to("/dev/fd/3")
    for name in "/dev/fd/1", "link":
        Path("log").write_text("keep\n")
        assert not shell(f"(esom convert a.npy -o {name}; echo end) >> log 3>&1").returncode
        assert Path("log").read_text() == "keep\nkey,C1\n1,1.5\nend\n"


@posix
def test_several_outputs_can_be_thrown_away_but_not_piped(run):
    np.save("a.npy", np.eye(3))
    run("train", "a.npy", "--epochs=1", "-o", os.devnull)
    assert not list(Path("/dev").glob("null.*"))
    assert "several files" in run("train", "a.npy", "-o", "/dev/stdout", status=2).stderr


@posix
def test_the_folder_of_a_live_run_is_left_alone():
    with outputs(["slow.csv"]) as (staged,):
        esom.write([[1.5]], "quick.csv")
        assert not shell("esom convert quick.csv -o slow.csv").returncode
        staged.write_text("whole")
    assert listing()["slow.csv"] == "whole" and len(listing()) == 3


@posix
def test_odd_standard_streams():
    Path("a.csv").write_text("größe,Δ\n1.5,2\n2.5,3\n", "utf-8")
    assert "Δ" in shell("PYTHONIOENCODING=cp1252 esom inspect a.csv").stdout.decode()
    assert shell("esom convert a.csv -o - 2>&- <&-").stdout.count(b"\n") == 3
    for line in "convert a.csv -o - >&-", "info a.csv >&-", "convert a.csv -o - >/dev/full":
        result = shell(f"esom {line} -q")
        assert (result.returncode, result.stderr.count(b"\n")) == (1, 1), result.stderr


@posix
def test_every_input_may_be_a_pipe(run):
    Path("a.csv").write_text(
        "well,x,y,class\n" + "".join(f"w{n},{n}.5,1.5,{n // 5}\n" for n in range(10))
    )
    run("train", "a.csv", "--rows=4", "--columns=4", "-o", "m")
    run("convert", "a.csv", "-o", "a.cls")
    run("mask", "m.wts", "--bm=m.bm", "--cls=a.cls", "-o", "k.cls")
    for line in (
        "classify {a.csv} --map {m.wts} --mask {k.cls}",
        "classify {m.bm} --map {m.wts} --mask {k.cls}",
        "mask {m.wts} --bm {m.bm} --cls {a.csv}",
        "convert {a.csv} {m.bm} {a.cls}",
        "convert {m.wts}",
    ):
        piped = shell("esom " + line.replace("{", "<(cat ").replace("}", ")") + " -o -")
        plain = run(*line.replace("{", "").replace("}", "").split(), "-o", "-").stdout
        assert piped.stdout.decode().splitlines()[1:] == plain.splitlines()[1:], piped.stderr


@pytest.mark.parametrize(
    "line",
    [
        *("convert absent.csv", "normalize absent.csv", "shuffle absent.csv", "smooth absent.csv"),
        *("select absent.csv --class 1", "inspect absent.csv", "profile absent.csv"),
        *("render absent.wts", "animate absent.wts", "mask absent.wts", "view absent.wts"),
        *("embed absent.wts absent.csv", "label absent.wts absent.csv", "timeline absent.csv"),
    ],
)
def test_a_bad_suffix_is_refused_before_the_work(run, line):
    assert "not as .jpg" in run(*line.split(), "-o", "out.jpg", status=2).stderr


@posix
def test_many_runs_share_a_folder():
    def write(number):
        for _ in range(30):
            esom.write([[number + 0.5]], f"{number}.csv")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    Path(".esom-partial-12345678").mkdir()  # of a run that was killed at once
    write(0)
    assert listing() == {"out.csv": "earlier"} | {
        f"{n}.csv": f"key,C1\n1,{n}.5\n" for n in range(6)
    }
