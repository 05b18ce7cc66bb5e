"""What all commands do alike."""

import json
import logging
import os
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.cli import progress
from esom.cli.main import COMMANDS, load
from esom.parallel import thread_count


@pytest.fixture
def files(run):
    rows = np.random.default_rng(0).normal(size=(40, 3))
    esom.write(rows, "d.lrn")
    esom.write(esom.train(rows, rows=4, columns=6), "m.wts")
    Path("c.fa").write_text(f">c\n{'ACGTT' * 600}\n")
    Path("dir").mkdir()
    return sorted(Path().rglob("*"))


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{command} -o {output}"
            for command in ("train d.lrn", "cluster m.wts d.lrn", "kmers c.fa")
            for output in ("dir/", "new/", "dir/.", "..", "-", "''")
        ),
        "project m.wts d.lrn -o new/",
        "profile d.lrn -o new/",
        "sweep d.lrn -o -",
        "sweep d.lrn -k 2 --algorithm kbatch -o new",
        "bins c.fa -o -",
    ],
)
def test_an_output_of_the_wrong_kind_leaves_nothing(run, files, line):
    run(*shlex.split(line), status=2)
    assert sorted(Path().rglob("*")) == files


@pytest.mark.parametrize("line", ["sweep d.lrn -o m.wts", "bins c.fa -o m.wts", "java-home m.wts"])
def test_a_file_is_no_folder(run, files, line):
    assert "where the output is a folder" in run(*line.split(), status=1).stderr


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("train d.lrn --snapshot-umx -o x", "--snapshot-umx"),
        ("train d.lrn --radius-cooling none --end-radius 2 -o x", "end radius"),
        ("sweep d.lrn --radius-cooling none --end-radius 1,2 -o x", "end radius"),
        ("umatrix m.wts --bm m.bm -o x.umx", "--bm"),
        ("render m.wts --below-limit 1 -o x.png", "--below-limit"),
        ("convert d.lrn --sheet 1 -o x.xlsx", "--sheet"),
        ("render m.wts --dot-size 3 -o x.png", "--dot-size"),
        ("render m.wts --data d.lrn --background hits --dot-size 3 -o x.png", "--dot-size"),
        ("view m.umx --values-mb 3 -o x.html", "--values-mb"),
        ("select d.lrn --class 1 --topology planar -o x.lrn", "--topology"),
        ("timeline d.lrn --shuffles 0 --block 5 -o x.csv", "--block"),
    ],
)
def test_an_option_without_effect_is_refused_by_name(run, files, line, named):
    assert f"Error: {named} " in run(*line.split(), status=2).stderr


def test_a_sweep_varies_the_end_only_where_the_radius_falls(run, files):
    line = "--init pca --algorithm online --radius-cooling none,linear --end-radius 1,2 --rows 6"
    runs = json.loads(run("sweep", "d.lrn", *line.split(), "--json", "-o", "out").stdout)
    pairs = {(each["radius_cooling"], each["end_radius"]) for each in runs}
    assert pairs == {("none", None), ("linear", 1), ("linear", 2)}


def test_every_option_has_help_and_every_file_a_name():
    for name in COMMANDS:
        for option in load(name).params:
            if option.param_type_name == "option":
                assert option.help and (option.metavar or option.type.name != "path"), option


def test_threads_hold_for_the_whole_command(run, files, monkeypatch):
    seen = []
    monkeypatch.setattr(esom, "write", lambda _, path: (seen.append(thread_count()), path.touch()))
    run("umatrix", "m.wts", "--threads", 7, "-o", "x.umx")
    assert seen == [7]


def test_a_mistyped_command_is_refused(run):
    assert "No such command 'trian'" in run("trian", status=2).stderr


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_step_is_shown_and_a_short_one_is_not(capsys, monkeypatch, terminal):
    monkeypatch.setattr(logging.getLogger("esom"), "handlers", [progress.Notes()])
    logging.getLogger("esom").setLevel(logging.INFO)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.doing("Resting"):
        pass
    assert not capsys.readouterr().err

    written, write = threading.Event(), sys.stderr.write
    monkeypatch.setattr(sys.stderr, "write", lambda text: (write(text), text and written.set())[0])
    monkeypatch.setattr(progress, "TICK", 0.01)
    monkeypatch.setattr(progress, "PATIENCE", 0.01)
    with progress.doing("Resting"):
        assert written.wait(30)
    shown = capsys.readouterr().err
    assert "Resting: 0:00:0" in shown and shown.endswith("\r" if terminal else "\n")


def test_rows_know_their_files(run):
    for folder, count in ("a", 2), ("b", 3):
        Path("all", folder).mkdir(parents=True)
        Path("all", folder, "cells.csv").write_text("x,y\n" + "0.5,1.5\n" * count)
    esom.write(esom.Classes(np.arange(5) + 1, np.array([1, 2, 2, 2, 1])), "c.cls")
    report = json.loads(run("profile", "all", "--cls=c.cls", "--by-file", "--json").stdout)
    assert report["samples"] == {"a/cells.csv": [1, 1], "b/cells.csv": [1, 2]}
    joined = run("convert", "all", "c.cls", "--file-column=file", "-o-").stdout.splitlines()
    assert (joined[0], joined[-1]) == ("key,x,y,file,class", "5,0.5,1.5,b/cells.csv,1")
    assert "already" in run("convert", "all", "--file-column=x", "-o-", status=1).stderr


def test_a_shuffle_keeps_each_column_and_parts_them(run):
    lines = (f"p{n},{n / 2},{-n / 2},{'ab'[n > 99]},{'uv'[n > 99]}\n" for n in range(200))
    Path("d.csv").write_text("id,x,y,kind,truth\n" + "".join(lines))
    for name, seed in ("first", 0), ("again", 0), ("other", 1):
        run("shuffle", "d.csv", "--label=truth", "--seed", seed, "-o", f"{name}.csv")
    assert Path("again.csv").read_text() == Path("first.csv").read_text()
    assert Path("other.csv").read_text() != Path("first.csv").read_text()
    before, after = (esom.read(name, label="truth").fields() for name in ("d.csv", "first.csv"))
    for name, column in before.items():
        assert sorted(after[name]) == sorted(column)
        assert (after[name] == column).all() == (name in ("key", "id", "truth"))
    assert abs(np.corrcoef(after["x"], after["y"])[0, 1]) < 0.25


@pytest.mark.parametrize(
    "line", ["convert d.lrn -o x.csv", "kmers c.fa -o x", "bins long.fa --epochs 1 -o x"]
)
def test_one_thread_starts_no_pool(run, files, monkeypatch, line):
    bases = np.random.default_rng(0).choice([*"ACGT"], (12, 10_000))
    Path("long.fa").write_text("".join(f">{n}\n{''.join(b)}\n" for n, b in enumerate(bases)))
    monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda *_: pytest.fail("a second thread"))
    run(*line.split(), "--threads", 1)


def test_the_environment_limits_threads_without_numba():
    code = "import sys, esom.parallel as t; print(t.thread_count(), 'numba' in sys.modules)"
    environment = os.environ | {"NUMBA_NUM_THREADS": "5"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"5 False\n"


def test_options_that_serve_a_part_of_the_job_stay(run, files):
    run("convert", "d.lrn", "-o", "d.xlsx")
    run("normalize", "d.lrn", "--like", "d.xlsx", "--sheet", 1, "-o", "z.lrn")
    assert "map alone" in run("umatrix", "m.wts", "--data", "d.lrn", "-o", "x.umx").stderr
