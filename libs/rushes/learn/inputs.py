"""Checks what an estimator is given, and brings labels to one form."""

from typing import Any

import numpy as np
from array_api_compat import array_namespace, is_array_api_obj, is_numpy_array, is_torch_array
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from rushes.learn.arrays import Array, to_host
from rushes.types.arrays import Floats, Indices


def samples(estimator: BaseEstimator, X: Array, *, fitting: bool) -> Array:
    """Return X, checked as scikit-learn checks it, except that another library's array stays on its device."""
    if is_numpy_array(X) or not is_array_api_obj(X):
        return validate_data(estimator, X, reset=fitting, dtype=[np.float64, np.float32])
    xp, X = array_namespace(X), X.detach() if is_torch_array(X) else X
    if X.ndim != 2 or not X.shape[0] or not xp.all(xp.isfinite(X)):
        raise ValueError("X must have a row for each sample, and no NaN or infinity.")
    validate_data(estimator, X, reset=fitting, skip_check_array=True)
    return X if X.dtype == xp.float64 else xp.astype(X, xp.float32, copy=False)


def labels(y: Any, count: int) -> tuple[Floats, NDArray[Any] | None]:
    """Return a matrix of 1, 0 and NaN; and, if `y` was a vector, its classes. Two classes make one column."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    y = y.toarray() if issparse(y) else to_host(y) if is_array_api_obj(y) else np.asarray(y)
    check_consistent_length(range(count), y)
    if y.ndim == 2 and y.dtype.kind in "biuf" and ((y == 0) | (y == 1) | np.isnan(y)).all():
        return y.astype(np.float32), None
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError("A matrix of labels holds 1, 0, and NaN where a sample is unlabelled.")
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("The labels have only one class, so there is nothing to tell apart.")
    first = 1 if len(classes) == 2 else 0
    return np.eye(len(classes), dtype=np.float32)[numbers, first:], classes


def group_numbers(groups: ArrayLike | None, count: int) -> Indices:
    """Return each sample's group as a number. With no groups, each sample is its own."""
    if groups is None:
        return np.arange(count)
    groups = to_host(groups) if is_array_api_obj(groups) else np.asarray(groups)
    check_consistent_length(range(count), groups)
    return np.unique(groups, return_inverse=True)[1]
