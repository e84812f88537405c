"""Clips and their models, from a store, arrays or vectors, with every question as a method."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from dynkern.api.classify import ClassifyMixin
from dynkern.api.cluster import ClusterMixin
from dynkern.api.conform import ConformMixin
from dynkern.api.duplicates import DuplicatesMixin
from dynkern.api.embed import EmbedMixin
from dynkern.api.evaluate import EvaluateMixin
from dynkern.api.export import ExportMixin
from dynkern.api.gram import GramMixin
from dynkern.api.heatmap import HeatmapMixin
from dynkern.api.keywords import FitOptions, public
from dynkern.api.listing import ListingMixin
from dynkern.api.model import ModelMixin
from dynkern.api.outliers import OutliersMixin
from dynkern.api.overlaps import OverlapsMixin
from dynkern.api.page import PageMixin
from dynkern.api.search import SearchMixin
from dynkern.api.split import SplitMixin
from dynkern.basics.text import counted
from dynkern.compute.resources import Resources
from dynkern.io.given import VectorSource, read_vectors, require_all
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.given import clips_of_vectors


class Collection(
    ClassifyMixin,
    ClusterMixin,
    DuplicatesMixin,
    EmbedMixin,
    EvaluateMixin,
    ExportMixin,
    GramMixin,
    HeatmapMixin,
    ListingMixin,
    ModelMixin,
    OutliersMixin,
    OverlapsMixin,
    ConformMixin,
    PageMixin,
    SearchMixin,
    SplitMixin,
):
    """Clips and their models. Make one with `open`, `from_arrays` or `from_vectors`.

    >>> clips = Collection.from_arrays({"a": frames_a, "b": frames_b}, fps=25)
    >>> clips.gram(kernel="trace", distance=True).matrix
    """

    @classmethod
    def open(cls, store: StorePath = None) -> Self:
        """The clips that a store, or an export of one, holds at this moment.

        Args:
            store: Its path; by default $DYNKERN_STORE, or dynkern.store.
        """
        return cls(Clips.read(DiskStore.at(store)))

    @classmethod
    @public
    def from_arrays(
        cls,
        arrays: Mapping[Any, ArrayLike] | Iterable[ArrayLike],
        *,
        models: str | Iterable[str] | None = None,
        jobs: int | None = None,
        **settings: Unpack[FitOptions],
    ) -> Self:
        """Fit arrays in memory, as `fit` would fit them from .npy files. Nothing is written.

        Args:
            arrays: Each is frames, (T, H, W) or (T, H, W, 3), or feature vectors, (T, d). A
                mapping names them; otherwise they are "0", "1" and so on. They keep their order.
            models: The names of the models to fit; all by default.
            jobs: Cores to use; all by default.
        """
        from dynkern.fitting.arrays import fit_arrays

        return cls(fit_arrays(arrays, settings, models, Resources(jobs)))

    @classmethod
    def from_vectors(cls, vectors: VectorSource, *, names: Sequence[Any] | None = None) -> Self:
        """Clips of one vector each, such as CLIP's, to compare by cosine. Nothing is written.

        To see the clips' pictures, or to use their motion too, give the vectors to `fit` instead.

        Args:
            vectors: A matrix (N, d), a mapping from names to vectors, a DataFrame, or a .npz,
                .npy, .csv, .h5 or .parquet file.
            names: One for each vector; by default those that they have, or "0", "1" and so on.
        """
        require_all(given := read_vectors(vectors, names))
        return cls(clips_of_vectors(given.names, given.vectors))

    @property
    def names(self) -> list[str]:
        """The clips' names, in the order of every matrix and of a sequence of labels."""
        return list(self._all.names)

    def __len__(self) -> int:
        return len(self._all)

    def __repr__(self) -> str:
        place = "memory" if self._all.store.in_memory else self._all.store.path
        clips = counted(len(self), "clip")
        return f"<Collection of {clips} of {self._all.manifest.shape} in {place}>"
