"""What all figures share: formats, inks and saving. Importing this loads no matplotlib."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dynkern.basics.errors import UsageError
from dynkern.basics.files import whole_file
from dynkern.basics.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
INK, MUTED, FAINT = "#1f2430", "#667085", "#d0d5dd"
DPI = 150

# Without dates, the same data gives the same file.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SAVING: Any = {
    "svg.hashsalt": "dynkern",
    "savefig.bbox": "standard",
    # Text stays text, which can be searched and edited, and in fonts that publishers accept.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def new_figure(path: Path, width: float, height: float) -> "Figure":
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


def add_panel(figure: "Figure", left: float, bottom: float, width: float, height: float) -> "Axes":
    """Bare axes, placed in inches."""
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.set(xticks=[], yticks=[], facecolor="white")
    axes.tick_params(length=0, labelsize=8, colors=INK)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return axes


def save(figure: "Figure", path: Path, dpi: float = DPI, crop: bool = True) -> None:
    """With `crop`, the file holds what is drawn and a margin; without, the figure's own size."""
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
