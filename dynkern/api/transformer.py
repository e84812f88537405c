"""Kernels on stored clips as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.basics.errors import UsageError
from dynkern.compute import reducers
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.learn.classification import gaussian, kernel_width
from dynkern.store.clips import Clips
from dynkern.store.store import Place


class ClipKernel(TransformerMixin, BaseEstimator):
    """Turn names of stored clips into kernel values against the training clips.

    `options` are the kernel's, such as `{"lambda_": 0.1}`. The values are
    `exp(-(D / (bandwidth · median D))²)` of the distances D, with the median taken among the
    training clips; with `bandwidth=None` they are the kernel's own.
    """

    def __init__(
        self,
        store: Place = None,
        kernel: str = "blend",
        options: dict[str, Any] | None = None,
        bandwidth: float | None = 1.0,
        jobs: int | None = None,
    ) -> None:
        self.store = store
        self.kernel = kernel
        self.options = options
        self.bandwidth = bandwidth
        self.jobs = jobs

    def fit(self, X: Iterable[PathLike], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[PathLike], y: object = None) -> np.ndarray:
        if self.bandwidth is not None and not self.bandwidth > 0:
            raise UsageError(f"bandwidth is {self.bandwidth}. Give a positive number, or None.")
        clips = common.read_clips(self.store)
        self.kernel_ = common.choose_kernel(self.kernel, self.options or {}, clips.manifest)
        self.models_ = _named(clips, X)
        self.width_ = None
        values = self._compare(self.models_, None, distance=self.bandwidth is not None)
        if self.bandwidth is not None:
            self.width_ = self.bandwidth * (kernel_width(values) if values.any() else 1.0)
        return gaussian(values, self.width_) if self.width_ else values

    def transform(self, X: Iterable[PathLike]) -> np.ndarray:
        check_is_fitted(self)
        models = _named(common.read_clips(self.store), X)
        values = self._compare(models, self.models_, distance=self.width_ is not None)
        return gaussian(values, self.width_) if self.width_ else values

    def _compare(self, left: Models, right: Models | None, distance: bool) -> np.ndarray:
        return reducers.finished(self.kernel_, left, right, Resources(self.jobs), distance)


def _named(clips: Clips, names: Iterable[PathLike]) -> Models:
    rows = [clips.find_one(name) for name in common.as_names(np.ravel(np.array(names, object)))]
    if not rows:
        raise UsageError("X is empty. Give the names or paths of stored clips.")
    return clips.models[np.array(rows)]
