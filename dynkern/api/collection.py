"""Clips and their models, from a store or from arrays, with every question as a method."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from dynkern.api import (
    classify,
    cluster,
    duplicates,
    embed,
    evaluate,
    export,
    gram,
    heatmap,
    listing,
    model,
    outliers,
    overlaps,
    page,
    search,
    synth,
    vectors,
)
from dynkern.api.choices import filled
from dynkern.api.keywords import FitOptions, public
from dynkern.basics.text import counted
from dynkern.compute.resources import Resources
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, Place


class Collection:
    """Clips and their models. Make one with `from_arrays` or `open`.

    >>> clips = Collection.from_arrays({"a": frames_a, "b": frames_b}, fps=25)
    >>> clips.gram(kernel="trace", distance=True).matrix
    """

    def __init__(self, clips: Clips) -> None:
        self._all = clips

    @classmethod
    def open(cls, store: Place = None) -> Self:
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

    @property
    def names(self) -> list[str]:
        """The clips' names, in the order of every matrix and of a sequence of labels."""
        return list(self._all.names)

    @property
    def _clips(self) -> Clips:
        return filled(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def __repr__(self) -> str:
        place = "memory" if self._all.store.in_memory else self._all.store.path
        return (
            f"<Collection of {counted(len(self), 'clip')} of {self._all.manifest.shape} in {place}>"
        )

    list_clips = listing.list_clips
    model = model.model
    gram = gram.gram
    vectors = vectors.vectors
    search = search.search
    overlaps = overlaps.overlaps
    duplicates = duplicates.duplicates
    outliers = outliers.outliers
    cluster = cluster.cluster
    classify = classify.classify
    evaluate = evaluate.evaluate
    heatmap = heatmap.heatmap
    embed = embed.embed
    explore = page.explore
    synth = synth.synth
    export = export.export
