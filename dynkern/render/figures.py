"""What all figures share: colours, formats and where they go. This imports no matplotlib."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.files import whole_file
from dynkern.basics.limits import check_range
from dynkern.basics.text import counted, printable
from dynkern.basics.wording import Message, Option

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
INK, MUTED, FAINT = "#1f2430", "#667085", "#d0d5dd"
DPI = 150
MAX_FIGURE_PIXELS = 100_000_000

# Without dates, the same data gives the same file.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SAVING: Any = {
    "svg.hashsalt": "dynkern",
    "savefig.bbox": "standard",
    # Text stays text, which can be searched and edited, and in fonts that publishers accept.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def new_figure(path: Path, width: float, height: float) -> Figure:
    """A figure whose unit is the inch. It grows to hold what is drawn past its edges."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise UsageError(
            f"{printable(str(path))} names no picture format. "
            f"End it in {', '.join(PICTURE_SUFFIXES)}."
        )
    figure = Figure((width, height), dpi=DPI, facecolor="white")
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    return figure


def add_panel(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Bare axes, placed in inches."""
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.set(xticks=[], yticks=[], facecolor="white")
    axes.tick_params(length=0, labelsize=8, colors=INK)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return axes


def save(figure: Figure, path: Path, dpi: float = DPI, crop: bool = True) -> None:
    """Write the file. With `crop` it is trimmed to the drawing, and otherwise it keeps its size."""
    import matplotlib

    kind = path.suffix.lower()[1:]
    if crop and (layout := figure.get_layout_engine()):
        layout.execute(figure)
        figure.set_layout_engine("none")
    # Measured here, because savefig would draw everything twice to find it.
    bounds = figure.get_tightbbox().padded(0.25) if crop else None
    with whole_file(path) as temporary, matplotlib.rc_context(_SAVING):
        figure.savefig(
            temporary,
            format=kind,
            dpi=dpi,
            facecolor="white",
            bbox_inches=bounds,
            metadata=_METADATA[kind],
        )


@dataclass(frozen=True)
class Canvas:
    """Where a plot goes: into the caller's axes, into a file, or both."""

    path: Path | None = None
    ax: Axes | Sequence[Axes] | None = None
    title: str | None = None  # in place of the plot's own heading and note
    figsize: tuple[float, float] | None = None  # inches, which the file then has exactly
    dpi: float | None = None

    def __post_init__(self) -> None:
        if self.figsize is not None:
            if self.ax is not None:
                raise UsageError(Option("ax"), " has a size already. Drop ", Option("figsize"), ".")
            if np.shape(self.figsize) != (2,):
                raise UsageError(Option("figsize"), " is a width and a height, such as (6, 4).")
            for side in self.figsize:
                check_range(Message("A side of ", Option("figsize"), ", in inches,"), side, 2, 50)
        if self.dpi is not None:
            most = int((MAX_FIGURE_PIXELS / np.prod(self.figsize or (12, 12))) ** 0.5)
            check_range(Option("dpi"), self.dpi, 30, most)

    @property
    def is_wanted(self) -> bool:
        return self.path is not None or self.ax is not None

    @property
    def explains(self) -> bool:
        """Whether the plot should explain itself. One that the caller lays out gets no notes."""
        return self.ax is None and self.title is None and self.figsize is None

    def panels(self, usual: tuple[float, float], count: int = 1) -> list[Axes]:
        """The caller's axes, or new ones of the `usual` size in inches."""
        if self.ax is not None:
            given = list(np.ravel(np.array(self.ax, dtype=object)))
            if len(given) != count:
                cause = f" holds {len(given)} axes for {counted(count, 'plot')}. "
                raise UsageError(Option("ax"), cause, "Give one for each.")
            return given
        across = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
        down = math.ceil(count / across)
        size = self.figsize or (across * usual[0], down * usual[1])
        if self.path is None:  # then the figure is for the screen or a notebook
            from matplotlib import pyplot

            figure = pyplot.figure(figsize=size, dpi=self.dpi)
        else:
            figure = new_figure(self.path, *size)
        figure.set_layout_engine("compressed")
        return [figure.add_subplot(down, across, number + 1) for number in range(count)]

    def finish(self, axes: Axes) -> Axes:
        if self.path is not None and (figure := axes.get_figure(root=True)):
            crop = self.ax is None and self.figsize is None
            save(figure, self.path, self.dpi or DPI, crop=crop)
        return axes


def inches(axes: Axes) -> np.ndarray:
    """The width and height of the axes, in inches."""
    return np.array(axes.bbox.size) / axes.figure.dpi
