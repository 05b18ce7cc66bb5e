"""The files in web/ and a page's facts, as one HTML document."""

import base64
import json
from importlib import resources
from typing import Any

from esom.core.results import Page
from esom.pictures.explorer.packing import as_elements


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
