"""What a second look found, drawn on the timelines of two files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from dynkern.copies.verify.findings import Findings
from dynkern.render.figures import MUTED
from dynkern.render.lettering import short_names, write

COLORS = {"picture": "#c2255c", "sound": "#6741d9"}
FIRST_ROWS, STEP_ROWS = 0.36, 0.1  # from the middle of a file's bar to its marks, and between them


class PairFindings(NamedTuple):
    findings: Sequence[Findings]  # of the first file and of the second
    closeups: Sequence[np.ndarray] = ()  # of the first one's worst patch, in both


def draw_evidence(axes: Axes, names: list[str], evidence: PairFindings) -> None:
    """A strip beside each file's bar for each kind of difference, and the close-ups below."""
    left, right = axes.get_xlim()
    for row, findings in enumerate(evidence.findings):
        kinds = {"picture": findings.picture, "sound": findings.sound}
        for place, (kind, spans) in enumerate(one for one in kinds.items() if one[1]):
            y = row + (FIRST_ROWS + STEP_ROWS * place) * (1 if row else -1)
            bars = [(start, max(end - start, (right - left) / 400)) for start, end in spans]
            axes.broken_barh(bars, (y - 0.03, 0.06), color=COLORS[kind], linewidth=0)
            write(
                axes, left, y, f"own {kind}  ", size=8, color=COLORS[kind], ha="right", va="center"
            )
    if evidence.closeups and (worst := evidence.findings[0].worst):
        shown = zip(short_names(names, 36), worst[:2], evidence.closeups, strict=True)
        for number, (name, time, picture) in enumerate(shown):
            panel = axes.inset_axes((0.14 + 0.38 * number, -1.0, 0.34, 0.8))
            panel.imshow(picture, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
            panel.set(xticks=[], yticks=[], anchor="N")
            caption = f"Worst patch in {name} at {time:.1f} s"
            height, width = picture.shape
            write(
                panel, width / 2, 1.04 * height, caption, size=9, color=MUTED, ha="center", va="top"
            )
