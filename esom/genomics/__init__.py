"""Sequences to k-mer tables, and classes to genome bins."""
