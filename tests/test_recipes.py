"""The recipes run as printed and give what they promise, and all commands in the docs parse."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import esom
from esom.cli.main import COMMANDS, load

ROOT = Path(__file__).parents[1]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def follow(run):
    """Run a recipe's commands, and return what each printed."""

    def command(line):
        program, *words = shlex.split(line)
        if program == "esom":  # here, which saves starting Python
            return run(*words).stdout
        return subprocess.check_output(line, shell=True, env=os.environ | {"PATH": PATH}, text=True)

    def follow(name):
        for folder in "sample_data", "examples":
            shutil.copytree(ROOT / folder, folder)
        page = (ROOT / "docs/recipes" / f"{name}.md").read_text().replace("\\\n", "")
        script = "".join(re.findall(r"(?s)```sh\n(.*?)```", page))
        return [command(line) for line in script.splitlines()]

    return follow


def column(path, name):
    return esom.read_table(path, train=False, below_limit=0.5).fields()[name]


def drawn_as_shown(name):
    with Image.open(f"{name}.png") as drawn, Image.open(ROOT / f"docs/recipes/{name}.png") as shown:
        return drawn.size == pytest.approx(shown.size, rel=0.05)


def test_tutorial(follow):
    printed = follow("../tutorial")
    shown = re.search(r"(?s)```text\n(.*?)```", (ROOT / "docs/tutorial.md").read_text())[1]
    assert set(shown.splitlines()) <= set(printed[4].splitlines())
    assert "No cluster structure was found." in printed[8]


def test_survey(follow):
    follow("survey")
    products = column("sweep/results.csv", "product")
    assert drawn_as_shown("survey") and len(products) == 20 and products[0] == products.min()
    planes = {n: p.values for n, p in esom.component_planes(esom.read("sweep/best.wts")).items()}
    longest, least = planes["km"].argmax(), planes["satisfaction"].argmin()
    assert min(planes[name].flat[longest] for name in ("mode=car", "home=village")) > 0.5
    assert planes["mode=train"].flat[least] > 0.5


def test_labels(follow):
    follow("labels")
    truth = esom.read("sample_data/new.cls")
    right = column("new.csv", "label") == [truth.name(number) for number in truth.numbers]
    assert drawn_as_shown("labels") and right.mean() > 0.9
    assert sum(each.total() for each in esom.read_labels("all.json").counts.values()) == 1200


def test_embedding(follow):
    follow("embedding")
    assert drawn_as_shown("embedding")
    scaled = esom.normalize(esom.read("sample_data/data.lrn")).values
    for name in "points.csv", "variance.csv", "mds.csv":
        points = np.column_stack([column(name, axis) for axis in "xy"])
        assert np.corrcoef(pdist(points), pdist(scaled))[0, 1] > 0.8


def test_series(follow):
    printed = follow("series")
    assert drawn_as_shown("series")
    assert "Suggested: 4" in printed[1] and "Verdict: structure" in printed[1]


def agreement(community, folder):
    truth, found = (
        np.loadtxt(path, int, skiprows=1, usecols=1)
        for path in (f"{community}/truth.tsv", f"{folder}/bins.tsv")
    )
    return adjusted_rand_score(truth, found)


def test_binning(follow):
    follow("binning")
    assert agreement("community", "bins") > 0.95
    assert len(list(Path("corrected").glob("bin_*.fa"))) == 5
    assert agreement("community", "from-classes") > 0.6  # without depth, the twins are one


def test_scgid(follow):
    follow("scgid")
    assert agreement("mixture", "genomes") > 0.9
    for line in Path("found.cls").read_text().splitlines():  # as `scgid kmers extract` reads it
        assert re.fullmatch(r"%.*|\d+\t\d+", line)


def test_biomedical(follow):
    printed = follow("biomedical")
    diagnoses = column("sample_data/lipids.csv", "diagnosis")
    assert adjusted_rand_score(diagnoses, esom.read("found.cls").numbers) > 0.8
    assert "No cluster structure" in printed[6]
    for name, shares in ("before", (0.45, 0.25, 0.2, 0.1)), ("after", (0.3, 0.45, 0.05, 0.2)):
        counts = column("counts.csv", f"count in {name}.csv")
        assert np.sort(counts) / 1000 == pytest.approx(sorted(shares), abs=0.03)


def test_cytometry(follow):
    printed = follow("cytometry")
    shares = np.sort(np.loadtxt("shares.csv", delimiter=",", skiprows=1, usecols=range(1, 5)))
    made = np.array([[0.1, 0.2, 0.25, 0.45]] * 2 + [[0, 0.2, 0.3, 0.5]] * 2)
    assert shares == pytest.approx(made, abs=0.05)
    assert "almost wholly from healthy1.fcs, healthy2.fcs:" in printed[2]
    assert len(esom.read("results.fcs")) == 3200 and Path("cytometry.png").exists()


def test_somoclu(follow, corpus, fcps):
    for path in corpus.glob("peterwittek__somoclu/generated/*"):
        shutil.copy(path, f"som{path.suffix}")
    for suffix in "lrn", "cls":
        shutil.copy(next(fcps.glob(f"01*/Hepta.{suffix}")), f"data.{suffix}")
    follow("somoclu")
    assert esom.read("keyed.bm").keys.tolist() == esom.read("data.lrn").keys.tolist()
    chosen = esom.read("data.cls").of(esom.read("selection.lrn").keys)
    assert chosen.tolist() == [1] * 32  # Hepta's largest class


def test_make(follow):
    built, errors, _ = follow("make")
    assert built.count("esom train") == 2 and len(errors.splitlines()) == 4
    assert Path("results/new.20x30.1.png").exists() and Path("sweep/best.wts").exists()
    again = ["make", "-qf", "examples/Makefile", "DATA=sample_data", "TABLES=new", "SIZES=20x30"]
    assert subprocess.run(again).returncode == 0


def test_geoscience(follow):
    follow("geoscience")
    east, north = column("complete.csv", "easting") - 5e5, column("complete.csv", "northing") - 72e5
    ground = np.where(np.hypot(east - 7000, north - 3000) < 2500, 2, east < north)
    assert adjusted_rand_score(ground, column("complete.csv", "class")) > 0.8
    gaps = np.isnan(column("sample_data/soil.csv", "Cu"))
    factors = column("complete.csv", "Cu")[gaps] / np.take((12, 40, 160), ground[gaps])
    # The true values scatter by 0.3 in each kind of ground, and by 0.9 in all.
    assert gaps.any() and np.sqrt(np.mean(np.log(factors) ** 2)) < 0.5


def test_every_command_in_the_docs_and_the_help_parses(run):
    Path("parts").mkdir()
    Path("parts/a.csv").touch()
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    text = "\n".join(page.read_text().replace("\\\n", "") for page in pages)
    lines = re.findall(r"(?m)^(?:\t| {4})?(esom(?:trn|rnd|ana)? \S.*)", text)
    assert len(lines) > 150
    for line in lines:
        words = shlex.split(line.replace("cuda", "cpu").partition(" >")[0], comments=True)
        if words[0] != "esom":
            command, words = importlib.import_module(f"esom.cli.{words[0]}").command, words[1:]
        else:
            assert words[1] in COMMANDS, line
            command, words = load(words[1]), words[2:]
        command.make_context(line, words)
