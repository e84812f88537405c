"""What a store holds, and which kernels there are."""

from dataclasses import asdict

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.basics.wording import Option
from dynkern.io.tables import Table
from dynkern.kernels.table import KERNELS
from dynkern.store.records import UNLISTED


class ListingMixin(CollectionBase):
    def list_clips(self) -> Table:
        """The clips in order.

        `explained` is the share of a clip's variation that its model holds.
        """
        clips = self._all
        table = clips.table
        columns = {
            "clip": clips.names,
            "path": clips.paths,
            "start": table["start"].round(3).tolist(),
            "end": table["end"].round(3).tolist(),
            "frames": table["frames"].tolist(),
            "order": _listed(table["order"]),
            "explained": _listed(table["explained"].round(4)),
            "fps": table["rate"].round(3).tolist(),
            "width": table["width"].tolist(),
            "height": table["height"].tolist(),
            "reader": table["reader"].astype(str).tolist(),
        }
        return Table(list(columns), zip(*columns.values(), strict=True))


def _listed(column: np.ndarray) -> list[float | None]:
    """None where the model that fills the column in was not fitted."""
    return [None if value == UNLISTED else value for value in column.tolist()]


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
    return f"{Option(name).for_shell.removeprefix('--')}={'none' if default is None else default}"
