"""The largest inputs that are accepted, all far above real use."""

MAX_NEURONS = 25_000_000
MAX_PIXELS = 250_000_000
