"""Naive Bayes."""

from typing import Any

from fastens._core.checks import check_float
from fastens._core.schema import Schema
from fastens._engine.incremental import IncrementalLearner
from fastens_kernels.learners.naive_bayes import make_categorical_bayes, make_gaussian_bayes
from fastens_kernels.online.layout import Layout


class GaussianNB(IncrementalLearner):
    """Gaussian naive Bayes. Learning row by row gives the same model as `fit`.

    Variances are unbiased, as in the thesis, where scikit-learn's are not. A missing value, and a
    feature that has been constant, are left out. Where a class has had just one value of a feature,
    n times, its variance is the square of the feature's range over n + 1. A column of text is
    counted, as in `CategoricalNB`.

    Parameters
    ----------
    var_smoothing : float
        A variance is at least this times the square of its feature's range.

    References
    ----------
    John and Langley, "Estimating continuous distributions in Bayesian classifiers".

    Examples
    --------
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
        The pseudo-count that each category has in each class.

    References
    ----------
    Stapenhurst, "Diversity, Margins and Non-Stationary Learning", section 4.2.1.

    Examples
    --------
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
