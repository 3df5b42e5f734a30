"""Breiman's arc-gv."""

from typing import Any

import numpy as np

from fastens._engine.inputs import Training
from fastens.ensembles._booster import Booster, run_adaboost


class ArcGV(Booster):
    """Boosting that raises the least margin of any training row.

    It is AdaBoost with a member's weight set to ``atanh(edge) - atanh(least margin so far)``,
    clipped to [0, 1]. With more than two classes, a row's margin counts all wrong votes against it.
    It suits data that the members can separate, since one mislabelled row sets the least margin.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionStump` by default. One of
        fastens's learners runs compiled, and any scikit-learn classifier at the speed of its own
        ``fit``.
    n_estimators : int
        The most members. Boosting can stop sooner, as `stop_reason_` tells.
    resample : bool
        Whether each member trains on rows drawn by their weights, and not on the weights. A member
        of no weight then leaves the run going, as the next draw may do better.
    random_state : int, Generator or None
        The seed, for resampling and for members that need one. By default a fresh one is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimator_weights_ : ndarray of shape (n_members,)
        Each member's voting weight.
    estimator_errors_ : ndarray of shape (n_members,)
        Each member's weighted training error in its own round.
    stop_reason_ : {"n_estimators", "perfect_member", "minimum"}
        Why boosting ended. A perfect member takes all the weight. At "minimum", the last member's
        edge was no more than the least margin, so that it has no weight.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    This is a reconstruction from descriptions of the paper. It raises the least margin above
    AdaBoost's while that is negative, and in long runs of resampled trees. Without resampling it
    often stops early with trees, as a greedy tree need not be the best. With many classes, give it
    deeper trees than stumps.

    References
    ----------
    Breiman, "Prediction games and arcing algorithms", 1999.

    Examples
    --------
    >>> from fastens.ensembles import ArcGV
    >>> X, y = [[1], [2], [3], [4], [5], [6]], ["out", "out", "in", "in", "out", "out"]
    >>> ArcGV().fit(X, y).predict([[1.2], [3.5]]).tolist()
    ['out', 'in']
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        resample: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.resample = resample
        self.random_state = random_state

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        rounds = self._start(data, n_members)._replace(margins=np.zeros(len(data.y)))
        return run_adaboost(members, data, rounds)
