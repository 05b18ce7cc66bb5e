"""Rows in time: smoothing, states and timelines."""
