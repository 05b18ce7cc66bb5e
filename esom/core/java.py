"""How the Java tools spell each choice. Free of numpy, because the launchers' help lists them."""

from typing import NamedTuple


class Spelling(NamedTuple):
    comment: str  # in a .wts
    flag: str  # on the command line


def _named(pattern: str, **choices: tuple[str, ...]) -> dict[str, Spelling]:
    return {
        name.replace("_", "-"): Spelling(pattern.format(words[0]), words[-1])
        for name, words in choices.items()
    }


ALGORITHMS = _named(
    "databionics.esom.train.{}",
    online=("OnlineSOM", "online"),
    batch=("BatchSOM", "batch"),
    slowbatch=("SimpleBatchSOM", "simplebatch"),
    kbatch=("KBatchSOM", "kbatch"),
    kohonen=("BatchMap", "batchmap"),
    batchlearning=("BatchLearningSOM", "batchlearning"),
    gesom=("GESOM", "gesom"),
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
    euclidean=("euc",),
    manhattan=("man",),
    max=("max",),
    cosine=("cos",),
    correlation=("cor",),
    **{f"l{p}": (f"lp{p}",) for p in (3, 4)},
    **{f"l1/{p}": (f"lpf{p}",) for p in (2, 3, 4)},
)
KERNELS = _named(
    "databionics.esom.neighborhood.{}Neighborhood",
    gauss=("Gauss", "gauss"),
    bubble=("Bubble", "bubble"),
    cone=("Cone", "cone"),
    epanechnikov=("Epanechicov", "epan"),
    mexican_hat=("MexicanHat", "mexhat"),
)
COOLINGS = _named(
    "databionics.esom.cooling.{}Cooling",
    linear=("Linear", "lin"),
    exponential=("Exponential", "exp"),
    lead=("Center", "center"),
    none=("No", "no"),
)
# By topology and grid distance.
GRIDS = {
    (topology, distance): Spelling(
        f"databionics.esom.grid.{topology.title()}{distance.title()}Grid", topology + ending
    )
    for topology in ("toroid", "planar")
    for distance, ending in {"euclidean": "", "manhattan": "_man", "max": "_max"}.items()
}


def by_flag(choices: dict) -> dict:
    return {java.flag: ours for ours, java in choices.items()}


def distance(word: str) -> str:
    """Our name for Java's word. Java keeps no weights with a map, and so reads weuc as euc."""
    plain = word.lower().removesuffix("_nan")
    return by_flag(DISTANCES).get("euc" if plain == "weuc" else plain, word)


def by_comment(choices: dict) -> dict:
    return {java.comment: ours for ours, java in choices.items()}
