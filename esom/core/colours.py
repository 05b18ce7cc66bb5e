"""The colours of classes that bring none."""

import colorsys

Colour = tuple[int, int, int]

# The first eight are Okabe and Ito's set for colour-blind readers.
CLASS_COLOURS = (
    *("d55e00", "0072b2", "f0e442", "cc79a7", "56b4e9", "e69f00", "222222", "009e73"),
    *("6a2c91", "a50f2d", "9cf0d8", "ff4fd8", "7a4b1e", "c3b1f5", "1b2f7a", "8fe02a"),
)
UNCLASSED: Colour = (150, 150, 155)


def class_colour(index: int) -> Colour:
    """One of an endless series of colours, each far from those just before it."""
    if index < len(CLASS_COLOURS):
        red, green, blue = bytes.fromhex(CLASS_COLOURS[index])
        return red, green, blue
    # Irrational steps never return to a colour.
    hue, light, rich = (index * step % 1 for step in (0.618034, 0.414214, 0.732051))
    mixed = colorsys.hls_to_rgb(hue, 0.28 + 0.5 * light, 0.55 + 0.45 * rich)
    red, green, blue = (round(255 * channel) for channel in mixed)
    return red, green, blue
