"""The latest labels as features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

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
        The model that gets the further features. It is an `OnlineDivBoost` by default.
    n_lags : int
        How many of the latest labels to give.
    max_classes : int
        Each label is given as this many indicator features, so the stream may have no more classes.
    random_state : int, Generator or None
        The seed. By default the estimator's is used.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    estimator_weights_ : ndarray of shape (n_members,)
        The weights with which the members vote now.
    drifts_ : ndarray of int
        The rows at which the model inside detected a drift, if it has a detector.

    Notes
    -----
    It must be the outermost model, or a member of an `OnlineStacking`. It gives only labels that
    were learned, so it respects the ``delay`` of `prequential`.

    References
    ----------
    Zliobaite et al., "Evaluation methods and decision theory for classification of streaming data
    with temporal dependence".

    Examples
    --------
    >>> from fastens.online import WithPreviousLabel
    >>> model = WithPreviousLabel(random_state=0).fit([[0]] * 200, ["tick", "tock"] * 100)
    >>> model.predict_one([0])
    'tick'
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

    def _voter(self) -> Any:
        return self._inner()

    def _n_threads(self) -> int:
        return self._inner()._n_threads()

    @property
    def drifts_(self) -> NDArray[np.int64]:
        """The rows at which the model detected a drift, if it has a detector."""
        return self._of_the_model("drifts_")  # type: ignore[no-any-return]

    @property
    def drift_report_(self) -> Any:
        """The model's report of its drifts, if it is an `AceBoost`."""
        return self._of_the_model("drift_report_")

    def _of_the_model(self, name: str) -> Any:
        """Read a property of the inner model, whose state is in our own machine."""
        check_is_fitted(self)
        kind = type(self._machine.blueprint._inner())
        if not hasattr(kind, name):
            raise AttributeError(f"{kind.__name__} has no {name}")
        return getattr(kind, name).fget(self)
