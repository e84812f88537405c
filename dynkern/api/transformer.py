"""Kernels on stored clips as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dynkern.api.base import read_clips
from dynkern.api.choices import choose_kernel
from dynkern.api.collection import Collection
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.text import some
from dynkern.compute import reducers
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.learn.classification import gaussian, kernel_width
from dynkern.models.given import VECTOR
from dynkern.store.clips import Clips
from dynkern.store.disk import StorePath
from dynkern.store.given import GIVE_THEM, told_apart_by_vectors


class ClipKernel(TransformerMixin, BaseEstimator):
    """Turn names of stored clips into kernel values against the training clips.

    The values are `exp(-(D / (bandwidth · median D))²)` of the distances D, with the median taken
    among the training clips. X may also hold the clips' places in `Collection.names`.

    Args:
        store: A store's path, or a Collection.
        kernel: The name of a kernel; by default the store's own.
        options: The kernel's options, such as {"lambda_": 0.1}.
        bandwidth: The width in the formula above. With None, the kernel's own values are given.
        jobs: Cores to use; all by default.
    """

    def __init__(
        self,
        store: StorePath | Collection = None,
        kernel: str | None = None,
        options: dict[str, Any] | None = None,
        bandwidth: float | None = 1.0,
        jobs: int | None = None,
    ) -> None:
        self.store = store
        self.kernel = kernel
        self.options = options
        self.bandwidth = bandwidth
        self.jobs = jobs

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> np.ndarray:
        # scikit-learn takes any attribute that ends in an underscore for a sign of a fit. So an
        # earlier fit's are dropped first, and the new ones are set only once nothing can fail.
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        if self.bandwidth is not None and not self.bandwidth > 0:
            raise UsageError(f"bandwidth is {self.bandwidth}. Give a positive number, or None.")
        clips = read_clips(self.store)
        kernel = choose_kernel(self.kernel, self.options or {}, clips.manifest)
        models = _models(clips, rows := _rows(clips, X), kernel)
        distance, width = self.bandwidth is not None, None
        values = reducers.finished(kernel, models, None, Resources(self.jobs), distance)
        if self.bandwidth is not None:
            width = self.bandwidth * (kernel_width(values) if values.any() else 1.0)
        self.kernel_, self.models_, self.width_ = kernel, models, width
        self.store_ = clips.store.absolute()  # a pickle may be loaded in another directory
        self.names_ = np.array([clips.name(row) for row in rows], object)
        return gaussian(values, width) if width else values

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        # A Collection's places hold, whatever has happened to its store since.
        clips = self.store._clips if isinstance(self.store, Collection) else Clips.read(self.store_)
        models, resources = _models(clips, _rows(clips, X), self.kernel_), Resources(self.jobs)
        values = reducers.finished(self.kernel_, models, self.models_, resources, bool(self.width_))
        return gaussian(values, self.width_) if self.width_ else values

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The training clips' names, one for each column."""
        check_is_fitted(self)
        return self.names_


def _rows(clips: Clips, X: ArrayLike) -> np.ndarray:
    listed = np.array(X, object)
    if listed.shape[1:] not in ((), (1,)):
        raise UsageError(f"X has shape {listed.shape}. Give one column, of the clips' names.")
    rows = [clips.find_one(clip) for clip in listed.ravel()]
    if not rows:
        raise UsageError("X is empty. Give the names or paths of stored clips.")
    return np.array(rows)


def _models(clips: Clips, rows: np.ndarray, kernel: Kernel) -> Models:
    if not kernel.uses_vectors:
        return clips.models[rows]
    if len(lacking := rows[~clips.models[rows].has([VECTOR])]):
        names = some([clips.name(row) for row in lacking])
        raise InputError(f"There is no vector for {names}. Store some with ", GIVE_THEM, ".")
    return told_apart_by_vectors(clips.subset(rows)).models
