"""From settings and data to a map."""
