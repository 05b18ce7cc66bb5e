"""Sequences to k-mer tables and bins. The defaults are here, where `--help` needs no numpy."""

K = 4
MAX_K = 8
WINDOW = 5000
MIN_LENGTH = 2500  # of `kmers`, as in the Perl scripts
MIN_BINNED_LENGTH = 1000
MIN_BIN_SIZE = 200_000
MIN_SHARE = 0.5
MAX_BINNING_K = 6
PREFIX = "bin"
ZERO_MEANINGS = ("unbinned", "bin")
