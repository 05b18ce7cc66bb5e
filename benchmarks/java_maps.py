"""Our maps beside the ten that the Java tool trained on FCPS (Ultsch 2005), at equal settings.

python -m benchmarks.java_maps FCPS_FOLDER
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import esom
from benchmarks.timing import print_row


class JavaMap(NamedTuple):
    quantization_error: float
    topographic_error: float


JAVA = {
    "Atom": JavaMap(1.23858, 0.0037),
    "Chainlink": JavaMap(0.02405, 0.0460),
    "EngyTime": JavaMap(0.04397, 0.0024),
    "GolfBall": JavaMap(0.02365, 0.0010),
    "Hepta": JavaMap(0.09260, 0.0142),
    "Lsun": JavaMap(0.00423, 0.0075),
    "Target": JavaMap(0.01692, 0.0130),
    "Tetra": JavaMap(0.05952, 0.0100),
    "TwoDiamonds": JavaMap(0.01358, 0.0100),
    "WingNut": JavaMap(0.02447, 0.0020),
}


def errors_with_java_settings(fcps: Path, name: str, seeds: int) -> np.ndarray:
    """The mean quantization and topographic error, at the settings that Java's file records."""
    (path,) = fcps.glob(f"04ESOM/{name}_*.wts")
    java, data = esom.read_map(path), esom.read_table(fcps / f"01FCPSdata/{name}.lrn")
    grid = {"rows": java.grid.rows, "columns": java.grid.columns, "topology": java.grid.topology}
    maps = (esom.train(data, seed=seed, **grid, **java.training) for seed in range(seeds))
    reports = [esom.quality(model, data) for model in maps]
    return np.mean([[report[key] for key in JavaMap._fields] for report in reports], axis=0)


if __name__ == "__main__":
    print_row("Data", "QE against Java's", "TE", "Java's TE", header=True)
    for name, java in JAVA.items():
        ours = errors_with_java_settings(Path(sys.argv[1]), name, seeds=10)
        change = ours[0] / java.quantization_error - 1
        print_row(name, f"{change:+.1%}", f"{ours[1]:.3f}", f"{java.topographic_error:.3f}")
