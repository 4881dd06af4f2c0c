"""Implements accelerated generalised subclass discriminant analysis (Gkalelis and Mezaris)."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from array_api_compat import array_namespace
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from rushes.learn import inputs, subclasses
from rushes.learn.arrays import Array, like, take, to_host
from rushes.learn.kernel import KernelMachine, median_gamma
from rushes.learn.metrics import mean_average_precision
from rushes.learn.ridge import ExactRidge, LandmarkRidge, Ridge
from rushes.types.arrays import Floats, Indices

_WIDTHS, _RIDGES = (1, 0.5, 2), (1, 1 / 3, 3)  # what a search multiplies each by
_MAX_SEARCH_SAMPLES = 4000


class AGSDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Projects samples onto the few directions, in a Gaussian kernel's space, that tell subclasses apart.

    X may be a NumPy, torch or CuPy array. The kernel, its factor and the solve stay on X's device, in its precision.
    With a matrix of labels each concept has directions of its own, side by side, and all the concepts that share
    their labelled samples share one factorisation.

    Parameters
    ----------
    subclasses : how many k-means makes of each class.
    ridge : λ, added to the kernel's diagonal.
    width : the kernel's, as a multiple of the median squared distance between samples.
    search : whether to try a third and three times the ridge, and half and twice the width, by held-out MAP.
    most_exact : past this many samples, the kernel is approximated through `landmarks` of them.

    Attributes
    ----------
    held_out_ : the training samples' projections, each as if its whole group had been left out. Fit what follows
        on these: `transform` puts a training sample almost on its target.
    targets_ : where each training sample should land; 0 where it is unlabelled.

    >>> X, y = np.array([[0.0], [0.1], [0.9], [1.0]]), [0, 0, 1, 1]
    >>> AGSDA().fit(X, y).transform([[0.05], [0.95]]).round(1).tolist()
    [[-0.4], [0.4]]
    """

    def __init__(
        self,
        *,
        subclasses: int = 1,
        ridge: float = 0.3,
        width: float = 1.0,
        search: bool = False,
        most_exact: int = 10_000,
        landmarks: int = 4096,
        random_state: Any = 0,
    ) -> None:
        self.subclasses = subclasses
        self.ridge = ridge
        self.width = width
        self.search = search
        self.most_exact = most_exact
        self.landmarks = landmarks
        self.random_state = random_state

    def fit(self, X: Array, y: Any, groups: ArrayLike | None = None) -> Self:
        if min(self.subclasses, self.landmarks) < 1 or self.ridge < 0 or self.width <= 0:
            raise ValueError("subclasses, landmarks and width must be positive, and ridge must not be negative.")
        X = inputs.samples(self, X, fitting=True)
        Y, classes = inputs.labels(y, X.shape[0])
        numbers, random = inputs.group_numbers(groups, len(Y)), check_random_state(self.random_state)
        centre = array_namespace(X).mean(X, axis=0)
        X = X - centre
        self.ridge_, self.width_ = self._search(X, Y, numbers, random) if self.search else (self.ridge, self.width)
        joint = classes is not None and len(classes) > 2
        problems = Y.argmax(axis=1, keepdims=True).astype(np.float32) if joint else Y
        self.targets_ = self._targets(X, problems, random)
        self.machine_, self.held_out_ = self._solve(X, centre, ~np.isnan(problems), numbers, random)
        self._n_features_out = self.targets_.shape[1]
        return self

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.machine_(inputs.samples(self, X, fitting=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _targets(self, X: Array, problems: Floats, random: np.random.RandomState) -> Floats:
        """Return each sample's target. A problem is a column of class numbers; a small one leaves directions empty."""
        directions = int(np.nanmax(problems, initial=1) + 1) * self.subclasses - 1
        targets = np.zeros((*problems.T.shape, directions), to_host(X[0, :]).dtype)
        points = to_host(X) if self.subclasses > 1 else None
        for column, problem in enumerate(np.ascontiguousarray(problems.T)):
            known = np.flatnonzero(~np.isnan(problem))
            classes = parts = problem[known].astype(np.intp)
            if len(known) and np.ptp(classes):
                if points is not None:
                    parts = subclasses.split(points[known], classes, self.subclasses, random.randint(2**31))
                targets[column, known, : parts.max()] = subclasses.targets(classes, parts)
        return np.ascontiguousarray(targets.swapaxes(0, 1)).reshape(len(problems), -1)

    def _solve(
        self, X: Array, centre: Array, known: Array, groups: Indices, random: np.random.RandomState
    ) -> tuple[KernelMachine, Floats]:
        """Return the projection, and each training sample's projection with its group left out."""
        gamma = median_gamma(X) / self.width_
        weights, held_out = np.zeros_like(self.targets_), np.zeros_like(self.targets_)
        for rows, columns in _training_sets(known, self.targets_.shape[1] // known.shape[1]):
            ridge = self._factorise(X if len(rows) == len(known) else take(X, rows), gamma, random)
            cells = partial(_cells, columns=columns, width=weights.shape[1])
            targets = like(X, self.targets_[cells(rows)])
            duals, support_weights = ridge.solve(targets)
            weights[cells(rows[ridge.support])] = to_host(support_weights)
            held_out[cells(rows)] = to_host(targets - ridge.errors_left_out(duals, groups[rows]))
        support = np.flatnonzero(weights.any(axis=1))
        bias = like(X, np.zeros(weights.shape[1]))
        machine = KernelMachine(centre, like(X, weights[support]), bias, take(X, support), gamma)
        if not known.all():
            unlabelled = np.repeat(~known, weights.shape[1] // known.shape[1], axis=1)
            held_out[unlabelled] = to_host(machine(X + centre))[unlabelled]
        return machine, held_out

    def _factorise(self, X: Array, gamma: float, random: np.random.RandomState) -> Ridge:
        if X.shape[0] <= max(self.most_exact, self.landmarks):
            return ExactRidge(X, gamma, self.ridge_)
        return LandmarkRidge(X, gamma, self.ridge_, np.sort(random.choice(X.shape[0], self.landmarks, replace=False)))

    def _search(self, X: Array, Y: Floats, groups: Indices, random: np.random.RandomState) -> tuple[float, float]:
        """Return the ridge and the width that give the best held-out MAP on a sample of X."""
        rows = np.sort(random.permutation(len(Y))[:_MAX_SEARCH_SAMPLES])
        X, Y, groups = take(X, rows), Y[rows], groups[rows]

        def held_out_map(choice: tuple[float, float]) -> float:
            trial = AGSDA(ridge=choice[0], width=choice[1]).fit(X, Y, groups)
            return mean_average_precision(Y, trial.held_out_)

        choices = [(self.ridge * more, self.width * wider) for more, wider in product(_RIDGES, _WIDTHS)]
        return max(choices, key=held_out_map)


def _cells(rows: Indices, columns: Indices, width: int) -> tuple[Indices, ...]:
    """Return the index of these cells of a matrix. Whole rows are copied many times as fast as single cells."""
    return (rows,) if len(columns) == width else np.ix_(rows, columns)


def _training_sets(known: Array, directions: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield each set of labelled samples, with the columns of all the problems that share it."""
    sharing: defaultdict[bytes, list[int]] = defaultdict(list)
    for problem, mask in enumerate(known.T):
        sharing[np.packbits(mask).tobytes()].append(problem)
    for problems in sharing.values():
        rows = np.flatnonzero(known[:, problems[0]])
        if len(rows):
            yield rows, (directions * np.array(problems)[:, None] + np.arange(directions)).ravel()
