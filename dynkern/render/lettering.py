"""Users' text in figures: short enough to fit, in a font that has it, and never read as TeX."""

import os
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from dynkern.basics.text import printable
from dynkern.render.figures import INK, MUTED

_FONT = "DejaVu Sans"  # ships with matplotlib
SLANT = {"rotation": 50, "rotation_mode": "anchor", "ha": "right", "va": "center"}


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> Text:
    """Draw `text` exactly as it reads."""
    return restyle(axes.text(x, y, "", **{"color": INK, "clip_on": False, **style}), text)


def restyle(artist: Text, text: str) -> Text:
    """Give `artist` the literal `text`."""
    (shown,), style = _literal([text])
    artist.set(text=shown, **style)
    return artist


def write_ticks(axis: Axis, marks: Sequence[tuple[float, str]], size: float, **style: Any) -> None:
    """Name places along an axis."""
    texts, font = _literal([text for _, text in marks])
    axis.set_tick_params(length=0, pad=3)
    axis.set_ticks([at for at, _ in marks], texts, size=size, color=INK, **font, **style)


def write_title(axes: Axes, title: str) -> None:
    width = axes.bbox.width / axes.figure.dpi
    lines = textwrap.wrap(printable(title), int(max(20, 13 * width)), max_lines=3, placeholder="…")
    texts, font = _literal(lines)
    axes.set_title("\n".join(texts), size=min(13, 6.5 + width), color=INK, **font)


def _literal(texts: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """The texts, and a style that shows them. A character that no font has becomes an escape."""
    texts = [printable(text) for text in texts]
    family = {character: _family(character) for text in texts for character in text}
    shown = [
        "".join(c if family[c] else c.encode("unicode_escape").decode() for c in text)
        for text in texts
    ]
    # The generic family is for the reader of an SVG who lacks the others.
    fonts = list(dict.fromkeys([_FONT, *filter(None, family.values()), "sans-serif"]))
    return shown, {"fontfamily": fonts, "parse_math": False, "usetex": False}


def write_heading(axes: Axes, title: str, note: str) -> None:
    """A title over a line of explanation, above the panel."""
    height = axes.bbox.height / axes.figure.dpi
    place = {"transform": axes.transAxes, "va": "baseline"}
    write(axes, 0, 1 + 0.14 / height, note, size=9, color=MUTED, **place)
    write(axes, 0, 1 + 0.38 / height, shorten(title, 100), size=14, **place)


def shorten(text: str, most: int) -> str:
    """Cut from the middle, since names tend to differ at their ends."""
    text = printable(text)
    head = most // 3
    return text if len(text) <= most else f"{text[:head]}…{text[head + 1 - most :]}"


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Names without their common folder and suffix, cut to `most` characters."""
    shared = _shared_start(names)
    folder = max(shared.rfind("/"), shared.rfind(os.sep)) + 1
    names = [name[folder:] for name in names]
    bare = [re.sub(r"\.[A-Za-z]\w{1,3}(?=$|#t=[\d.,]+$)", "", name) or name for name in names]
    if len(set(bare)) == len(set(names)):
        names = bare
    return distinct_short(names, most)


def distinct_short(texts: Sequence[str], most: int) -> list[str]:
    """Shorten the texts. Any that would become equal keep the part in which they differ instead."""
    short = {text: shorten(text, most) for text in texts}
    alike: dict[str, list[str]] = {}
    for text, cut in short.items():
        alike.setdefault(cut, []).append(text)
    for clash in alike.values():
        if len(clash) > 1:
            start = max(len(_shared_start(clash)) - 4, 0)
            short |= {text: "…" + shorten(text[start:], most - 1) for text in clash}
    return [short[text] for text in texts]


def _shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((at for at, c in enumerate(first) if c != last[at]), len(first))]


@cache
def _family(character: str) -> str | None:
    """An installed font that has the character."""
    if character.isascii():
        return _FONT
    upright = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal")
        # These fonts hold placeholder glyphs, mathematical symbols at other codes, or bitmaps.
        if not re.match(r"Last ?Resort|cm[a-z]+10|.*Emoji", font.name)
    }
    for name in sorted(upright, key=lambda name: (name != _FONT, "Sans" not in name, name)):
        with suppress(OSError, RuntimeError, ValueError):  # a font that was removed or is damaged
            file = font_manager.findfont(
                font_manager.FontProperties(family=[name]), fallback_to_default=False
            )
            if font_manager.get_font(file).get_char_index(ord(character)):
                return name
    return None
