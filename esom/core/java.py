"""How the Java tools spell each choice. Free of numpy, because the launchers' help lists them."""

from typing import NamedTuple


class Spelling(NamedTuple):
    comment: str  # in a .wts
    flags: tuple[str, ...]  # on the command line


def _named(pattern: str, **choices: tuple[str, ...]) -> dict[str, Spelling]:
    return {
        name.replace("_", "-"): Spelling(pattern.format(comment), tuple(flags or [comment]))
        for name, (comment, *flags) in choices.items()
    }


ALGORITHMS = _named(
    "databionics.esom.train.{}SOM",
    online=("Online", "online"),
    batch=("Batch", "batch"),
    slowbatch=("SlowBatch", "slowbatch"),
    kbatch=("KBatch", "kbatch"),
    hybrid=("HybridBatch", "hybrid", "hybridbatch"),
)
STARTS = _named(
    "{}",
    normal=("norm_mean_2std",),
    uniform_range=("uni_min_max",),
    uniform_2sd=("uni_mean_2std",),
    pca=("pca",),
)
DISTANCES = _named(
    "{}",
    euclidean=("euc", "euc", "euc_nan"),
    manhattan=("man",),
    max=("max",),
    cosine=("cos",),
    correlation=("cor",),
)
KERNELS = _named(
    "databionics.esom.neighborhood.{}Neighborhood",
    gauss=("Gauss", "gauss"),
    bubble=("Bubble", "bubble"),
    cone=("Cone", "cone"),
    epanechnikov=("Epanechicov", "epan", "epanechnikov"),
    mexican_hat=("MexicanHat", "mexhat"),
)
COOLINGS = _named(
    "databionics.esom.cooling.{}Cooling",
    linear=("Linear", "lin"),
    exponential=("Exponential", "exp"),
    lead=("Center", "lead", "center"),
    none=("No", "none"),
)
# By topology and grid distance.
GRIDS = {
    (topology, distance): Spelling(
        f"databionics.esom.grid.{topology.title()}{distance.title()}Grid", (topology + ending,)
    )
    for topology in ("toroid", "planar")
    for distance, ending in {"euclidean": "", "manhattan": "_man", "max": "_max"}.items()
}


def by_spelling(choices: dict) -> dict:
    """From each of Java's words for a choice, in a comment or a flag, to ours."""
    return {word: ours for ours, java in choices.items() for word in (java.comment, *java.flags)}
