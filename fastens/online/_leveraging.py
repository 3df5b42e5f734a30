"""Leveraging Bagging."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, resolve_jobs
from fastens._engine.online import OnlineClassifier
from fastens.learners import HoeffdingTree
from fastens.online._base import Ensemble
from fastens.online._ensembles import check_setting
from fastens_kernels.drift.adwin import CHECK_EVERY
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.leveraging import make_leveragings


class LeveragingBagging(Ensemble):
    """Online bagging at a high Poisson rate, which drops its worst member at a drift, as in MOA.

    An ADWIN watches each member's errors. When any finds that they have risen, the member with the
    highest error starts again.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `HoeffdingTree` by default.
    n_estimators : int
        The number of members.
    rate : float
        The mean number of times that a member learns each row. The number is drawn from a Poisson
        distribution.
    drift_delta : float
        The significance level of the `ADWIN` detectors. Smaller gives fewer and later alarms.
    voting : {"soft", "hard"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The threads that share the members, or -1 for every core. No result depends on it. They
        must meet after every 32 rows learned, so they are used only for many members on wide rows.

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
    n_drifts_ : int
        The number of times that a member was replaced. These alarms are the members' own, so they
        are not among a run's ``drifts``.

    Notes
    -----
    A new ADWIN looks for a change at the same rows as the others, so that threads can share the
    rows in between. In MOA it looks every 32 rows from its own start.

    References
    ----------
    Bifet, Holmes and Pfahringer, "Leveraging bagging for evolving data streams".

    Examples
    --------
    >>> from fastens.online import LeveragingBagging
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> LeveragingBagging(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "leveraging-bagging"
    _review_period = CHECK_EVERY  # see `parallel`

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        rate: float = 6.0,
        drift_delta: float = 0.002,
        voting: str = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.rate = rate
        self.drift_delta = drift_delta
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _default(self) -> OnlineClassifier:
        return HoeffdingTree()

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _build(self, layout: Layout) -> Any:
        size, rate = self._size(), check_setting("rate", self.rate)
        members = self._build_members(layout, size)
        delta = check_float("drift_delta", self.drift_delta, 0, 1, exclusive=True)
        return make_leveragings(layout, members, size, self._is_soft(), rate, delta)

    @property
    def n_drifts_(self) -> int:
        """The number of times that a member was replaced."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["n_drifts"].item())
