"""`esomtrn`: the Java tool's trainer, translated onto ours."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs, training
from esom.cli.java import AS_IS, launcher, read_map, read_rows, word, write_plain
from esom.cli.options import file, flag, value
from esom.cli.progress import epoch_progress
from esom.core import java
from esom.errors import InputError, SettingsError
from esom.formats import atomic
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, SEARCHES, STARTS
from esom.training.settings import LOCAL_SEARCHES, Settings, idle

log = logging.getLogger(__name__)

COUNT, POSITIVE = click.IntRange(min=0), click.IntRange(min=1)
DEAD = {"gsesom", "fsesom", "gsgesom", "fsgesom", "lsh", "line", "circle"}
SYNONYMS = {"ksimplebatch": "online", "hybridbatch": "hybrid"}
COOLING = word(java.by_flag(java.COOLINGS), "How it falls.  [default: lin]", COOLINGS)
FILES = {
    "-l --lrn": file("DATA", "The table of data.", required=True),
    "-o --out": value(outputs.TARGET, "MAP.wts", "The map to write.  [default: DATA as .wts]"),
    "-b bm": value(outputs.TARGET, "ROWS.bm", "The bestmatches to write.  [default: DATA as .bm]"),
    "-u --umx": value(outputs.TARGET, "MAP.umx", "With -U: the U-matrix to write."),
    "-U --save-UMatrix save_umx": flag("Write -u, and a .umx with each snapshot."),
    "-S --save-epoch interval": value(COUNT, "N", "A snapshot before every N-th epoch."),
    "-w --wts": file("START.wts", "A map to start from, with its size and grid."),
    "-B --bm start_bm": file("START.bm", "Bestmatches from which a local search starts."),
    "-W --weights": file("WEIGHTS.lrn", "For -d weuc: a number for each column."),
    "--cls": file("ROWS.cls", "Accepted; classes take no part in training."),
    "-bs --bmstats": flag("Accepted; Java's debugging counts are not kept."),
}
SETTINGS = {
    "-r --rows": value(POSITIVE, "N", "The height; needs -c.  [default: 50]"),
    "-c --columns": value(POSITIVE, "N", "The width; needs -r.  [default: 82]"),
    "-s --size": value(POSITIVE, "N", "Or about N neurons, in the proportions of the data."),
    "-g --grid": word(java.by_flag(java.GRIDS), "The map's edges.  [default: toroid]", DEAD),
    "-d --dist distance": value(str, "|".join(java.by_flag(java.DISTANCES)), "[default: euc]"),
    "-e --epochs": value(COUNT, "N", "Passes over the data.", default=Settings.epochs),
    "-a --algorithm": word(
        java.by_flag(java.ALGORITHMS), "[default: online]", {*ALGORITHMS, *DEAD, *SYNONYMS}
    ),
    "-k": value(float, "SHARE", "kbatch: the share of rows in a batch.  [default: 0.15]"),
    "-perc growth_start": value(int, "N", "gesom: each side at first, in percent.  [default: 10]"),
    "-init_ep init_epochs": value(COUNT, "N", "Epochs of full search, or growth.  [default: all]"),
    "-i --init": word(
        java.by_flag(java.STARTS) | {"zero": "zero"},
        "The start.  [default: norm_mean_2std]",
        STARTS,
    ),
    "-n --neighborhood kernel": word(
        java.by_flag(java.KERNELS), "The kernel.  [default: gauss]", KERNELS
    ),
    "-rs --start-radius": value(
        COUNT, "N", "The radius at first.  [default: half the shorter side]"
    ),
    "-re --end-radius": value(COUNT, "N", "The last radius.  [default: 1]"),
    "-ls --start-learn start_rate": value(float, "RATE", "The learning rate.  [default: 0.5]"),
    "-le --end-learn end_rate": value(float, "RATE", "The last rate.  [default: 0.1]"),
    "-rc --cool-radius radius_cooling": COOLING,
    "-lc --cool-learn rate_cooling": COOLING,
    "-bms --bmsearch search": word(
        {"standard": "auto", "none": "none"} | {name: name for name in LOCAL_SEARCHES},
        "The search for bestmatches.  [default: standard]",
        {*SEARCHES, *DEAD},
    ),
    "-bmc --bmconstant search_constant": value(
        COUNT, "N", "Cells that a local search adds.  [default: 8]"
    ),
    "-p --permute": flag("Shuffle the rows each epoch."),
    "-dc --dont-center": flag("Do not roll a toroid's densest neuron to (0, 0)."),
    "--center": flag("The default.") | {"hidden": True, "expose_value": False},
    "--exact": training.LEARNING["--exact"],
}


@launcher(
    "esomtrn -l data.lrn -r 100 -c 100",
    "esomtrn --permute --lrn t.lrn --out t.wts -b t.bm --algorithm kbatch -k 0.15 --epochs 20",
)
@options.declare(FILES, "Files")
@options.declare(SETTINGS, "Training")
@options.seed
@options.threads
@options.declare(AS_IS)
def command(lrn: Path, out: Path | None, bm: Path | None, umx: Path | None, **given: Any) -> None:
    """Train a map, with the flags, defaults and rules of the Java tool."""
    save_umx, interval = bool(given.pop("save_umx")), given.pop("interval")
    if bool(umx) != save_umx and not (save_umx and interval):
        log.warning("The U-matrix is written only with both -u and -U.")
    files = [out or lrn.with_suffix(".wts"), bm or lrn.with_suffix(".bm")]
    files += [umx] if umx and save_umx else []
    inputs, epochs = outputs.inputs(), given["epochs"]

    def snapshot(before: int, model: "esom.Map", found: "esom.Bestmatches") -> None:
        name = f"{str(out or '')[:-4]}{before:0{max(len(str(epochs)), 2) if before else 2}}"
        paths = [Path(name + suffix) for suffix in (".wts", ".bm", ".umx")[: 2 + save_umx]]
        with atomic.outputs(paths, inputs) as staged:
            _write(model, found, staged)

    def after(epoch: "esom.Epoch") -> None:
        show(epoch)
        if interval and (epoch.number + 1) % interval == 0 and epoch.number < epochs:
            snapshot(epoch.number, epoch.map(), epoch.bestmatches())

    with atomic.outputs(files, inputs) as staged, epoch_progress("Starting", "Writing") as show:
        start = read_map(wts) if (wts := given.pop("wts")) else None
        table = read_rows(lrn, start)
        settings = _settings(table, start, {k: v for k, v in given.items() if v is not None})
        with esom.as_is(not (start and start.ranges)):  # another program's start may be anything
            if interval == 1 or not epochs:
                model = esom.train(table, **settings | {"epochs": 0, "center": False})
                found = esom.Bestmatches(table.keys, 0 * table.keys, model.shape)
                found = settings.get("bestmatches", found)
            if interval == 1 and epochs:
                snapshot(0, model, found)
            if epochs:
                model = esom.train(table, on_epoch=after, **settings)
                found = esom.project(model, table)
            else:
                log.info("With -e 0 nothing is searched; esomprj places the rows on the start map.")
        _write(model, found, staged)


def _settings(table: "esom.Table", start: "esom.Map | None", given: dict[str, Any]) -> Any:
    """The keywords of `esom.train`."""
    from esom.training.java import shape_for

    for name in DEAD & {given.get(option) for option in ("grid", "algorithm", "search")}:
        raise SettingsError(f"{name} does not work in the Java tool; `esom train` has the choices")
    if ("rows" in given) != ("columns" in given) or given.keys() >= {"rows", "size"}:
        raise SettingsError("give both -r and -c, or -s, or none of them")
    if "size" in given:
        given["rows"], given["columns"] = shape_for(table, given.pop("size"))
    shorter = min(given.get("rows", Settings.rows), given.get("columns", Settings.columns))
    given.setdefault("start_radius", shorter // 2)
    given["topology"], given["grid_distance"] = given.pop("grid", ("toroid", "euclidean"))
    distance, weights = given.pop("distance", None), given.pop("weights", None)
    if distance and distance.lower() == "weuc":
        given["weights"] = _column_weights(weights, table)
    if start:
        given = {
            name: each for name, each in given.items() if name not in {"init", *start.grid_options}
        }
        given["from_map"] = replace(start, distance=java.distance(distance or start.distance))
    else:
        given["distance"] = java.distance(distance or "euc")
    wraps = start.grid.wraps if start else given["topology"] == "toroid"
    given["center"] = not given.pop("dont_center", False) and wraps

    given["full_epochs"] = full = given.pop("init_epochs", given["epochs"])
    if (algorithm := given.get("algorithm", "online")) == "gesom":
        given["growth_epochs"] = full
    if algorithm == "ksimplebatch" and full < given["epochs"]:
        raise SettingsError("ksimplebatch crashes in Java with -init_ep; use -a online")
    given["algorithm"] = SYNONYMS.get(algorithm, algorithm)
    if given.get("search") == "none":
        given |= {"search": "auto", "keep_bestmatches": True}
    if start_bm := given.pop("start_bm", None):
        log.info("%s is read, for a search to start from; -b names the .bm to write.", start_bm)
        given["bestmatches"] = esom.read_bestmatches(start_bm)
    # Pipelines pass flags that their other choices leave without effect, and Java lets them.
    for reason in (unused := idle(given)).values():
        log.info("The %s.", reason)
    return {k: v for k, v in given.items() if k not in {*unused, "cls", "bmstats"}} | {"java": True}


def _column_weights(path: Path | None, table: "esom.Table") -> dict[str, float]:
    """They multiply the squared differences, so their roots multiply the columns."""
    if path is None:
        raise SettingsError("-d weuc needs the columns' weights; name their file with -W")
    weights = (found := read_rows(path)).values.ravel()
    if len(weights) != (width := table.values.shape[1]) or not (weights >= 0).all():
        raise InputError(f"expected {width} weights of 0 or more, one a column", found.origin)
    return dict(zip(table.names, (weights**0.5).tolist(), strict=True))


def _write(model: "esom.Map", found: "esom.Bestmatches", paths: list[Path]) -> None:
    from esom.core.align import fingerprint

    esom.write(replace(model, fingerprint=fingerprint(found)), paths[0], "wts")
    write_plain(found, paths[1], "bm")
    for path in paths[2:]:
        esom.write(esom.umatrix(model), path, "umx")
