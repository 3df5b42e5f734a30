"""Bagging and random subspaces."""

from typing import Any

import numpy as np

from fastens._core.checks import check_bool, check_count, resolve_jobs
from fastens._engine.inputs import Training
from fastens.ensembles._base import BatchEnsemble
from fastens.learners import DecisionStump, DecisionTree


class Bagging(BatchEnsemble):
    """Members fitted to bootstrap samples, with an unweighted hard vote.

    A bootstrap sample is drawn from the rows with replacement, so each member sees other rows and
    makes other mistakes.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionTree` by default. One of fastens's
        learners runs compiled, and any scikit-learn classifier at the speed of its own ``fit``.
    n_estimators : int
        The number of members.
    max_samples : int or float
        The rows drawn for each member: a number, or a share of all rows.
    max_features : int or float
        The features that each member sees, its random subspace: a number, or a share.
    bootstrap : bool
        Whether to draw a sample for each member. If False, every member gets all rows, and only
        subspaces and seeds differ.
    random_ties : bool, optional
        Whether each `DecisionTree` or `DecisionStump` settles ties between features in a random
        order of its own, and not by the lowest. By default trees do, and stumps do not.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads: one by default, and every core for -1. No result depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimator_weights_ : ndarray of shape (n_members,)
        All ones, since the members vote equally.
    subspaces_ : ndarray of bool, shape (n_members, n_features)
        The features that each member sees.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    Rows are drawn in proportion to their weights. Each thread that grows trees needs working memory
    of about the size of X.

    Another library's member gets a float64 array with a 0/1 column for each category, and each
    label as its position in `classes_`. A subspace takes or leaves all the columns of one feature.

    References
    ----------
    Breiman, "Bagging predictors", 1996.

    Ho, "The random subspace method for constructing decision forests", 1998.

    Examples
    --------
    >>> from fastens.ensembles import Bagging
    >>> X, y = [["cat", 4], ["dog", 30], ["cat", None], ["dog", 25]] * 5, ["meow", "woof"] * 10
    >>> Bagging(random_state=0, n_jobs=2).fit(X, y).predict([["dog", 28]]).tolist()
    ['woof']
    """

    _default = DecisionTree

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        max_samples: float = 1.0,
        max_features: float = 1.0,
        bootstrap: bool = True,
        random_ties: bool | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.random_ties = random_ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        n_rows, width = data.X.shape
        n_draws = check_count("max_samples", self.max_samples, n_rows, 2**31 - 1)
        n_features = check_count("max_features", self.max_features, width, width)
        if not check_bool("bootstrap", self.bootstrap):
            if n_draws != n_rows:
                raise ValueError("max_samples needs bootstrap=True")
            n_draws = 0
        members.random_ties = not isinstance(self.estimator, DecisionStump)
        if self.random_ties is not None:
            members.random_ties = check_bool("random_ties", self.random_ties)
        subspaces = members.bag(data, n_members, n_draws, n_features, self._n_threads())
        return {"subspaces_": subspaces, "estimator_weights_": np.ones(n_members)}
