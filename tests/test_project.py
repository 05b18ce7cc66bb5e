"""The product as it is installed and documented."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import esom
from esom.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
DATA = ROOT / "sample_data" / "new.lrn"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_is_in_the_readme(run, name):
    assert f"esom {name} " in run(name, "--help").stdout.partition("Example:")[2]
    assert f"`{name}`" in (ROOT / "README.md").read_text()


def test_the_command_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "docs/commands.py"], text=True)
    assert made == (ROOT / "docs/commands.md").read_text(), "run `make reference`"


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_every_name_of_the_api_loads():
    assert all(callable(getattr(esom, name)) for name in esom.__all__)


def test_a_read_only_wheel_compiles_once_even_in_parallel(tmp_path):
    subprocess.run(
        [BIN / "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    (tmp_path / "site/esom/kernels/__pycache__").touch()  # unwritable, also for root
    environment = {"PYTHONPATH": str(tmp_path / "site"), "HOME": str(tmp_path), "PATH": str(BIN)}

    def train_side_by_side():
        lines = (
            ["esom", "train", DATA, "-o", name, "--distance", name] for name in ("euclidean", "max")
        )
        options = {"cwd": tmp_path, "env": environment, "stderr": subprocess.PIPE, "text": True}
        runs = [subprocess.Popen(line, **options) for line in lines]
        notes = [run.communicate()[1] for run in runs]
        assert [run.returncode for run in runs] == [0, 0], notes
        return notes, [path.read_bytes() for path in sorted(tmp_path.glob("*.wts"))]

    (cold, first), (warm, second) = train_side_by_side(), train_side_by_side()
    assert all("Compiling" in notes for notes in cold)
    assert not any("Compiling" in notes for notes in warm)
    assert first == second
