"""A collection as one file."""

from typing import TYPE_CHECKING

from dynkern.basics.files import PathLike
from dynkern.basics.progress import progress
from dynkern.io.outputs import output_path
from dynkern.store import rewrite

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


def export(self: "Collection", output: PathLike) -> int:
    """Write one HDF5 file, which serves as a store that cannot change. Returns its clips' number.

    Args:
        output: A name that ends in .h5.
    """
    clips = self._clips
    path = output_path(output, (".h5", ".hdf5"), clips)
    with progress("Exporting", len(clips)) as advance:
        rewrite.export(clips, path, advance)
    return len(clips)
