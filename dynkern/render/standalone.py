"""An HTML file that holds its data, pictures, styles and scripts, and can reach nothing else."""

import base64
import hashlib
import html
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from dynkern.basics.files import whole_file
from dynkern.basics.text import printable


@dataclass(frozen=True)
class Assets:
    """A page's files, by their paths under assets/. Every page also gets those that lie at the top:
    theme.css, dom.js and names.js.
    """

    body: str  # the markup inside <body>, in which $title stands for the title
    styles: tuple[str, ...]
    scripts: tuple[str, ...]  # in the order in which they run; they share one scope


def write_html(path: Path, assets: Assets, title: str, data: object) -> None:
    """Write the page, whole or not at all. Its scripts find `data` in a constant of that name."""
    style = "\n".join(map(_read, ("theme.css", *assets.styles)))
    script = "\n".join(['"use strict";', *map(_read, ("dom.js", "names.js", *assets.scripts))])
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    title = html.escape(printable(title))
    page = Template(_read("document.html")).substitute(
        title=title,
        body=Template(_read(assets.body)).substitute(title=title),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=text.replace("<", "\\u003c"),  # so that no name can close the element that holds it
    )
    with whole_file(path) as temporary:
        temporary.write_bytes(page.encode())


def image_url(image: bytes) -> str:
    """A JPEG or WebP as an <img>'s source. No bytes give an empty one."""
    kind = "webp" if image.startswith(b"RIFF") else "jpeg"
    return f"data:image/{kind};base64,{base64_text(image)}" if image else ""


def base64_text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _read(name: str) -> str:
    return (files("dynkern.render") / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one script or style that it allows."""
    return f"sha256-{base64_text(hashlib.sha256(source.encode()).digest())}"
