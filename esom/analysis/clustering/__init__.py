"""Automatic classes from a map and its data. docs/clustering.md explains the method."""
