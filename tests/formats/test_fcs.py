"""FCS files, against bytes packed by the standard, other readers, and published gates."""

import gzip
import json
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

import esom

SMALL = ("--rows", 8, "--columns", 10)
DYES = ["FSC-A", "FITC-A:CD3", "PE-A:CD4", "Time"]


def fcs(events, names=DYES, bits=None, order="little", version="3.1", excess=0, **keywords):
    """A file's bytes. Names are DETECTOR:STAIN; with `bits`, the numbers are whole."""
    events = np.asarray(events)
    data = events.astype("<f4" if order == "little" else ">f4").tobytes()
    if bits:
        pairs = (pair for event in events.tolist() for pair in zip(event, bits, strict=True))
        data = b"".join(value.to_bytes(width // 8, order) for value, width in pairs)
    text = {"par": len(names), "tot": len(events), "mode": "L", "datatype": "I" if bits else "F"}
    text["byteord"] = "1,2,3,4" if order == "little" else "4,3,2,1"
    for j, name in enumerate(names, 1):
        text |= dict(zip([f"p{j}n", f"p{j}s"], name.split(":"), strict=False))
        text |= {f"p{j}b": bits[j - 1] if bits else 32, f"p{j}r": 2**18}
    start, stop = 4096, 4095 + len(data) + excess
    text |= {} if version == "2.0" else {"begindata": start, "enddata": stop}
    text = "".join(f"|${k.upper()}|{v}" for k, v in (text | keywords).items() if v is not None)
    head = f"FCS{version}    {58:8}{58 + len(text):8}{start:8}{stop:8}{0:8}{0:8}{text}|"
    return head.encode().ljust(start) + data


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fcs") / "a.fcs"

    def read(content, **options):
        path.write_bytes(content)
        return esom.read_table(path, **options)

    return read


@pytest.fixture
def real(corpus):
    return corpus.parent / "data"


def stained(count=300, seed=0):
    random = np.random.default_rng(seed)
    light = random.normal(0, 30, (count, 2)) + 9000 * np.eye(2)[np.arange(count) % 2]
    return np.column_stack([random.normal(9e4, 2e4, count), light, np.arange(count)])


@given(
    st.lists(st.sampled_from([8, 16, 24, 32]), min_size=1, max_size=4),
    st.sampled_from(["little", "big"]),
    st.sampled_from(["2.0", "3.0", "3.1"]),
    st.sampled_from([-1, 0, 1]),
)
def test_whole_numbers_of_any_width_lose_the_bits_above_their_range(
    read, bits, order, version, excess
):
    events = np.random.default_rng(0).integers(2 ** np.array(bits), size=(9, len(bits)))
    names = [f"FL{j}" for j in range(len(bits))]
    table = read(fcs(events, names, bits, order, version, excess))
    assert table.values.tolist() == (events % 2**18).tolist()


def test_log_amplifiers_gain_and_time_are_undone(read):
    scales = {"p2e": "4,0", "p2r": 1024, "p3g": 8, "p4g": 0.01, "timestep": 0.5}
    table = read(fcs([[1, 512, 80, 6]], bits=[16] * 4, **scales))
    assert table.to_frame().iloc[0].to_dict() == {"FSC-A": 1, "CD3": 100, "CD4": 10, "Time": 3}


@pytest.mark.parametrize("keyword, names", [("spill", "PE-A,FITC-A"), ("spillover", "3,2")])
def test_compensation_recovers_the_dyes(read, keyword, names):
    true = stained()
    seen = true.copy()
    seen[:, 1] += 0.3 * true[:, 2]
    content = fcs(seen, **{keyword: f"2,{names},1,0.3,0,1"})
    assert read(content).values == pytest.approx(true[:, 1:3], abs=0.01)
    assert read(gzip.compress(content)).values == pytest.approx(true[:, 1:3], abs=0.01)
    raw = read(content, compensate=False)
    assert raw.values == pytest.approx(seen[:, 1:3], abs=0.01)
    assert read(content, like=raw).values.tolist() == raw.values.tolist()


def test_an_export_is_not_compensated_twice(read):
    names = ["FITC-A:CD3", "Comp-FITC-A:CD3", "Comp-PE-A:CD4", "PE-A:CD4"]
    table = read(fcs(stained(), names, spill="2,FITC-A,PE-A,1,0.3,0,1"))
    assert table.names == ("CD3", "CD4") and table.values == pytest.approx(stained()[:, 1:3])


@pytest.mark.parametrize(
    "channels, markers, cofactor",
    [
        ("FSC-A,SSC-B-A,FITC-A:CD3,FITC-H:CD3,FITC-W:CD3,PE-A:CD4,APC-A,Time", "CD3,CD4", 150),
        ("FS Lin,SS Log,FL1 Log,FL2 Log,TIME", "FL1 Log,FL2 Log", 150),
        ("FL1-A,FL2-A,FL3-A:GFP,TLSW,SampleID,UMAP_1", "FL1-A,FL2-A,GFP", 150),
        ("FL1-A:CD3,FL2-A:CD3", "CD3 (FL1-A),CD3 (FL2-A)", 150),
        ("FL1-A,FL1-A", "FL1-A,FL1-A.1", 150),
        (
            "Event_length,Center,Nd142Di:142Nd_CD19,Nd143Di:143Nd,Er168Di:Ki67,Xe131Di",
            "142Nd_CD19,Ki67",
            5,
        ),
    ],
)
def test_only_markers_are_trained_on(read, channels, markers, cofactor):
    names = channels.split(",")
    table = read(fcs(np.random.default_rng(0).uniform(0, 999, (50, len(names))), names))
    assert ",".join(table.names) == markers and len(table.to_frame().columns) == len(names)
    assert esom.normalize(table, "none").preparation.cofactor == cofactor


def test_saturation_is_no_code_for_missing(read):
    events = stained()
    events[:9, 1:3] = 65535
    assert read(fcs(events)).values.max() == 65535


@pytest.mark.parametrize(
    "options, cofactors",
    [
        ({}, {0: 150, 1: 150}),
        ({"cofactor": 500}, {0: 500, 1: 500}),
        ({"arcsinh": "CD4"}, {0: 150, 1: 150}),
        ({"arcsinh": "CD4", "cofactor": 9}, {0: 150, 1: 9}),
        ({"log": "CD3"}, {1: 150}),
        ({"arcsinh": "none"}, {}),
    ],
)
def test_the_transform_can_be_overridden(read, options, cofactors):
    events = abs(stained()).astype(np.float32)
    expected = events[:, 1:3].copy()
    for place, cofactor in cofactors.items():
        expected[:, place] = np.arcsinh(expected[:, place] / cofactor)
    if "log" in options:
        expected[:, 0] = np.log(expected[:, 0])
    found = esom.normalize(read(fcs(events)), "none", **options)
    assert found.values == pytest.approx(expected, rel=1e-5)


def test_the_cofactor_follows_the_scale_and_the_noise(read):
    def scaler(events, **keywords):
        return esom.normalize(read(fcs(events, **keywords)), "none").preparation

    assert scaler(stained(), p2r=2**22).cofactor == 2400
    assert scaler(stained(4000) * [1, 1, 20, 1]).cofactor == pytest.approx((150, 1200), rel=0.1)
    assert scaler(np.arcsinh(stained() / 150)).arcsinh == ()


def test_scatter_that_is_asked_for_does_not_swamp_the_markers(read):
    table = read(fcs(stained()), use="FSC-A,CD*")
    spreads = esom.train(table, rows=8, columns=10).prepare(table).values.std(axis=0)
    assert spreads == pytest.approx([1, 1, 1], rel=0.01)


def test_the_map_says_and_stores_how_it_read(run):
    Path("a.fcs").write_bytes(fcs(stained(), spill="2,FITC-A,PE-A,1,0.3,0,1"))
    notes = run("train", "a.fcs", *SMALL, "-o", "plain").stderr
    assert all(word in notes for word in ("CD3 150", "Compensating", "ignored: FSC-A, Time"))
    assert "--normalize none --arcsinh CD3,CD4" in run("inspect", "a.fcs").stdout
    run("convert", "a.fcs", "-o", "a.csv")
    assert "only FCS" in run("info", "a.csv", "--no-compensate", status=2).stderr
    run("train", "a.fcs", *SMALL, "--no-compensate", "--cofactor", 40, "-o", "raw")
    run("project", "raw.wts", "a.fcs", "-o", "again.bm")
    assert esom.read("raw.wts").scaler.cofactor == 40
    assert esom.read("again.bm").neurons.tolist() == esom.read("raw.bm").neurons.tolist()


@pytest.mark.parametrize(
    "content, cause",
    [
        (fcs(stained())[:-9], "cut short"),
        (fcs(stained())[:-1], "cut short"),
        (fcs(stained())[:200], "cut short"),
        (fcs(stained())[:20], "cut short"),
        (fcs(stained(), tot=10**12), "has room for 300"),
        (fcs(stained(), tot=299), "has room for 300"),
        (fcs(stained(), tot=None), "lacks the keyword $TOT"),
        (fcs(stained(), tot="many"), "keywords is damaged"),
        (fcs(stained(), par=3), "states 3 channels"),
        (fcs(stained(), begindata=4000), "disagree"),
        (fcs(stained(), byteord="3,4,1,2"), "byte order"),
        (fcs(stained(), datatype="A"), "not a list of events"),
        (fcs(stained(), p1b=16), "bits"),
        (fcs(stained(), nextdata=9000), "several data sets"),
        (fcs(stained(), spill="2,FITC-A,PE-A,1,1,1,1"), "--no-compensate"),
        (fcs(stained(), spill="2,FITC-A,APC-A,1,0.1,0,1"), "'APC-A'"),
        (fcs(np.empty((0, 4))), "no events"),
        (fcs([[1, np.inf, 1, 1]]), "infinite"),
        (b"a,b\n1,2\n", "not that of a .fcs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_gets_one_line(run, content, cause):
    Path("bad.fcs").write_bytes(content)
    [line] = run("convert", "bad.fcs", "-o", "out.csv", status=1).stderr.splitlines()
    assert "bad.fcs" in line and cause in line and not Path("out.csv").exists()


def test_a_folder_goes_to_counts_and_back_to_fcs(run):
    Path("tubes").mkdir()
    for name, events in ("t10", stained(400)[::2]), ("t2", stained(300, 1)), ("t3", stained(0)):
        Path(f"tubes/{name}.fcs").write_bytes(fcs(events, spill="2,FITC-A,PE-A,1,0.001,0,1"))
    run("train", "tubes", *SMALL, "-o", "map")
    run("cluster", "map.wts", "tubes", "-o", "found")
    tables = "--counts", "counts.csv", "--shares", "shares.tsv"
    printed = run("profile", "tubes", "--cls", "found.cls", *tables).stdout
    counts = "sample,cluster 1,cluster 2\nt2.fcs,150,150\nt10.fcs,200,0\n"
    assert Path("counts.csv").read_text() == counts
    assert Path("shares.tsv").read_text().endswith("t2.fcs\t0.5\t0.5\nt10.fcs\t1\t0\n")
    assert printed.count("wholly") == 1 and "Class 2 comes almost wholly from t2.fcs" in printed

    run("convert", "tubes", "map.bm", "found.cls", "-o", "all.fcs")
    written, source = flowio.FlowData("all.fcs"), esom.read_table("tubes")
    found = dict(zip(written.pnn_labels, written.as_array().T.tolist(), strict=True))
    assert list(found) == ["FSC-A", "FITC-A", "PE-A", "Time", "file", "row", "column", "class"]
    assert written.pns_labels[1:3] == ["CD3", "CD4"] and "spillover" not in written.text
    assert found["class"] == esom.read("found.cls").numbers.tolist()
    assert [found["row"], found["column"]] == esom.read("map.bm").positions.T.tolist()
    assert found["file"] == [1] * 300 + [2] * 200
    assert json.loads(written.text["esom_p5_values"]) == ["t2.fcs", "t10.fcs"]
    assert esom.read("all.fcs").values.tolist() == source.values.tolist()


def test_a_class_that_is_only_rare_is_not_called_confined():
    random = np.random.default_rng(0)
    frame = {"x": random.random(20_000), "tube": [f"t{n % 100}" for n in range(20_000)]}
    classes = random.choice([1, 2, 3], 20_000, p=[0.979, 0.02, 0.001])
    report = esom.profile(frame, classes, by="tube")
    assert [each["confined_to"] for each in report["classes"]] == [[], [], []]
    with pytest.raises(esom.SettingsError, match="--by"):
        esom.sample_table(esom.profile(frame, classes))


def test_a_sample_that_is_poor_in_a_class_is_not_named_as_its_source():
    frame = {"x": np.sin(np.arange(300.0)), "tube": np.repeat([*"abc"], 100)}
    classes = np.repeat([1, 2, 1, 2, 1, 2], [92, 8, 6, 94, 2, 98])
    assert esom.profile(frame, classes, by="tube")["classes"][0]["confined_to"] == []


def test_keys_that_fcs_would_round_are_refused(tmp_path):
    with pytest.raises(esom.InputError, match="'id' are too large"):
        esom.write({"id": [2**24 + 1, 2**24 + 2], "x": [0.5, 1.5]}, tmp_path / "a.fcs")


@pytest.mark.filterwarnings("ignore:FCS file")
@pytest.mark.parametrize("name", ["68983", "calibur", "fortessa", "miltenyi-repeated-names"])
def test_real_files_agree_with_flowios_own_decoding(real, name):
    path = real / "fcs" / f"{name}.fcs"
    theirs = flowio.FlowData(path, ignore_offset_error=True).as_array()
    np.testing.assert_allclose(esom.read(path, compensate=False).to_frame(), theirs, rtol=1e-6)


def test_24_bits_agree_with_fcsparser(real):
    frame = esom.read(real / "fcs/cytek.fcs").to_frame().astype(float)
    stored = np.column_stack([frame.TIME * 1000, frame.FSC, frame.SSC])
    stored = np.column_stack([stored, 256 * np.log10(frame.iloc[:, 3:])]).round()
    sums = [210494488, 10661373, 5706801, 2853743, 4425607, 2848196, 4227662, 2245788]
    assert stored.sum(axis=0).tolist() == sums


@pytest.mark.long
def test_a_raw_file_gives_its_published_gates(real):
    cells, published = esom.read(real / "fcs/68983.fcs"), real / "clustering/cells/flowsom68983"
    for name, theirs in pd.read_csv(f"{published}.csv.gz").items():  # compensated, then logicle
        assert spearmanr(cells.fields()[name], theirs).statistic > 0.99999
    gates = pd.read_csv(f"{published}.labels.csv.gz").iloc[:, 0]
    found = esom.cluster(esom.train(cells), cells).classes.numbers
    pairs = pd.crosstab(gates, found).drop("0").to_numpy()
    scores = 2 * pairs / (pairs.sum(axis=1)[:, None] + pairs.sum(axis=0))
    assert scores[linear_sum_assignment(-scores)].sum() / 6 >= 0.8
