"""On the page of `esom bins` the unit is the contig."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

from sample_data import community


def table(path):
    titles, *lines = (line.split("\t") for line in Path(path).read_text().splitlines())
    return [dict(zip(titles, line, strict=True)) for line in lines]


def bins_in(path):
    return {line["contig"]: int(line["bin"]) for line in table(path)}


@pytest.fixture
def explorer(run, explore, tmp_path):
    random = np.random.default_rng(0)
    contigs = community.cut(random, community.genomes(random, 3, 200_000))
    community.write(tmp_path, contigs, random.uniform(4, 6, (len(contigs), 1)))
    with Path("contigs.fa").open("a") as file:
        file.write(">tiny\nACGTTGCANNNNNNGGC\n")
    run("bins", "contigs.fa", "--depth", "depth.tsv", "--epochs", 4, "-o", "out")
    return explore("out/map.html")


def test_two_rounds_of_corrections_move_just_their_contigs(explorer, run):
    expected = bins_in("out/bins.tsv")
    assert explorer.download(".bins.tsv").read_bytes() == Path("out/bins.tsv").read_bytes()
    first, second = [contig for contig, number in expected.items() if number == 1][:2]
    for round, (contig, number) in enumerate([(first, 2), (second, 9), (first, 1)], 1):
        explorer.search(f"{contig}\n")
        assert explorer.text("#selected")[0].startswith("1 contig ")
        if number == 9:
            number = max(expected.values()) + 1
            explorer.press("n")
        else:
            explorer.click("#assign")
            names = explorer.text("#targets button")
            assert len(set(names)) == len(names) == len({0, *expected.values()})
            explorer.choose("#targets", f"bin_{number}")
        expected[contig] = number
        run("bins", "contigs.fa", "--bins", explorer.download(".bins.tsv"), "-o", "out")
        assert bins_in("out/bins.tsv") == expected
        os.utime("out/map.html", (time.time() + 2 * round,) * 2)
        if round != 2:  # the open page serves as well as the new one
            explorer.reload()
    assert bins_in(explorer.download(".bins.tsv")) == expected
    assert explorer.page.is_hidden("#restore")


def test_dots_select_contigs_and_bins_show_their_figures(explorer):
    for line, shown in zip(
        table("out/summary.tsv"), explorer.text("#bins-list small")[1:], strict=False
    ):
        size, gc, depth = (part.split() for part in shown.split(" \u00b7 "))
        assert float(size[0]) * 1000 == pytest.approx(int(line["size"]), 0.005)
        assert float(gc[1][:-1]) == pytest.approx(100 * float(line["gc"]), abs=0.06)
        assert float(depth[1]) == pytest.approx(float([*line.values()][-1]), abs=0.006)
    assert len(explorer.text("#bins-list small")) > 2

    owners = np.array(explorer.call("rows", "[...m.owners]"))
    neurons = np.array(explorer.call("layers", "[...m.bestmatches]"))
    longest = np.bincount(owners).argmax()
    dot = next(d for d in np.flatnonzero(owners == longest) if (neurons == neurons[d]).sum() == 1)
    explorer.tap(explorer.call("grid", "m.point(it)", int(neurons[dot])))
    name = table("out/contigs.tsv")[longest]["contig"]
    assert explorer.download(".contigs.txt").read_text() == f"{name}\n"

    columns, rows = explorer.call("grid", "[m.columns, m.rows]")
    edge = columns // 2 - 0.5
    explorer.press("l")
    explorer.drag([(-0.5, -0.5), (edge, -0.5), (edge, rows - 0.5), (-0.5, rows - 0.5)])
    inside = np.bincount(owners, neurons % columns < edge)
    assert explorer.selected() == np.flatnonzero(2 * inside >= np.bincount(owners).clip(1)).tolist()
