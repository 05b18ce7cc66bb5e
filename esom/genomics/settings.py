"""The defaults of `kmers` and `bins`. Free of numpy, because `--help` lists them."""

K = 4
MAX_K = 8
WINDOW = 5000
MIN_LENGTH = 2500
MIN_BIN_SIZE = 200_000
MIN_SHARE = 0.5
MAX_BINNING_K = 6
