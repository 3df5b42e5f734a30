"""Models that react to drift: by starting again, by changing members, or by using diversity."""

from typing import Any

from fastens._core.checks import check_bool, check_float, check_int
from fastens._engine.incremental import IncrementalLearner
from fastens._engine.online import OnlineClassifier
from fastens.learners import GaussianNB
from fastens.online._base import MAX_MEMBERS, DetectorDriven, Ensemble, Wrapper
from fastens.online._ensembles import build_bagging, build_divboost, check_setting
from fastens_kernels.online.adaptive import make_adaptives
from fastens_kernels.online.dwm import make_dwms, n_slots
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.reacting import make_diverse_baggings, make_resets


class ResetOnDrift(Wrapper, DetectorDriven):
    """Replace a learner or an ensemble when a detector finds that its error has risen.

    Around `OnlineDivBoost` this is the thesis's "Replace". Around a learner it can itself be a
    member of an ensemble. The running scaler of gradient learners is never reset.

    Parameters
    ----------
    estimator : online model, optional
        The learner or ensemble that is replaced. It is a `GaussianNB` by default.
    detector : detector, optional
        The detector, a `DDM` by default. It sees each error before the model learns the row.
    standby : bool
        Whether to train a spare during the detector's warning, and replace the model with that, as
        MOA does. Otherwise the model starts from nothing. A detector that never warns trains no
        spare.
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
        The rows at which the detector found a drift, counted from the first that was learned. The
        latest 10,000 are kept.

    References
    ----------
    Gama et al., "Learning with drift detection".

    Examples
    --------
    >>> from fastens.online import ResetOnDrift
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> ResetOnDrift(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "reset-on-drift"

    def __init__(
        self,
        estimator: Any = None,
        *,
        detector: Any = None,
        standby: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.detector = detector
        self.standby = standby
        self.random_state = random_state

    def _default(self) -> OnlineClassifier:
        return GaussianNB()

    def _can_be_member(self) -> bool:
        return isinstance(self._inner(), IncrementalLearner)

    def _build(self, layout: Layout) -> Any:
        size = 1 + check_bool("standby", self.standby)
        return make_resets(
            layout, self._inner()._build(layout.nested("model", size)), size, self._rule()
        )


class DWM(Ensemble):
    """Dynamic Weighted Majority: discount wrong experts, drop light ones, add new ones.

    The defaults are the thesis's. MOA's are ``period=50, beta=0.5, threshold=0.01``.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `GaussianNB` by default.
    period : int
        The number of rows between two reviews of the experts.
    beta : float
        What a wrong expert's weight is multiplied by at a review.
    threshold : float
        An expert goes when its weight is under this share of the heaviest's.
    max_estimators : int, optional
        The most experts; at that size a new one replaces the lightest. By default 100,000, so on a
        noisy stream set it to bound time and memory.
    voting : {"hard", "soft"}
        Whether to predict from the experts' classes or from their probabilities. Reviews always use
        the hard vote.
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

    References
    ----------
    Kolter and Maloof, "Dynamic weighted majority: an ensemble method for drifting concepts".

    Examples
    --------
    >>> from fastens.online import DWM
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> DWM(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "dwm"

    def __init__(
        self,
        estimator: Any = None,
        *,
        period: int = 5,
        beta: float = 0.9,
        threshold: float = 0.2,
        max_estimators: int | None = None,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.period = period
        self.beta = beta
        self.threshold = threshold
        self.max_estimators = max_estimators
        self.voting = voting
        self.random_state = random_state

    def _default(self) -> OnlineClassifier:
        return GaussianNB()

    def _size(self) -> int:
        limit = MAX_MEMBERS if self.max_estimators is None else self.max_estimators
        return check_int("max_estimators", limit, 1, MAX_MEMBERS)

    def _n_voters(self, layout: Layout) -> int:
        return n_slots(layout, self._size())

    def _build(self, layout: Layout) -> Any:
        return make_dwms(
            layout,
            self._build_members(layout, self._n_voters(layout)),
            self._is_soft(),
            check_int("period", self.period, 1),
            check_float("beta", self.beta, 1e-100, 1),
            check_float("threshold", self.threshold, 1e-100, 1),
            self._size(),
        )


class DiverseBagging(Ensemble, DetectorDriven):
    """Online bagging that is diverse until the first drift, and then learns at the full rate.

    This is Minku's use of diversity, as the thesis tests it.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members.
    diverse_rate : float
        The mean number of times that a member learns a row, until the first drift. A low rate makes
        the members diverse.
    rate : float
        That mean number from the first drift on.
    detector : detector, optional
        The detector that watches the ensemble's errors. It is a `DDM` by default.
    voting : {"hard", "soft"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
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

    References
    ----------
    Minku, White and Yao, "The impact of diversity on online ensemble learning in the presence of
    concept drift".

    Examples
    --------
    >>> from fastens.online import DiverseBagging
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> DiverseBagging(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "diverse-bagging"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        diverse_rate: float = 0.05,
        rate: float = 1.0,
        detector: Any = None,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.diverse_rate = diverse_rate
        self.rate = rate
        self.detector = detector
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        before = check_setting("diverse_rate", self.diverse_rate)
        ensemble = build_bagging(self, layout.nested("ensembles"), before)
        return make_diverse_baggings(
            layout, ensemble, self._rule(), check_setting("rate", self.rate)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # a member sees one row in twenty
        return tags


class AdaptiveDivBoost(Ensemble, DetectorDriven):
    """Two DivBoost ensembles: at a drift, the one that predicts becomes a copy of a diverse one.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members in each ensemble.
    target_margin : float
        The target margin of the ensemble that predicts, as in `OnlineDivBoost`. Above 1 it seeks
        only accuracy.
    diverse_margin : float
        The target margin of the other ensemble. Lower makes it more diverse.
    detector : detector, optional
        The detector that watches the ensemble's errors. It is a `DDM` by default.
    voting : {"hard", "soft"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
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
    The thesis learns the row that raises an alarm and then copies. Here the copy comes first, so it
    learns that row at the accurate target.

    References
    ----------
    Stapenhurst, "Diversity, Margins and Non-Stationary Learning", Algorithm 9.

    Examples
    --------
    >>> from fastens.online import AdaptiveDivBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> AdaptiveDivBoost(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "adaptive-divboost"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        target_margin: float = 1.5,
        diverse_margin: float = 0.5,
        detector: Any = None,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.target_margin = target_margin
        self.diverse_margin = diverse_margin
        self.detector = detector
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        target = check_setting("target_margin", self.target_margin)
        diverse = check_setting("diverse_margin", self.diverse_margin)
        pair = build_divboost(self, layout.nested("ensembles", 2, copies=True), target)
        return make_adaptives(layout, pair, self._rule(), diverse)
