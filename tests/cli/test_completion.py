"""Completion with Tab: what the program offers, and that the shells take it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from esom.cli import esomtrn
from esom.cli.main import main

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
FILES = ["a file"]


def offered(line, command=main):
    *words, last = line.split(" ")
    found = ShellComplete(command, {}, "esom", "").get_completions(words, last)
    return ["a file" if each.type == "file" else each.value for each in found]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("s", ["select", "shuffle", "smooth", "states", "sweep"]),
        ("train data.lrn --start-", ["--start-radius", "--start-rate"]),
        ("train missing/ --device cuda --weight bad --topology ", ["toroid", "planar"]),
        ("train --distance co", ["cosine", "correlation"]),
        ("sweep --kernel gauss,c", ["gauss,cone"]),
        ("render --palette vi", ["viridis"]),
        ("render --palette mine.", FILES),
        ("train ", FILES),
        ("project map.wts a.csv ", FILES),
        ("classify --mask ", FILES),
        ("train data.lrn -o out/", FILES),
        ("profile --by ", FILES),
        ("train --rows ", []),
        ("unknown --", ["--version", "--help"]),
    ],
)
def test_offers(line, expected):
    assert offered(line) == expected


def test_a_launcher_offers_javas_words():
    assert offered("-bmx -l F.lrn -i uni_", esomtrn.command) == ["uni_min_max", "uni_mean_2std"]


def test_completing_imports_no_numpy():
    asked = {"_ESOM_COMPLETE": "bash_complete", "COMP_CWORD": "5", "PYTHONPROFILEIMPORTTIME": "1"}
    asked |= {"COMP_WORDS": "esom train data.lrn --device cuda --alg", "PATH": PATH}
    result = subprocess.run(["esom"], env=asked, capture_output=True, text=True, check=True)
    assert result.stdout == "plain,--algorithm\n"
    assert "click" in result.stderr and "numpy" not in result.stderr


@pytest.mark.parametrize(
    ("shell", "ask", "expected"),
    [
        (
            "bash",
            "COMP_WORDS=(esom um) COMP_CWORD=1; _esom_completion esom; echo $COMPREPLY",
            "umatrix",
        ),
        ("zsh", "echo $_comps[esom]", "_esom_completion"),
        ("fish", "complete -C 'esom um'", "umatrix"),
    ],
)
def test_the_documented_line_sets_a_shell_up(tmp_path, shell, ask, expected):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    page = (ROOT / "docs/commands.md").read_text().replace("\\|", "|")
    line = re.search(rf"`([^`]*={shell}_source[^`]*)`", page)[1]
    start = "autoload -U compinit; compinit -u; " if shell == "zsh" else ""
    words = [shell, "-c", f"{start}{line}; {ask}"]
    said = subprocess.check_output(words, env={"PATH": PATH, "HOME": tmp_path}, text=True)
    assert said.split()[0] == expected
