"""Facts, arrays as compressed text, and the files in web/ as one page. See web/unpack.js."""

import base64
import json
import zlib
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

import numpy as np

from esom.core.results import Page
from esom.storage.arrays import is_text

MOST_DECIMALS = 12
GAP = 2**32 - 1  # the code of a missing value


@dataclass(frozen=True)
class Block:
    text: str
    type: str  # numpy's name, or "json"
    scale: float | None = None  # if given, a value is (code + offset) / scale
    offset: float = 0
    width: int | None = None  # if given, the codes are differences along both axes of a plane


def pack(column: np.ndarray) -> Block:
    """Without loss. Numbers that were written with few decimals take no more room than those."""
    if is_text(column):
        text = json.dumps(list(map(str, column)), separators=(",", ":"))
        return Block(_text(zlib.compress(text.encode())), "json")
    if column.dtype.kind != "f":
        fits = not len(column) or -(2**31) <= column.min() <= column.max() < 2**31
        return _bytewise(column.astype(np.int32 if fits else np.int64))
    known = column[~np.isnan(column)]
    if column.dtype == np.float64 and len(known):
        for scale in 10.0 ** np.arange(MOST_DECIMALS + 1):
            if _is_whole(known[:50], scale) and _is_whole(known, scale):
                offset = float(np.rint(known.min() * scale))
                codes = np.nan_to_num(np.rint(column * scale) - offset, nan=GAP).astype(np.uint32)
                return replace(_bytewise(codes), scale=float(scale), offset=offset)
    return _bytewise(column)


def _is_whole(values: np.ndarray, scale: float) -> bool:
    if np.abs(values).max() >= GAP // 2 / scale:
        return False
    return np.array_equal(np.rint(values * scale) / scale, values)


def pack_plane(values: np.ndarray, steps: int) -> Block:
    """Rows x columns, rounded to this many even steps from the lowest value to the highest."""
    low, high = float(values.min()), float(values.max())
    scale = (steps - 1) / (high - low) if high > low else 1
    codes = np.rint((values - low) * scale).astype(np.min_scalar_type(steps - 1))
    # A map is smooth, so its differences are few and small. They wrap, as the page's sums do.
    for axis in 0, 1:
        codes = np.diff(codes, axis=axis, prepend=codes.dtype.type(0))
    return replace(_bytewise(codes), scale=scale, offset=low * scale, width=values.shape[1])


def _bytewise(numbers: np.ndarray) -> Block:
    """All first bytes, then all second bytes and so on, each with its own Huffman code."""
    little = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("<")).ravel()
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    parts: list[bytes] = []
    for nth in little.view(np.uint8).reshape(-1, little.itemsize).T:
        parts += deflate.compress(nth.tobytes()), deflate.flush(zlib.Z_BLOCK)
    return Block(_text(b"".join([*parts, deflate.flush()])), numbers.dtype.name)


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def as_elements(facts: dict[str, Any]) -> str:
    """The facts as one script element, and each Block in them as one that is read on demand."""
    blocks: list[str] = []

    def reference(block: Block) -> dict[str, Any]:
        blocks.append(f'<script type="text/plain" id="block-{len(blocks)}">{block.text}</script>')
        return vars(block) | {"text": f"block-{len(blocks) - 1}"}

    # Without a "<" no user's text can end the element.
    text = json.dumps(facts, default=reference, allow_nan=False).replace("<", "\\u003c")
    return "\n".join([f'<script type="application/json" id="facts">{text}</script>', *blocks])


def assemble(facts: dict[str, Any]) -> Page:
    folder = resources.files("esom.pictures.explorer") / "web"
    files = (file for file in folder.iterdir() if file.name.endswith((".html", ".css", ".js")))
    sources = {file.name: file.read_text("utf-8") for file in files}
    styles = f"<style>\n{sources['controls.css']}{sources['layout.css']}</style>"
    modules = {
        f"esom/{name}": _module(name, text)
        for name, text in sorted(sources.items())
        if name.endswith(".js")
    }
    scripts = [
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>',
        as_elements(facts),
        '<script type="module">import "esom/main.js";</script>',
    ]
    html = sources["page.html"].replace("<!-- styles -->", styles)
    return Page(html.replace("<!-- scripts -->", "\n".join(scripts)))


def _module(name: str, text: str) -> str:
    """A data URL has no folder, so modules find each other through the import map."""
    text = text.replace('"./', '"esom/') + f"//# sourceURL={name}"
    return f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
