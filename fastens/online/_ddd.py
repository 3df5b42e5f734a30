"""Diversity for Dealing with Drifts."""

from typing import Any

from fastens._core.checks import check_choice, check_float, check_int
from fastens.drift import EDDM
from fastens.online._base import DetectorDriven, Ensemble
from fastens.online._ensembles import build_bagging, build_divboost, check_setting
from fastens_kernels.online.ddd import N_VOTERS, make_ddds
from fastens_kernels.online.layout import Layout

# How each kind of ensemble is built, and its settings for low and for high diversity.
_ENSEMBLES = {"bagging": (build_bagging, 1.0, 0.05), "divboost": (build_divboost, 1.5, 0.5)}


class DDD(Ensemble, DetectorDriven):
    """Minku and Yao's DDD: ensembles of low and high diversity, from before and after a drift.

    While the stream is stable, one of low diversity predicts and one of high diversity learns
    beside it. After a drift both are kept, a new pair starts, and the old two and the new
    low-diversity one vote, by their accuracy since the drift, until one of them clearly leads.
    During that time `predict_members` gives those three ensembles' votes.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members in each of the four ensembles.
    ensemble : {"bagging", "divboost"}
        The kind of all four: online bagging, as published, or `OnlineDivBoost`, as Stapenhurst's
        thesis suggests.
    low_diversity : float, optional
        The setting of the accurate ensembles. By default it is a Poisson rate of 1 for bagging, and
        a target margin of 1.5 for DivBoost.
    high_diversity : float, optional
        That of the diverse ones: by default a rate of 0.05, or a target margin of 0.5.
    detector : detector, optional
        The detector that watches the errors. It is an `EDDM` by default.
    old_weight : float
        Multiplies the vote of the old low-diversity ensemble. Larger resists false alarms.
    min_samples : int
        The rows after a drift before any ensemble can be declared the leader.
    voting : {"hard", "soft"}
        Whether the members of each ensemble add up their classes or their probabilities.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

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
        The rows at which the detector found a drift, counted from the first that was learned. The
        latest 10,000 are kept.

    Notes
    -----
    Public implementations differ where we could not check the paper. This one combines the three
    ensembles by a hard vote, starts the new ones from nothing, and takes the binomial standard
    error as an accuracy's spread.

    References
    ----------
    Minku and Yao, "DDD: a new ensemble approach for dealing with concept drift".

    Examples
    --------
    >>> from fastens.learners import Perceptron
    >>> from fastens.online import DDD
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> DDD(Perceptron(), random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "ddd"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        ensemble: str = "bagging",
        low_diversity: float | None = None,
        high_diversity: float | None = None,
        detector: Any = None,
        old_weight: float = 1.0,
        min_samples: int = 30,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.ensemble = ensemble
        self.low_diversity = low_diversity
        self.high_diversity = high_diversity
        self.detector = detector
        self.old_weight = old_weight
        self.min_samples = min_samples
        self.voting = voting
        self.random_state = random_state

    def _default_detector(self) -> Any:
        return EDDM()

    def _n_voters(self, layout: Layout) -> int:
        return max(self._size(), N_VOTERS)

    def _build(self, layout: Layout) -> Any:
        build: Any
        build, low, high = _ENSEMBLES[check_choice("ensemble", self.ensemble, _ENSEMBLES)]
        if self.low_diversity is not None:
            low = check_setting("low_diversity", self.low_diversity)
        if self.high_diversity is not None:
            high = check_setting("high_diversity", self.high_diversity)
        return make_ddds(
            layout,
            build(self, layout.nested("ensembles", 4), low),
            self._rule(),
            high,
            check_float("old_weight", self.old_weight, 0, 1e9),
            check_int("min_samples", self.min_samples, 1),
        )
