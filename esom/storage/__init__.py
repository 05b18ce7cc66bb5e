"""Rows wherever they lie: in memory, in mapped files, or on Dask workers."""
