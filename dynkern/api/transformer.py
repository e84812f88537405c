"""Kernels on stored clips as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dynkern.api.base import read_clips
from dynkern.api.choices import choose_kernel
from dynkern.api.collection import Collection
from dynkern.basics.errors import UsageError
from dynkern.compute import reducers
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.learn.classification import gaussian, kernel_width
from dynkern.store.clips import Clips
from dynkern.store.disk import StorePath


class ClipKernel(TransformerMixin, BaseEstimator):
    """Turn names of stored clips into kernel values against the training clips.

    The values are `exp(-(D / (bandwidth · median D))²)` of the distances D, with the median taken
    among the training clips. X may also hold the clips' places in `Collection.names`.

    Args:
        store: A store's path, or a Collection.
        kernel: The name of a kernel; by default the store's own.
        options: The kernel's, such as {"lambda_": 0.1}.
        bandwidth: With None, the values are the kernel's own.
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
        if self.bandwidth is not None and not self.bandwidth > 0:
            raise UsageError(f"bandwidth is {self.bandwidth}. Give a positive number, or None.")
        clips = read_clips(self.store)
        self.kernel_ = choose_kernel(self.kernel, self.options or {}, clips.manifest)
        self.store_ = clips.store.absolute()  # a pickle may be loaded in another directory
        rows = _rows(clips, X)
        self.models_ = clips.models[rows]
        self.names_ = np.array([clips.name(row) for row in rows], object)
        self.width_ = None
        values = self._compare(self.models_, None, distance=self.bandwidth is not None)
        if self.bandwidth is not None:
            self.width_ = self.bandwidth * (kernel_width(values) if values.any() else 1.0)
        return gaussian(values, self.width_) if self.width_ else values

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        # A Collection's places hold, whatever has happened to its store since.
        clips = self.store._clips if isinstance(self.store, Collection) else Clips.read(self.store_)
        models = clips.models[_rows(clips, X)]
        values = self._compare(models, self.models_, distance=self.width_ is not None)
        return gaussian(values, self.width_) if self.width_ else values

    def _compare(self, left: Models, right: Models | None, distance: bool) -> np.ndarray:
        return reducers.finished(self.kernel_, left, right, Resources(self.jobs), distance)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The training clips' names, one for each column."""
        check_is_fitted(self)
        return self.names_


def _rows(clips: Clips, X: ArrayLike) -> np.ndarray:
    rows = [clips.find_one(clip) for clip in np.ravel(np.array(X, object))]
    if not rows:
        raise UsageError("X is empty. Give the names or paths of stored clips.")
    return np.array(rows)
