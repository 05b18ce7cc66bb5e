"""`esomprj`: the Java tool's projection and classification."""

from dataclasses import replace
from pathlib import Path

import esom
from esom.cli import java, options, outputs
from esom.cli.options import file, value
from esom.errors import SettingsError
from esom.formats import atomic

OPTIONS = {
    "-w --wts": file("MAP.wts", "The map.", required=True),
    "-l --lrn": file("DATA", "Rows to project."),
    "-b --bm": value(outputs.TARGET, "ROWS.bm", "Written with -l, read without.", required=True),
    "-m --mask": file("MASK.cmx", "A class for each neuron."),
    "-c --cls": value(outputs.TARGET, "ROWS.cls", "With -m: write each row's class."),
}


@java.launcher("esomprj -w map.wts -l new.lrn -b new.bm -m mask.cmx -c new.cls")
@options.declare(OPTIONS | java.AS_IS)
@options.threads
def command(wts: Path, lrn: Path | None, bm: Path, mask: Path | None, cls: Path | None) -> None:
    """Place rows on a map and classify them, with the flags of the Java tool."""
    import numpy as np

    if bool(mask) != bool(cls) and not (lrn and cls):
        raise SettingsError("classes need both a mask (-m) and a file to write (-c)")
    if not (lrn or mask):
        raise SettingsError("give rows to project (-l), or a mask to classify by (-m)")
    if not mask and cls:
        java.log.warning("Without a mask (-m), %s is not written.", cls)
    written = [*[bm] * bool(lrn), *[cls or bm] * bool(mask)]
    with atomic.outputs(written, [*outputs.inputs(), None if lrn else bm]) as staged:
        model = java.read_map(wts)
        if lrn:
            found = esom.project(model, java.read_rows(lrn, model, stream=True))
            java.write_plain(found, staged[0], "bm")
        else:
            found = java.read_bestmatches(bm, model)
        if mask:
            regions, neurons = esom.read_mask(mask), np.arange(model.grid.size)
            if len(regions) == len(neurons) and not np.isin(regions.keys, neurons).all():
                regions = replace(regions, keys=neurons)  # Java goes by their order
            classes = esom.classify(found, regions, replace(model, fingerprint=None))
            java.write_plain(classes, staged[-1], "cls")
