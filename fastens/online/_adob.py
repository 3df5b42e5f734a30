"""ADOB and BOLE."""

from typing import Any, ClassVar

from fastens._engine.online import OnlineClassifier
from fastens.drift import ADWIN, DDM
from fastens.learners import HoeffdingTree
from fastens.online._adapting import ResetOnDrift
from fastens.online._base import Ensemble
from fastens_kernels.online.adob import make_adobs
from fastens_kernels.online.layout import Layout


class _OrderedBoost(Ensemble):
    _skips: ClassVar[bool]

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        voting: str = "soft",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        members = self._build_members(layout, self._size())
        return make_adobs(layout, members, self._size(), self._is_soft(), self._skips)


class ADOB(_OrderedBoost):
    """Adaptable Diversity-based Online Boosting (Santos et al.), with MOA's defaults.

    Online boosting that visits its worst member first, then its best after a member is right and
    its worst after one is wrong. Members vote in their original order, up to the first that has
    never erred or errs on half of its weight. If that is the very first, all vote alike.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. By default it is a `HoeffdingTree` in
        ``ResetOnDrift(detector=ADWIN(), standby=True)``, so each member watches its own errors.
    n_estimators : int
        The number of members.
    voting : {"soft", "hard"}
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

    Notes
    -----
    If no member may vote, all vote alike, where MOA predicts the first class. With K classes no
    ``log(K - 1)`` is added to a weight, so a member must be right on over half of its weight to
    vote.

    References
    ----------
    Santos et al., "Speeding up recovery from concept drifts".

    Examples
    --------
    >>> from fastens.online import ADOB
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> ADOB(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "adob"
    _skips = False

    def _default(self) -> OnlineClassifier:
        return ResetOnDrift(HoeffdingTree(), detector=ADWIN(), standby=True)


class BOLE(_OrderedBoost):
    """Boosting-like Online Learning Ensemble (Barros et al.), with MOA's defaults.

    It learns as `ADOB` does, but a member that may not vote is only skipped.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. By default it is a `HoeffdingTree` in
        ``ResetOnDrift(standby=True)``, with a hasty `DDM`: it waits for 6 rows, warns at 1.2
        deviations and signals at 1.95.
    n_estimators : int
        The number of members.
    voting : {"soft", "hard"}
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

    Notes
    -----
    If no member may vote, all vote alike, where MOA predicts the first class. With K classes no
    ``log(K - 1)`` is added to a weight, so a member must be right on over half of its weight to
    vote.

    MOA's error bound and weight shift are fixed at their defaults, 0.5 and 0.

    Its DDM tracks the error rate from row 7, and MOA's from row 6.

    References
    ----------
    Barros et al., "A boosting-like online learning ensemble".

    Examples
    --------
    >>> from fastens.online import BOLE
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> BOLE(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "bole"
    _skips = True

    def _default(self) -> OnlineClassifier:
        hasty = DDM(min_samples=6, warning_threshold=1.2, drift_threshold=1.95)
        return ResetOnDrift(HoeffdingTree(), detector=hasty, standby=True)
