"""The nearest mean classifier."""

from typing import Any

from fastens._engine.incremental import IncrementalLearner, check_scaling
from fastens_kernels.learners.nearest_mean import make_nearest_means
from fastens_kernels.online.layout import Layout


class NearestMean(IncrementalLearner):
    """The class whose mean is nearest, by Euclidean distance.

    It needs very few rows, which suits a short window. `predict_proba` takes the classes to be
    equally frequent Gaussians of variance 1.

    Parameters
    ----------
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.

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
    Kuncheva and Žliobaitė, "On the window size for classification in changing environments".

    Examples
    --------
    >>> from fastens.learners import NearestMean
    >>> NearestMean().fit([[0], [2], [9], [11]], ["low", "low", "high", "high"]).predict_one([4])
    'low'
    """

    _name = "nearest-mean"

    def __init__(self, *, standardize: bool | str = True) -> None:
        self.standardize = standardize

    def _scaling(self) -> int:
        return check_scaling(self.standardize)

    def _build(self, layout: Layout) -> Any:
        return make_nearest_means(layout)
