"""The launchers: Java's flags, names and refusals."""

import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import esom
from esom.cli import esomana, esomprj, esomrnd, esomtrn, java

COMMANDS = {each.__name__[-7:]: each.command for each in (esomana, esomprj, esomrnd, esomtrn)}
COMMANDS |= {"esomclust": java.esomclust, "esomsld": java.esomsld}
ROWS = np.random.default_rng(0).normal(size=(60, 3)) + np.arange(60)[:, None] % 3 * [4, 0, 2]
TRAIN = "esomtrn -l F.lrn -r 8 -c 12 -e 3"


def launch(line, status=0):
    name, *words = shlex.split(line)
    result = CliRunner().invoke(COMMANDS[name], words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def names():
    return {path.name for path in Path().iterdir()} - {"F.lrn", "F.cls"}


def pixels(file):
    with Image.open(file) as image:
        return np.asarray(image)


@pytest.fixture(autouse=True)
def data(run):
    esom.write(ROWS, "F.lrn")
    esom.write(esom.Classes(np.arange(1, 61), np.arange(60) % 3 + 1), "F.cls")


PIPELINE = "--permute --out F.R.wts -b F.R.bm --cls F.cls --lrn F.lrn --rows 20 --columns 30 "
PIPELINE += "--epochs 20 --bmsearch standard --dist euc "


@pytest.mark.parametrize(
    ("line", "files", "expected"),
    [
        (
            PIPELINE + "--algorithm kbatch -bmc 6 --start-radius 50 -k 0.15",
            "F.R.wts F.R.bm",
            {"algorithm": "kbatch", "start_radius": 50, "permute": True},
        ),
        (
            PIPELINE + "--algorithm online -bmc 2 --start-radius 10 --end-radius 2",
            "F.R.wts F.R.bm",
            {"algorithm": "online", "end_radius": 2},
        ),
        (
            "-a kbatch --lrn F.lrn --rows 9 --columns 18 --cls absent.cls --out F.lrn.wts -p",
            "F.lrn.wts F.bm",
            {"k": 0.15, "start_radius": 4},
        ),
        ("-l F.lrn -rc no -re 30 -lc none --end-learn 0.2", "F.wts F.bm", {"start_radius": 25}),
        ("-l F.lrn -c 100 -r 100", "F.wts F.bm", {"rows": 100, "columns": 100, "permute": False}),
        (
            "--l F.lrn -out m.wts --e=3 -d lp3 -i uni_min_max -g PLANAR_max -n Epan --rc exp "
            "-ls 1.2 -end-learn 0.2 -bms quick --bmc 3 -rs 2 -re 8 -bs stray -umx m.umx "
            "-save-UMatrix",
            "m.wts F.bm m.umx",
            {"epochs": 3, "distance": "l3", "init": "uniform-range", "topology": "planar"}
            | {"grid_distance": "max", "kernel": "epanechnikov", "radius_cooling": "exponential"}
            | {"start_rate": 1.2, "search_constant": 3, "start_radius": 2, "end_radius": 8},
        ),
    ],
)
def test_javas_command_lines_leave_the_files_their_callers_read(line, files, expected):
    launch(f"esomtrn {line}")
    assert names() == set(files.split())
    assert expected.items() <= esom.read(files.split()[0]).training.items()
    assert "#" not in Path(files.split()[1]).read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((f"esomtrn -l F.lrn {flag}", "No such option") for flag in ("-bmx", "--colums", "-x")),
        ("esomtrn -l F.lrn -rs 2.5", "not a valid integer"),
        ("esomtrn -l F.lrn -i normal_mean", "is not one of"),
        ("esomtrn -l F.lrn -d eucl", "unknown distance"),
        ("esomtrn -l F.lrn -d weuc", "-W"),
        (f"{TRAIN} --e 4", "given twice"),
        ("esomtrn -l F.lrn -r 8", "both -r and -c"),
        (f"{TRAIN} -s 100", "both -r and -c"),
        *((f"{TRAIN} {dead}", "esom train") for dead in ("-g line", "-a gsesom", "-bms lsh")),
        (f"{TRAIN} -g planar -bms quick -init_ep 1", "esom train --search"),
        (f"{TRAIN} -a gesom", "esom train --algorithm gesom"),
        (f"{TRAIN} -a ksimplebatch -init_ep 1", "-a online"),
        (f"{TRAIN} -a kbatch -k 0.001", "no row"),
        (f"{TRAIN} -rs 0 -rc exp", "above 0"),
        (f"{TRAIN} -ls nan", "start rate"),
        ("esomrnd -l F.lrn", "name a map"),
        ("esomrnd -w F.wts -z 2.5", "not a valid integer"),
        ("esomrnd -w F.wts -B sdh", "esom render --background sdh"),
        ("esomrnd -w F.wts -B opn -u o.umx", "no heights"),
        ("esomprj -w F.wts -b F.bm", "give rows"),
        ("esomprj -w F.wts -b F.bm -m F.cmx", "-c"),
    ],
)
def test_bad_usage_and_what_is_dead_in_java_are_refused(line, cause):
    assert cause in launch(line, status=2).stderr
    assert not names()


@pytest.mark.parametrize(
    ("line", "ours"), [("esomclust -w F.wts -m o.cmx", "cluster"), ("esomsld", "animate")]
)
def test_a_dead_program_names_ours(line, ours):
    assert f"`esom {ours}`" in launch(line, status=1).stderr


def test_weights_that_run_away_are_an_error():
    assert "ran away" in launch(f"{TRAIN} -ls 40000 -le 40000 -rc no", status=1).stderr
    assert not names()


@pytest.mark.parametrize("name", ["esomana", "esomprj", "esomrnd", "esomtrn"])
def test_version(name):
    assert "version" in launch(f"{name} -v").stdout


def test_rows_are_not_scaled_and_no_number_means_missing():
    rows = ROWS * [1, 1000, 1e-3]
    rows[::7] = -999
    esom.write(rows, "F.lrn")
    launch(TRAIN)
    assert (esom.read("F.wts").scaler, len(esom.read("F.bm"))) == (None, 60)


def test_javas_words_for_a_missing_value():
    Path("F.lrn").write_text("%4\n%3\n%9 1 1\n%Key a b\n1 1 ?\n2 Inf 3\n7 2 NaN\n9 4 1\n")
    assert "3 of 8 values are missing" in launch(TRAIN).stderr


def test_without_a_header_all_columns_are_data():
    np.savetxt("F.lrn", np.column_stack([np.arange(60) + 5, ROWS]), "%g")
    launch(TRAIN)
    assert (esom.read("F.wts").dimensions, esom.read("F.bm").keys[-1]) == (4, 60)


def test_snapshots_are_numbered_by_the_epoch_they_precede():
    launch("esomtrn -l F.lrn -r 4 -c 5 -e 100 -S 50 -o map.wts")
    assert names() == {"F.bm", "map.wts"} | {
        f"map0{e}.{s}" for e in (49, 99) for s in ("wts", "bm")
    }


def test_a_column_of_weight_zero_does_not_count():
    esom.write(np.array([[1, 0, 4]]), "W.lrn")
    launch(f"{TRAIN} -d weuc -W W.lrn")
    model = esom.read("F.wts")
    moved = esom.project(model, ROWS + np.arange(60)[:, None] % 2 * [0, 1, 0])
    assert np.array_equal(moved.neurons, esom.read("F.bm").neurons)
    assert model.scaler.weights == (1, 0, 2)


@pytest.mark.parametrize(
    ("word", "distance"),
    {
        "lp3": "l3",
        "lpf2": "l1/2",
        "man_nan": "manhattan",
        "weuc": "euclidean",
        "odd": "euclidean",
    }.items(),
)
def test_a_map_opens_with_the_distance_that_java_reads(word, distance):
    Path("m.wts").write_text(f"# d = {word}\n%1 2\n%1\n%1\n0\n1\n")
    assert esom.read("m.wts").distance == distance


def test_a_map_that_names_no_grid_is_a_toroid():
    Path("m.wts").write_text("%5 6\n%1\n%1\n" + "".join(f"{i // 6 + i % 6}\n" for i in range(30)))
    assert esom.read("m.wts").grid.topology == "planar"
    launch("esomrnd -w m.wts -u m.umx")
    expected = esom.umatrix(esom.read_map("m.wts", "toroid"))
    np.testing.assert_allclose(esom.read("m.umx").values, expected.values)


def test_projected_rows_are_classified_and_drawn():
    launch(f"{TRAIN} -o m.wts")
    esom.write(ROWS[::-1], "new.lrn")  # with the keys of the training rows
    Path("m.cmx").write_text("%96\n" + "".join(f"{i + 1}\t{i // 48 + 1}\n" for i in range(96)))
    launch("esomprj -w m.wts -l new.lrn -b new.bm")
    launch("esomprj -w m.wts -b new.bm -m m.cmx -c new.cls")
    neurons = esom.read("F.bm").neurons[::-1]
    assert np.array_equal(esom.read("new.bm").neurons, neurons)
    assert np.array_equal(esom.read("new.cls").numbers, neurons // 48 + 1)
    assert "#" not in Path("new.bm").read_text() + Path("new.cls").read_text()
    launch("esomrnd -w m.wts -b new.bm -z 3")
    assert (pixels("m.png")[1::3, 1::3].reshape(-1, 3)[neurons] == 255).all()
    Path("new.bm").rename("m.bm")  # now it passes for the map's own
    assert "not written with" in launch("esomrnd -w m.wts -b m.bm", status=1).stderr


def test_a_mask_of_another_size_is_an_error_and_leaves_no_file():
    launch(TRAIN)
    Path("m.cmx").write_text("%2\n0\t1\n1\t2\n")
    result = launch("esomprj -w F.wts -l F.lrn -b o.bm -m m.cmx -c o.cls", status=1)
    assert "a mask for 2 neurons" in result.stderr
    assert names() == {"F.wts", "F.bm", "m.cmx"}


def test_all_ways_to_the_u_matrix_give_the_same_picture():
    launch(f"{TRAIN} -u F.umx -U")
    heights = Path("F.umx").read_bytes()
    assert "F.lrn are projected" in launch("esomrnd -l F.lrn -b F.lrn -w F.wts -z 10 -p a").stderr
    launch("esomrnd -b F.bm -w F.wts -z 10 -p b.png -u b.umx")
    launch("esomrnd -b F.bm -u F.umx -z 10 -p c.png")
    launch("esomrnd --wts F.wts --umx F.umx --bm F.bm --zoom 10 --png d.png")
    assert pixels("a.png").shape == (80, 120, 3)
    assert len({Path(f"{name}.png").read_bytes() for name in "abcd"}) == 1
    assert Path("F.umx").read_bytes() == Path("b.umx").read_bytes() == heights


def test_esomana_takes_javas_flags(monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda _: False)
    launch(f"{TRAIN} -u F.umx -U")
    launch("esomana F.wts F.bm F.cls -o a.html --title T")
    launch("esomana -w F.wts -b F.bm -cls F.cls -i absent.imx -o b.html --title T")
    assert Path("a.html").read_bytes() == Path("b.html").read_bytes()
    assert "F.esomana.html" in launch("esomana -u F.umx -b F.bm").stdout


def test_the_home_folder_works_after_scgid_has_rewritten_esomstart(run):
    run("java-home", "my home")
    Path("my home/bin/esomstart").write_text("java -Xmx512m ...\n")
    for name in "esomtrn", "esomclust":
        subprocess.run([f"my home/bin/{name}", "--help"], check=True)
    run("java-home", "my home")
    Path("my home/bin/esomtrn").write_text("the Java tool's")
    assert "another program's" in run("java-home", "my home", status=1).stderr
