"""The launchers against what the Java program 1.1 wrote for the same command lines."""

import csv
import importlib
import importlib.util
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

SHARED = Path(__file__).parents[3] / "shared"
FOLDER = SHARED / "data" / "java-1.1"
if not FOLDER.is_dir():
    pytest.skip("needs Java's results in ../shared/data/java-1.1", allow_module_level=True)
with (FOLDER / "cases.tsv").open() as table:
    CASES = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def in_this_process(command, cwd, **_):
    launcher = importlib.import_module(f"esom.cli.{Path(command[0]).name}").command
    with chdir(cwd):
        result = CliRunner().invoke(launcher, command[1:], catch_exceptions=False)
    return subprocess.CompletedProcess(command, result.exit_code, result.stdout, result.stderr)


@pytest.fixture
def judge(monkeypatch):
    """The comparison that comes with the cases, without a new process for each."""
    spec = importlib.util.spec_from_file_location("java_cases", SHARED / "tools/java_cases.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    spec.loader.exec_module(module)
    module.shutil = SimpleNamespace(which=str)
    module.subprocess = SimpleNamespace(**vars(subprocess) | {"run": in_this_process})
    return module.failure


@pytest.mark.parametrize(
    "case", [c for c in CASES if c["check"] != "none"], ids=lambda c: c["name"]
)
def test_a_launcher_writes_what_java_wrote(case, judge):
    assert judge(FOLDER, case) is None


@pytest.mark.parametrize(
    "case", [c for c in CASES if ".png" in c["files"]], ids=lambda c: c["name"]
)
def test_a_picture_has_javas_pixels(case, tmp_path, monkeypatch):
    shutil.copytree(FOLDER / "inputs", tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    tmp_path.chmod(0o755)
    (tmp_path / "etc/colors").mkdir(parents=True)
    greys = "".join(f"{grey} {grey} {grey}\n" for grey in range(0, 256, 2))
    (tmp_path / "etc/colors/gray.rgb").write_text(greys)  # the table that Java was given
    monkeypatch.setenv("ESOM_HOME", str(tmp_path))
    assert not in_this_process(["esomrnd", *shlex.split(case["arguments"])], tmp_path).returncode
    ours, javas = (
        np.asarray(Image.open(folder / "out.png"), int)
        for folder in (tmp_path, FOLDER / "expected" / case["name"])
    )
    assert np.abs(ours - javas).max() <= 1
