"""The latest labels as features."""

from typing import Any

from fastens._core.checks import check_int
from fastens._engine.online import OnlineClassifier
from fastens.online._base import Wrapper
from fastens.online._ensembles import OnlineDivBoost
from fastens_kernels.online.layout import Layout


class WithPreviousLabel(Wrapper):
    """Give a model the latest labels that it has learned, as further features.

    On a stream whose label seldom changes this helps a great deal, so compare the result with
    ``no_change_accuracy``. `predict` reveals no labels: all of its rows get the same ones.

    Parameters
    ----------
    estimator : online model, optional
        An `OnlineDivBoost` by default.
    n_lags : int
        How many of the latest labels to give.
    max_classes : int
        Each label is given as this many indicator features, so the stream may have no more classes.
    random_state : int, Generator or None
        The seed; by default the estimator's.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_lags: int = 1,
        max_classes: int = 10,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_lags = n_lags
        self.max_classes = max_classes
        self.random_state = random_state

    def _default(self) -> OnlineClassifier:
        return OnlineDivBoost()

    def _lags(self) -> tuple[int, int]:
        n_lags = check_int("n_lags", self.n_lags, 1, 1000)
        return n_lags, check_int("max_classes", self.max_classes, 2, 10_000)

    def _build(self, layout: Layout) -> Any:
        return self._inner()._build(layout)
