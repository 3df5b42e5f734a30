"""Nearest neighbors among the latest rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastens._core.checks import check_bool, check_choice, check_int
from fastens._engine.incremental import IncrementalLearner, check_scaling
from fastens.learners._memory import check_window_fits
from fastens_kernels.arrays import Array
from fastens_kernels.learners.neighbors import DISTANCE, LEARNED, UNIFORM, make_neighborhoods
from fastens_kernels.online.layout import Layout

_VOTING = {"uniform": UNIFORM, "distance": DISTANCE, "learned": LEARNED}
_MOST_WINDOWS = 20


class KNeighbors(IncrementalLearner):
    """The vote of the nearest rows in a sliding window, or in several.

    The search is exact, and of equally near rows the newer wins. A row is stored as it was scaled
    when it came, with a missing number at 0. Two different categories are as far apart as their 0/1
    indicators. `fit` also keeps only the last rows, so give it a window that holds them all.

    Parameters
    ----------
    n_neighbors : int
        The number of nearest rows that vote.
    window : int or sequence of int
        The number of latest rows that are searched. One search serves several windows, whose votes
        are pooled with weights that are learned on the log-loss, as in `OnlineStacking`.
    weights : {"distance", "uniform", "learned"}
        A neighbor's vote is the inverse of its distance, or 1, times its row's weight. "learned"
        pools the first with a vote that falls steeply with distance.
    metric : {"manhattan", "euclidean"}
        Whether a distance adds up the features' absolute differences, or their squares.
    learn_scales : bool
        Whether to learn a scale for each feature, from 1/20 to 20, under which neighbors tend to
        share their class. Features that tell nothing then count for little.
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
    Cover and Hart, "Nearest neighbor pattern classification".

    Goldberger et al., "Neighbourhood components analysis".

    Examples
    --------
    >>> from fastens.learners import KNeighbors
    >>> model = KNeighbors(n_neighbors=1, window=2, standardize=False)
    >>> model.fit([[0], [5], [9]], ["old", "low", "high"]).predict_one([1])
    'low'
    """

    _name = "k-neighbors"

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        window: int | Sequence[int] = 1000,
        weights: str = "distance",
        metric: str = "manhattan",
        learn_scales: bool = False,
        standardize: bool | str = "ranks",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.window = window
        self.weights = weights
        self.metric = metric
        self.learn_scales = learn_scales
        self.standardize = standardize

    def _scaling(self) -> int:
        return check_scaling(self.standardize)

    def _build(self, layout: Layout) -> Any:
        is_many = isinstance(self.window, list | tuple | range) or np.ndim(self.window) == 1
        given: Any = self.window if is_many else [self.window]
        check_int("the number of windows", len(given), 1, _MOST_WINDOWS)
        windows = sorted({check_int("window", size, 1, 10_000_000) for size in given})
        check_window_fits(layout, "window", windows[-1], 4, 16)
        return make_neighborhoods(
            layout,
            min(check_int("n_neighbors", self.n_neighbors, 1), windows[-1]),
            windows,
            _VOTING[check_choice("weights", self.weights, _VOTING)],
            check_choice("metric", self.metric, ["manhattan", "euclidean"]) == "euclidean",
            check_bool("learn_scales", self.learn_scales),
        )

    def _hide_features(self, state: dict[str, Array], hidden: Array) -> None:
        state["gains"][hidden] = -1  # a scale of zero
