"""Where a plot goes: into the caller's axes, into a file, or both. This loads no matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.basics.text import counted
from dynkern.basics.wording import Message, Option
from dynkern.render.figures import DPI, new_figure, save

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PIXELS = 100_000_000


@dataclass(frozen=True)
class Picture:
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
            most = int((MAX_PIXELS / np.prod(self.figsize or (12, 12))) ** 0.5)
            check_range(Option("dpi"), self.dpi, 30, most)

    @property
    def is_wanted(self) -> bool:
        return self.path is not None or self.ax is not None

    @property
    def explains(self) -> bool:
        """Does it stand alone, with no caption of the caller's to say what it shows?"""
        return self.ax is None and self.title is None and self.figsize is None

    def panels(self, usual: tuple[float, float], count: int = 1) -> list[Axes]:
        """The caller's axes, or new ones of the `usual` size in inches."""
        if self.ax is not None:
            given = list(np.ravel(np.array(self.ax, dtype=object)))
            if len(given) != count:
                remedy = (
                    f" holds {len(given)} axes for {counted(count, 'plot')}. Give one for each."
                )
                raise UsageError(Option("ax"), remedy)
            return given
        across = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
        down = -(-count // across)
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
    """Width and height."""
    return np.array(axes.bbox.size) / axes.figure.dpi
