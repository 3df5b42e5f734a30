"""Rotation forests."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, check_int, resolve_jobs
from fastens._core.schema import Schema
from fastens._core.threads import map_chunks
from fastens._engine.inputs import Training
from fastens.ensembles._base import SoftEnsemble
from fastens.ensembles._rotated import RotatedMembers, ScaledColumns, rotated, rotated_schema
from fastens.ensembles._varied import fit_one, generator
from fastens.learners import DecisionTree
from fastens_kernels.arrays import Floats, Ints


class RotationForest(SoftEnsemble):
    """Members that each learn all rows in their own principal axes of random groups of columns.

    Each column is divided by its range, and a constant one is dropped. A member deals the columns
    into groups, and fills the last with columns of the first. A group's axes are all the principal
    components of some rows of a random half of the classes. The probabilities are averaged.

    A missing number becomes the mean. A feature of up to 32 categories becomes a 0/1 column for
    each, and one with more goes to the members as it is.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionTree` by default. One without
        probabilities gives 1 to the class it predicts.
    n_estimators : int
        The number of members.
    group_size : int
        The columns in a group, or all if there are fewer.
    sample_share : float
        The chance that a row of the chosen classes counts towards a group's axes.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads: one by default, and every core for -1. No result depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    groups_ : ndarray of shape (n_members, n_groups, group_size)
        The columns of each group, counted with the 0/1 columns in place of their features.
    components_ : ndarray of shape (n_members, n_groups, group_size, group_size)
        Each group's axes as rows, that of the most variance first.
    estimator_weights_ : ndarray of shape (n_members,)
        All ones, since the members vote equally.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    It follows Weka's version, which has 10 members and rotates every feature. A full tree fits
    every row that it is given, so row weights do little unless its depth is limited.

    References
    ----------
    Rodríguez, Kuncheva and Alonso, "Rotation forest: a new classifier ensemble method", 2006.

    Examples
    --------
    >>> from fastens.ensembles import RotationForest
    >>> X, y = [["cat", 4], ["dog", 30], ["cat", None], ["dog", 25]] * 5, ["meow", "woof"] * 10
    >>> forest = RotationForest(n_estimators=10, random_state=0).fit(X, y)
    >>> forest.predict([["dog", 28]]).tolist(), forest.components_.shape
    (['woof'], (10, 1, 3, 3))
    """

    _default = DecisionTree
    _members: RotatedMembers

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        *,
        group_size: int = 3,
        sample_share: float = 0.5,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.group_size = group_size
        self.sample_share = sample_share
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _new_schema(self) -> Schema:
        return Schema()

    def _allows_nan(self) -> bool:
        return True

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        size = check_int("group_size", self.group_size, 1)
        share = check_float("sample_share", self.sample_share, 0, exclusive=True)
        share = check_float("sample_share", share, 0, 1)
        columns = ScaledColumns.of(data)
        scaled, levels = columns.read(data.X)
        used = np.flatnonzero((columns.ranges > 0) | (not columns.ranges.any()))
        size = max(min(size, len(used)), 1)
        shape = (-(-len(used) // size), size)
        schema, by_column = rotated_schema(data.schema, shape[0] * size), scaled.T.copy()

        def fit(index: int) -> tuple[Any, Ints, Floats]:
            rng = generator(data, index)
            groups = np.resize(rng.permutation(used), shape)
            axes = _principal_axes(by_column[groups], _draw_rows(data, len(groups), share, rng))
            view = data._replace(X=rotated(scaled, levels, groups, axes), schema=schema)
            return fit_one(self._template(), view, index), groups, axes

        fits = map_chunks(fit, range(n_members), self._n_threads())
        models, groups, axes = zip(*fits, strict=True)
        members = RotatedMembers(columns, models, np.array(groups), np.array(axes))
        return {"_members": members, "estimator_weights_": np.ones(n_members)}

    @property
    def groups_(self) -> Ints:
        """The columns in each group of each member."""
        check_is_fitted(self)
        return self._members.groups.copy()

    @property
    def components_(self) -> Floats:
        """The axes of each group of each member."""
        check_is_fitted(self)
        return self._members.axes.copy()

    @property
    def estimators_(self) -> list[Any]:
        """Each member with its rotation, as a forest of one, which takes all features of X."""
        check_is_fitted(self)
        forests = [copy.copy(self) for _ in range(self._members.n_members)]
        for i, forest in enumerate(forests):
            forest._members, forest.n_estimators = self._members.take([i]), 1
            forest.estimator_weights_ = np.ones(1)
        return forests


def _draw_rows(data: Training, n_groups: int, share: float, rng: np.random.Generator) -> Floats:
    """Return each group's weights for the rows, which are 0 but for some rows of some classes."""
    met, y = np.unique(data.y, return_inverse=True)
    lots = rng.random((n_groups, len(met)))
    of_classes = ((lots < 0.5) | (lots == lots.min(axis=1, keepdims=True)))[:, y]  # one at least
    drawn = of_classes & (rng.random(of_classes.shape) < share)
    are_few = drawn.sum(axis=1, keepdims=True) < 2
    return np.where(np.where(are_few, of_classes, drawn), data.weights, 0.0)


def _principal_axes(X: Floats, weights: Floats) -> Floats:
    """Return the axes of each group, from its (columns, rows) of `X`, which is overwritten."""
    shares = (weights / weights.sum(axis=1, keepdims=True))[:, None]
    X -= X @ shares.transpose(0, 2, 1)
    vectors = np.linalg.eigh((X * shares) @ X.transpose(0, 2, 1)).eigenvectors
    return np.ascontiguousarray(vectors.transpose(0, 2, 1)[:, ::-1])
