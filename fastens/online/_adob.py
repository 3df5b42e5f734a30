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
        By default ``ResetOnDrift(HoeffdingTree(), detector=ADWIN(), standby=True)``.
    n_estimators : int
        The number of members.
    voting : {"soft", "hard"}
        Add up the members' probabilities, or their classes.
    random_state : int, Generator or None
        The seed.

    References
    ----------
    Santos et al., "Speeding up recovery from concept drifts".

    Examples
    --------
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
        By default a `HoeffdingTree` in ``ResetOnDrift(standby=True)``, with the hasty detector
        ``DDM(min_samples=6, warning_threshold=1.2, drift_threshold=1.95)``.
    n_estimators : int
        The number of members.
    voting : {"soft", "hard"}
        Add up the members' probabilities, or their classes.
    random_state : int, Generator or None
        The seed.

    References
    ----------
    Barros et al., "A boosting-like online learning ensemble".

    Examples
    --------
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> BOLE(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "bole"
    _skips = True

    def _default(self) -> OnlineClassifier:
        hasty = DDM(min_samples=6, warning_threshold=1.2, drift_threshold=1.95)
        return ResetOnDrift(HoeffdingTree(), detector=hasty, standby=True)
