"""LPBoost: boosting as a linear program, which gains a member in each round."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fastens._core.checks import check_float
from fastens._engine.inputs import Training
from fastens.ensembles._booster import Booster, boost
from fastens.ensembles._margin_program import MarginProgram
from fastens_kernels.arrays import Floats
from fastens_kernels.batch.adaboost import GO_ON, MINIMUM, PERFECT, adaboost
from fastens_kernels.batch.protocol import TrainingSet

_LEAST_GAIN = 1e-6  # of a member's edge over the program's value
_OVER_TWICE = 2.02
_TIE = 1e-12  # of the total weight; more than a sum's rounding


class LPBoost(Booster):
    """Boosting that weighs all members afresh in each round, for the greatest soft margin.

    The soft margin is the mean margin of the worst `nu` of the training rows. SciPy's HiGHS finds
    the weights, and the row weights that the next member trains on. Members that end with no weight
    are dropped. It takes two classes, and suits up to some thousands of rows.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionStump` by default. One of
        fastens's learners runs compiled, and any scikit-learn classifier at the speed of its own
        ``fit``.
    n_estimators : int
        The most rounds. Fewer members may be kept.
    nu : float in [0, 1], optional
        The share of the rows that may fall short of the margin. 0 maximizes the least margin, as
        Grove and Schuurmans do. If it is too small for the data, the best vote ties on every row;
        if too large, it is one member. The default is just over twice the first member's error,
        where that member starts to beat the ties. With a rare class, the default's vote can be
        little more than that member: lower `nu`, or give the class more weight.
    resample : bool
        Whether each member trains on rows drawn by their weights, and not on the weights. A member
        that does not help then leaves the run going, as the next draw may do better.
    random_state : int, Generator or None
        The seed, for resampling and for members that need one. By default a fresh one is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimator_weights_ : ndarray of shape (n_members,)
        Each member's voting weight. They sum to 1.
    estimator_errors_ : ndarray of shape (n_members,)
        Each member's weighted training error in its own round.
    nu_ : float
        The value of `nu` that was used.
    stop_reason_ : {"n_estimators", "perfect_member", "minimum"}
        Why boosting ended. At "minimum", the newest member could not raise the soft margin.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    This is a reconstruction from descriptions of the papers. Each round solves a linear program, so
    100 rounds on 2,000 rows take several seconds. With a positive `nu`, the least margin can be
    lower than AdaBoost's. The weights are often simple fractions, so many rows can tie, which
    `Votes` counts as wrong.

    References
    ----------
    Demiriz, Bennett and Shawe-Taylor, "Linear programming boosting via column generation", 2002.

    Grove and Schuurmans, "Boosting in the limit: maximizing the margin of learned ensembles", 1998.

    Examples
    --------
    >>> from fastens.ensembles import LPBoost
    >>> X, y = [[1], [2], [3], [4], [5], [6]], ["out", "out", "in", "in", "out", "out"]
    >>> model = LPBoost(nu=0).fit(X, y)
    >>> model.predict([[1.2], [3.5]]).tolist(), model.estimator_weights_.round(2).tolist()
    (['out', 'in'], [0.33, 0.33, 0.33])
    """

    _multi_class = False
    nu_: float

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        nu: float | None = None,
        resample: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.nu = nu
        self.resample = resample
        self.random_state = random_state

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        nu = None if self.nu is None else check_float("nu", self.nu, 0, 1)
        program, rounds = MarginProgram(data.weights), self._start(data, n_members)

        def one_round(member: int) -> int:
            right = rounds.predicted == data.y
            rounds.errors[member] = error = program.row_weights[~right].sum()
            if member == 0:
                program.nu = min(_OVER_TWICE * error, 1.0) if nu is None else nu
            helps = 1 - 2 * error > program.value + _LEAST_GAIN
            program.add(right, solve=helps)
            rounds.weights[:] = program.row_weights * rounds.mass
            return PERFECT if right.all() else GO_ON if helps or self.resample else MINIMUM

        def compiled(bank: Any, sample: TrainingSet, first: int, last: int) -> tuple[int, int]:
            for member in range(first, last):
                # AdaBoost's loop fits and asks the member; the program then replaces its weights.
                done = adaboost(bank, sample, data.y, rounds, data.seed, member, member + 1)[0]
                if done == member:  # the bank is full
                    return done, GO_ON
                if reason := one_round(member):
                    return done, reason
            return last, GO_ON

        fitted = boost(members, data, rounds, data.y, compiled, one_round)
        if nu is not None and program.value < _LEAST_GAIN:
            warnings.warn(
                f"the soft margin is not positive with nu={nu:g}, so the vote may be no better "
                "than a tie: raise nu or n_estimators",
                ConvergenceWarning,
                stacklevel=3,
            )
        kept = np.flatnonzero(weights := program.exact_weights())
        return fitted | {
            "_members": members.take(kept.tolist()),
            "nu_": float(program.nu),
            "estimator_weights_": weights[kept],
            "estimator_errors_": rounds.errors[kept],
        }

    def _tally(self, rows: Floats, weights: Floats, tallies: Floats) -> None:
        super()._tally(rows, weights, tallies)
        # The best vote often ties on whole regions, which rounding must not share out.
        tallies[np.ptp(tallies, axis=1) < _TIE * np.abs(weights).sum()] = 1
