"""Named alternatives. Free of numpy, because `--help` lists them."""

from collections.abc import Collection

from esom.errors import SettingsError

TOPOLOGIES = ("toroid", "planar")
LATTICES = ("rect", "hex")
GRID_DISTANCES = ("euclidean", "manhattan", "max")
DEVICES = ("cpu", "cuda")

SCALINGS = {
    "z": "mean 0 and standard deviation 1",
    "robust": "like z, but little moved by outliers",
    "range": "from 0 to 1",
}

SCALER_OPTIONS = ("log", "arcsinh", "cofactor", "weights")  # the keywords of `Scaler.fit`

HEIGHTS = {
    "u": "U-matrix, the distance between neighbours",
    "p": "P-matrix, the density of the data",
    "ustar": "U*-matrix, U lowered where the data is dense",
}
HEAT_MAPS = {
    "medians": "each class's median",
    "test-values": "how surely its mean differs, which grows with its size",
}
CHART_FORMATS = ("png", "svg", "pdf")
DENSITY_PERCENTILE = 5  # of the distances between rows: the default radius of P and U*
VALUES_MB = 26  # of an explorer page, for the values of a table

USUAL_SWEEP = {"init": ["normal", "pca"], "algorithm": ["kohonen", "online"]}

EMBEDDINGS = {"sammon": 1, "mds": 0}  # a pair's error is divided by its distance to this power
EMBEDDING_STARTS = ("pca", "variance", "line", "random")
LANDMARKS = 1000

PACKED = r"(?i:\.gz|\.bz2|\.xz|\.zst)?$"  # the end of a name, with any suffix of compression
SNAPSHOT_NAME = rf"\.e(\d+)\.wts{PACKED}"  # the group is its epoch

# Time series: the smoother's window, the comparison of counts, and the control.
WINDOW, MOST_STATES, SHUFFLES, BLOCK = 0.2, 8, 15, 15

ZERO_MEANINGS = ("auto", "class", "unlabelled")  # of class 0, in rows that make a mask

CLUSTERINGS = {
    "borders": "the clearest level in a tree of groups of neurons",
    "ustarc": "U*C, the basins of the U*-matrix (Ultsch 2005)",
}


def check_choice(what: str, name: str, names: Collection[str]) -> None:
    if name not in names:
        raise SettingsError(f"unknown {what} {name!r}; choose from {', '.join(names)}")
