"""What a store holds, and which kernels there are."""

from dataclasses import asdict

from dynkern.io.tables import Table
from dynkern.kernels.table import KERNELS
from dynkern.store.clips import Clips
from dynkern.store.store import Place, Store
from dynkern.video.settings import flag


def list_clips(*, store: Place = None) -> Table:
    """The clips in order. `explained` is the share of a clip's variation that its model holds."""
    clips = Clips.read(Store.at(store))
    table = clips.table
    columns = {
        "clip": clips.names,
        "path": clips.paths,
        "start": table["start"].round(3).tolist(),
        "end": table["end"].round(3).tolist(),
        "frames": table["frames"].tolist(),
        "order": table["order"].tolist(),
        "explained": table["explained"].round(4).tolist(),
        "fps": table["rate"].round(3).tolist(),
        "width": table["width"].tolist(),
        "height": table["height"].tolist(),
        "reader": table["reader"].astype(str).tolist(),
    }
    return Table(list(columns), zip(*columns.values(), strict=True))


def list_kernels() -> Table:
    """Each kernel, its options with their defaults, and when to choose it."""
    rows = [
        (name, ", ".join(_option(*item) for item in asdict(kernel()).items()), kernel.advice)
        for name, kernel in KERNELS.items()
    ]
    return Table(["kernel", "options", "use"], rows)


def _option(name: str, default: object) -> str:
    if isinstance(default, bool):
        default = "on" if default else "off"
    return f"{flag(name).removeprefix('--')}={'none' if default is None else default}"
