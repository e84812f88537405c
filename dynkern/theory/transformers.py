"""scikit-learn transformers, so that any kernel of this package feeds SVC(kernel="precomputed").

The keywords of the wrapped function are the transformer's own parameters, so a grid search
reaches them as `step__keyword`.
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import MAX_DENSE_CLIPS, check_range
from dynkern.theory._logs import SignedLog

__all__ = ["ItemTransformer", "KernelTransformer"]


class _Wrapper(TransformerMixin, BaseEstimator):
    _keywords: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep=deep) | self._keywords

    def set_params(self, **params: object) -> Self:
        own = super().get_params(deep=False)
        self._keywords = self._keywords | {k: v for k, v in params.items() if k not in own}
        return super().set_params(**{k: v for k, v in params.items() if k in own})

    def _check(self, function: Callable[..., Any], arguments: int) -> None:
        try:
            inspect.signature(function).bind(*[None] * arguments, **self._keywords)
        except TypeError as error:
            name = getattr(function, "__qualname__", repr(function))
            raise UsageError(f"Cannot call {name}: {error}. Check its parameters.") from None


class ItemTransformer(_Wrapper):
    """Maps each item to `function(item, **keywords)`, such as `System.fit`. It learns nothing."""

    def __init__(self, function: Callable[..., Any], **keywords: object) -> None:
        self.function = function
        self._keywords = keywords

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self._check(self.function, 1)
        return self

    def transform(self, X: Iterable[Any]) -> list[Any]:
        return [self.function(item, **self._keywords) for item in X]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class KernelTransformer(_Wrapper):
    """Maps items to their values of `kernel(item, other, **keywords)` against the training items.

    `normalize` divides by √(k(a, a) k(b, b)), in logarithms, so that determinants keep in range.
    """

    def __init__(
        self, kernel: Callable[..., Any], *, normalize: bool = False, **keywords: object
    ) -> None:
        self.kernel = kernel
        self.normalize = normalize
        self._keywords = keywords

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self._check(self.kernel, 2)
        items = list(X)
        check_range("The number of training items", len(items), 1, MAX_DENSE_CLIPS)
        self.log_norms_ = [self._log_norm(item) for item in items]
        self.items_ = items
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self, "items_")
        items = list(X)
        K = np.empty((len(items), len(self.items_)))
        for i, item in enumerate(items):
            K[i] = self._row(item, self._log_norm(item), len(self.items_))
        return K

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> np.ndarray:
        """The training matrix, at half the cost of `transform` since kernels are symmetric."""
        self.fit(X)
        K = np.empty((len(self.items_), len(self.items_)))
        for i, item in enumerate(self.items_):
            K[i, : i + 1] = K[: i + 1, i] = self._row(item, self.log_norms_[i], i + 1)
        return K

    def _row(self, item: Any, log_norm: float, count: int) -> list[float]:
        values = [self.kernel(item, other, **self._keywords) for other in self.items_[:count]]
        if self.normalize:
            values = [
                SignedLog(sign, log - log_norm - other)
                for (sign, log), other in zip(
                    map(SignedLog.of, values), self.log_norms_[:count], strict=True
                )
            ]
        return [float(value) for value in values]

    def _log_norm(self, item: Any) -> float:
        if not self.normalize:
            return 0.0
        sign, log = SignedLog.of(self.kernel(item, item, **self._keywords))
        if sign <= 0:
            raise UsageError(
                "An item's kernel with itself is not positive, so it has no direction. "
                "Remove the item, or use normalize=False."
            )
        return log / 2
