"""Every command as a whole process, beside its floor and its API call, as a Markdown table.

python -m benchmarks.commands [WORD...] [--sizes small large huge L] [--folder FOLDER]

The floor is a process that only imports esom and reads the command's inputs. The API call is warm,
on values that are read already, and writes nothing. For each row of the table there is one of a
series of 5 columns, and 200 bases of contigs. Words choose the jobs whose names hold them. A FOLDER
keeps the inputs for the next run.
"""

import argparse
import json
import shlex
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, Workload
from sample_data import community
from sample_data.studies import phases

SIZES = {
    "small": Workload(1_000, 6, 50, 82, 10, 24),
    "large": Workload(50_000, 20, 60, 100, 10, 29),
    "huge": Workload(500_000, 20, 150, 200, 10, 50),
}
BASES = 200  # of sequence for each row
FRAMES = 3
FLOOR = """import sys, click, numpy, esom
for name in sys.argv[1:]:
    open(name, "rb").read() if name.endswith((".fa", ".json")) else esom.read(name)"""


def jobs(work: Workload) -> dict[str, tuple[str, Callable[..., Any]]]:
    """Each command line, and the call that does the same with the values of its input files."""
    both, rows = "map.wts data.lrn", "map.wts --bm map.bm --cls data.cls"

    def on_data(background: str) -> tuple[str, Callable[..., Any]]:
        line = f"render map.wts --data data.lrn --background {background} -o out.png"
        return line, lambda som, data: esom.render(som, background, data=data)

    def drawn(som: Any, bm: Any, classes: Any, names: Any = None, **options: Any) -> Any:
        return esom.render(som, bestmatches=bm, classes=classes, names=names, **options)

    return {
        "info": ("info data.lrn", lambda _: esom.describe("data.lrn")),
        "inspect": ("inspect data.lrn", esom.inspect),
        "inspect, chart": (
            "inspect data.lrn -o out.png",
            lambda data: esom.inspection_chart(data, esom.inspect(data)),
        ),
        "convert": ("convert data.lrn map.bm data.cls -o out.parquet", esom.join),
        "normalize": (
            "normalize data.lrn --method robust -o out.lrn",
            partial(esom.normalize, method="robust"),
        ),
        "shuffle": ("shuffle data.lrn -o out.parquet", esom.shuffle),
        "select, outliers": (
            "select data.lrn --map map.wts --outliers 8 -o out.cls",
            lambda data, som: esom.outlier_scores(som, data),
        ),
        "train": (f"train data.lrn {work.flags} -o out", partial(esom.train, **work.settings)),
        "project": (f"project {both} -o out.bm", esom.project),
        "quality": (f"quality {both} --cls data.cls", esom.quality),
        "sweep, 2 runs": (
            f"sweep data.lrn {work.flags} --algorithm kohonen -o out",
            partial(esom.sweep, algorithm="kohonen", **work.settings),
        ),
        "umatrix, tiled": (f"umatrix {rows} --tiled -o out.png", partial(drawn, tiled=True)),
        "umatrix, island": (f"umatrix {rows} --island -o out.png", partial(drawn, island=True)),
        "render, names and path": (
            f"render {rows} --names data.names --path -o out.png",
            partial(drawn, path=True),
        ),
        "render, hits per class": (
            f"render {rows} --background hits --per-class -o out.png",
            partial(drawn, background="hits", per_class=True),
        ),
        "render, component": (
            "render map.wts --background component -o out.png",
            partial(esom.render, background="component"),
        ),
        **{f"render, {name}": on_data(name) for name in ("ustar", "sdh", "two-match", "gap")},
        f"animate, {FRAMES} frames": (
            f"animate {'map.wts ' * FRAMES} -o out.gif",
            lambda *maps: esom.animate(maps, bestmatches=[load(Path("map.bm").resolve())] * FRAMES),
        ),
        "view": (
            "view map.wts --data data.lrn --cls data.cls --names data.names -o out.html",
            lambda som, data, classes, names: esom.view(som, data, classes=classes, names=names),
        ),
        "embed": (f"embed {both} -o out.csv", esom.embed),
        "cluster": (f"cluster {both} -o out", esom.cluster),
        "mask, from rows": (f"mask {rows} -o out.cls", esom.mask),
        "mask, from regions": (
            "mask map.wts --regions regions.json -o out.cls",
            lambda som, regions: esom.mask(som, regions=regions),
        ),
        "classify": ("classify map.bm --mask mask.cls -o out.cls", esom.classify),
        "label": (f"label {both} --cls data.cls -o out.json", esom.label),
        "profile": ("profile data.lrn --cls data.cls", esom.profile),
        "smooth": ("smooth series.lrn -o out.lrn", esom.smooth),
        "states": ("states series.lrn -o out.cls", esom.states),
        "timeline": (
            "timeline series.lrn --cls series.cls -o out.png",
            lambda data, classes: esom.timeline_chart(esom.timeline(data, classes)),
        ),
        "kmers": ("kmers contigs.fa -o out", esom.kmers),
        "bins": ("bins contigs.fa -o out", lambda fasta: esom.bins(esom.kmers(fasta))),
    }


def write_inputs(work: Workload) -> None:
    data, keys, random = work.data(), np.arange(1, work.count + 1), np.random.default_rng(0)
    model, (series, truth) = esom.train(data, **work.settings), phases(4, work.count, 5, seed=0)
    angles = np.linspace(0, 2 * np.pi, 500)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * work.rows / 3
    regions = [{"class": n, "polygon": (circle + 5 * n).tolist()} for n in range(1, 21)]
    shape = {"rows": work.rows, "columns": work.columns}
    Path("regions.json").write_text(json.dumps(shape | {"regions": regions}))
    for name, value in {
        "data.lrn": data,
        "data.cls": esom.Classes(keys, 1 + (data @ data[:20].T).argmax(axis=1)),
        "data.names": esom.Names(keys, {"name": np.array([f"contig_{k}" for k in keys])}),
        "map.wts": model,
        "map.bm": esom.project(model, data),
        "mask.cls": esom.read_regions("regions.json").mask(model.grid),
        "series.lrn": series.astype(np.float32),
        "series.cls": esom.Classes(keys, truth + 1),
    }.items():
        esom.write(value, name)
    count = 2 + work.count // 15_000
    genomes = community.genomes(random, count, BASES * work.count // count)
    community.write(Path(), community.cut(random, genomes))


@cache
def load(path: Path) -> Any:
    return {".fa": Path, ".json": esom.read_regions}.get(path.suffix, esom.read)(path)


@cache
def floor(*paths: Path) -> float:
    return process(shlex.join(["python", "-c", FLOOR, *map(str, paths)]))[0]


def measure(line: str, call: Callable[..., Any], warm_up: bool) -> str:
    paths = [Path(word).resolve() for word in line.split() if Path(word).is_file()]
    values = [load(path) for path in paths]
    if warm_up:  # compiles and imports
        call(*values)
    with tempfile.TemporaryDirectory() as outputs:
        seconds, peak = process(f"esom {line.replace('-o ', f'-o {outputs}/')} -q")
    called, _ = timed(lambda: call(*values), budget=0.2)
    return f"{seconds:.1f} / {floor(*paths):.1f} / {called:.2f} s, {peak:.0f} MB"


def main() -> None:
    sizes = SIZES | WORKLOADS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    parser.add_argument("--sizes", nargs="+", choices=sizes, default=list(SIZES))
    parser.add_argument("--folder", type=Path)
    chosen = parser.parse_args()
    titles = ["{:,} x {} on {} x {}".format(*sizes[size]) for size in chosen.sizes]
    print_row("Process / floor / API call", *titles, header=True)
    with tempfile.TemporaryDirectory() as scratch:

        def cell(name: str, size: str) -> str:
            (folder := (chosen.folder or Path(scratch)) / size).mkdir(parents=True, exist_ok=True)
            with chdir(folder):
                if not Path("contigs.fa").exists():
                    write_inputs(sizes[size])
                return measure(*jobs(sizes[size])[name], warm_up=size == chosen.sizes[0])

        for name in jobs(SIZES["small"]):
            if any(word in name for word in chosen.words):
                print_row(name, *(cell(name, size) for size in chosen.sizes))


if __name__ == "__main__":
    main()
