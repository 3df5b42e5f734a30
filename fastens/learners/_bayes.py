"""Naive Bayes."""

from typing import Any

from fastens._core.checks import check_float
from fastens._core.schema import Schema
from fastens._engine.incremental import IncrementalLearner
from fastens_kernels.learners.naive_bayes import make_categorical_bayes, make_gaussian_bayes
from fastens_kernels.online.layout import Layout


class GaussianNB(IncrementalLearner):
    """Gaussian naive Bayes: each class has its own bell curve for each feature.

    The features are taken to be independent within a class. A column of text is counted, as in
    `CategoricalNB`. A missing value, and a feature that has been constant, are left out. Learning
    row by row gives the same model as `fit`.

    Parameters
    ----------
    var_smoothing : float
        Every variance is at least this times the square of its feature's range.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.

    Notes
    -----
    Variances are unbiased, where scikit-learn's are not. Where a class has had just one value of a
    feature, n times, its variance is the square of the feature's range over n + 1: a tiny one would
    let a rare class win every row. No variance is under 1e-90, so rescale features that spread less
    than 1e-45.

    References
    ----------
    John and Langley, "Estimating continuous distributions in Bayesian classifiers".

    Examples
    --------
    >>> from fastens.learners import GaussianNB
    >>> model = GaussianNB()
    >>> for x, y in [(0, "a"), (1, "a"), (10, "b")]:
    ...     model.learn_one([x], y)
    >>> model.predict_one([10])
    'b'
    """

    _name = "naive-bayes"

    def __init__(self, *, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def _build(self, layout: Layout) -> Any:
        return make_gaussian_bayes(
            layout, check_float("var_smoothing", self.var_smoothing, 1e-30, 1)
        )

    def _seed_source(self) -> Any:
        return 0  # alone, it draws nothing that matters


class CategoricalNB(IncrementalLearner):
    """Naive Bayes for categories: strings or numbers, of which new ones may appear at any time.

    A missing value, and a category that the model has not learned, are left out.

    Parameters
    ----------
    alpha : float
        The count with which each category starts in each class, so that none is ever ruled out.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.

    References
    ----------
    Stapenhurst, "Diversity, Margins and Non-Stationary Learning", section 4.2.1.

    Examples
    --------
    >>> from fastens.learners import CategoricalNB
    >>> model = CategoricalNB().fit([["red", 1], ["blue", 2], ["red", 2]], ["stop", "go", "stop"])
    >>> model.predict([["red", 3]]).tolist()
    ['stop']
    """

    _name = "categorical-bayes"

    def __init__(self, *, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _build(self, layout: Layout) -> Any:
        return make_categorical_bayes(layout, check_float("alpha", self.alpha, 1e-100, 1e100))

    def _new_schema(self) -> Schema:
        return Schema(categorical=True, max_categories=100_000)

    def _seed_source(self) -> Any:
        return 0
