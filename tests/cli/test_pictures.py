from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import esom


@pytest.fixture
def som(run):
    """F.lrn, .cls, .wts, .bm and .umx in the working folder."""
    random = np.random.default_rng(0)
    som, data = esom.Map(esom.Grid(6, 8), random.random((6, 8, 2))), random.random((30, 2))
    classes = esom.Classes(np.arange(1, 31), np.arange(30) % 2 + 1)
    values = [data, classes, som, esom.project(som, data), esom.umatrix(som)]
    for value, suffix in zip(values, ["lrn", "cls", "wts", "bm", "umx"], strict=True):
        esom.write(value, f"F.{suffix}")
    return som


def pixels(file):
    with Image.open(file) as image:
        return np.asarray(image)


def test_all_ways_to_a_u_matrix_give_the_same_picture(som, run):
    look = "--cls F.cls --zoom 10"
    run(*f"umatrix F.wts --bm F.bm {look} --no-legend -o a.png".split())
    run(*f"render F.wts --data F.lrn {look} --no-legend -o b.png".split())
    run(*f"render F.umx --topology toroid --bm F.bm {look} --no-legend -o c.png".split())
    assert len({Path(f"{name}.png").read_bytes() for name in "abc"}) == 1
    given = {"bestmatches": esom.read("F.bm"), "classes": esom.read("F.cls")}
    assert np.array_equal(pixels("a.png"), esom.render(som, zoom=10, legend=False, **given))


@pytest.mark.parametrize("kind", ["u", "p", "ustar"])
def test_heights_are_written_as_the_api_gives_them(som, run, kind):
    given = {} if kind == "u" else {"data": esom.read("F.lrn"), "radius": 0.3}
    flags = ["--data", "F.lrn", "--radius", 0.3] if given else []
    run("umatrix", "F.wts", "--kind", kind, *flags, "-o", "out.umx")
    assert esom.read("out.umx").values == pytest.approx(esom.umatrix(som, kind, **given).values)


def test_an_rgb_file_gives_the_colours_from_low_to_high(som, run):
    Path("p.rgb").write_text("1 2 3\r\n200\t100 0\n\n")
    look = "--palette p.rgb --no-smooth --clip 0 --zoom 1 --no-legend"
    run("render", "F.umx", *look.split(), "-o", "p.png")
    high = esom.umatrix(som).values[..., None] >= 0.5
    assert np.array_equal(pixels("p.png"), np.where(high, [200, 100, 0], [1, 2, 3]))


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_a_film_has_a_frame_for_each_snapshot(som, run, suffix):
    run(
        *[
            "train",
            "F.lrn",
            "--rows",
            "6",
            "--columns",
            "8",
            "--epochs",
            "3",
            "--snapshots",
            "1",
            "-o",
            "T",
        ]
    )
    snapshots = sorted(Path().glob("T.e*.wts"))
    run("animate", *snapshots, "--cls", "F.cls", "--zoom", 20, "--seconds", 1, "-o", f"T.{suffix}")
    with Image.open(f"T.{suffix}") as film:
        film.load()
        assert (film.n_frames, film.info["duration"]) == (3, 1000)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--cls F.cls", 2, "give --bm or --data"),
        ("--background p", 2, "give --data"),
        ("--background mask", 2, "--mask"),
        ("--background hits --bm F.bm --palette jet", 2, "no heights for --palette"),
        ("--bm F.bm --majority", 2, "--cls"),
        ("--votes 3", 2, "takes no --votes"),
        ("--component 9", 2, "no column '9'"),
        ("--tiled --island", 2, "not both"),
        ("--zoom 0", 2, "above 0"),
        ("--zoom 1e9", 2, "pixels"),
        ("--palette plaid", 2, "earthcolor"),
        ("--label x", 2, "--data"),
        ("--palette bad.rgb", 1, "bad.rgb, line 2: expected red"),
        ("--bm other.bm", 1, "other.bm, line 1: made on 9 x 9"),
        ("--mask F.cls", 1, "F.cls, line 1: a mask for 30 neurons"),
        ("--font F.lrn", 1, "F.lrn: not a readable font"),
    ],
)
def test_refusals_leave_no_picture(som, run, flags, status, message):
    Path("bad.rgb").write_text("0 0 0\n0 300 0\n")
    Path("other.bm").write_text("%9 9\n%1\n1\t8\t8\n")
    assert message in run("render", "F.wts", *flags.split(), "-o", "x.png", status=status).stderr
    assert not Path("x.png").exists()


def test_picture_options_are_refused_for_a_umx(som, run):
    assert ".png" in run("umatrix", "F.wts", "--tiled", "-o", "x.umx", status=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "inspect F.lrn -o results.svg",
        "embed F.wts F.lrn --cls F.cls -o results.pdf",
        "timeline F.lrn --cls F.cls -o results.svg",
        "sweep F.lrn --rows 3 --columns 4 --epochs 1,2 --chart pdf -o charts",
    ],
)
def test_charts_come_as_svg_and_pdf(som, run, line):
    run(*line.split())
    (chart,) = Path().rglob("results.[sp]??")
    assert {".svg": b"</text>", ".pdf": b"/FontFile2"}[chart.suffix] in chart.read_bytes()
    assert "written as .png" in run("render", "F.wts", "-o", chart, status=2).stderr
