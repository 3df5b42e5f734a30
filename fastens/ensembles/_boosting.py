"""AdaBoost, AnyBoost and DivBoost."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from fastens._core.checks import check_choice, check_float
from fastens._engine.inputs import Training
from fastens._engine.losses import read_loss
from fastens.ensembles._booster import Booster, boost, run_adaboost
from fastens_kernels.arrays import Floats
from fastens_kernels.batch import losses
from fastens_kernels.batch.anyboost import anyboost, anyboost_round, make_descent


class AdaBoost(Booster):
    """Members fitted in turn, each with more weight on the rows that the earlier ones miss.

    This is Freund and Schapire's AdaBoost for two classes, and SAMME for more. A stump names only
    two classes, so with many give it deeper trees.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionStump` by default. One of
        fastens's learners runs compiled, and any scikit-learn classifier at the speed of its own
        ``fit``.
    n_estimators : int
        The most members. Boosting can stop sooner, as `stop_reason_` tells.
    probabilities : {"vote", "logistic"}
        What `predict_proba` gives: each class's share of the vote, or Friedman, Hastie and
        Tibshirani's estimate ``1 / (1 + exp(-2 F(x)))``, which for more classes is a softmax.
    resample : bool
        Whether each member trains on rows drawn by their weights, and not on the weights.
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
    stop_reason_ : {"n_estimators", "perfect_member", "no_better_than_chance"}
        Why boosting ended.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    With two classes, a member that errs on half of the weight or more gets a zero or negative
    weight, and boosting goes on. The weights are half of scikit-learn's. SAMME stops at a member
    that is no better than chance, and gives it weight zero.

    A perfect member ends either, with a weight that outvotes all the others. If every weight is
    zero, as with stumps on XOR, the members vote equally. With `resample`, a member's error and
    weight still come from all the rows.

    References
    ----------
    Freund and Schapire, "A decision-theoretic generalization of on-line learning and an
    application to boosting", 1997.

    Zhu, Zou, Rosset and Hastie, "Multi-class AdaBoost", 2009.

    Examples
    --------
    >>> from fastens.ensembles import AdaBoost
    >>> X, y = [[1], [2], [3], [4], [5], [6]], ["out", "out", "in", "in", "out", "out"]
    >>> AdaBoost(n_estimators=3).fit(X, y).predict([[1.2], [3.5]]).tolist()
    ['out', 'in']
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        probabilities: str = "vote",
        resample: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.probabilities = probabilities
        self.resample = resample
        self.random_state = random_state

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        check_choice("probabilities", self.probabilities, ("vote", "logistic"))
        return run_adaboost(members, data, self._start(data, n_members))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the weighted vote, or its logistic probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        shares = super().predict_proba(X)
        if self.probabilities != "logistic":
            return shares
        # Two-class weights are half of SAMME's.
        scale = np.abs(self.estimator_weights_).sum() * (2 if len(self.classes_) == 2 else 1)
        odds = np.exp(scale * (shares - shares.max(axis=1, keepdims=True)))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the most weight. Of tied classes, the first wins.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        winners = super().predict_proba(X).argmax(axis=1)  # which exp could round into a tie
        return np.asarray(self.classes_[winners])


class _LossBoost(Booster):
    _multi_class = False

    def _loss(self) -> losses.Loss:
        raise NotImplementedError

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        loss, y = self._loss(), data.y
        descent = make_descent(self._start(data, n_members), y, loss)
        attributes = boost(
            members,
            data,
            descent.rounds,
            descent.labels,
            lambda bank, sample, *span: anyboost(bank, sample, y, descent, data.seed, *span),
            lambda member: anyboost_round(descent, y, member),
        )
        converged = descent.converged[: members.n_members].copy()
        if not converged.all():
            message = f"the step did not converge in {(~converged).sum()} rounds; see converged_"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        iterations = descent.iterations[: members.n_members].copy()
        return attributes | {"step_iterations_": iterations, "converged_": converged}


def _check_margin(value: Any) -> float:
    return check_float("target_margin", value, 0, 1e6, exclusive=True)


class AnyBoost(_LossBoost):
    """Boosting as gradient descent on a loss of the margin, for two classes.

    A row's margin is m = y F(x), where y is +1 or -1 and F is the weighted sum of the members'
    votes, not normalized. Each member learns the rows weighted by how fast their loss falls, and
    gets the weight that minimizes the total loss. Where the loss rises with the margin, the row
    trains with its label flipped.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionStump` by default. One of
        fastens's learners runs compiled, and any scikit-learn classifier at the speed of its own
        ``fit``.
    n_estimators : int
        The most members. Boosting can stop sooner, as `stop_reason_` tells.
    loss : {"exponential", "polynomial", "quadratic", "gaussian", "sigmoid"}
        The loss. In turn these are ``exp(-m)``, which gives AdaBoost; its Taylor sum up to
        `degree`; ``(m - target_margin)^2 / 2``; ``-exp(-(m - target_margin)^2 / (2 scale^2))``; and
        ``1 - tanh(m / scale)``.
    degree : int
        The degree of the polynomial loss: even, from 2 to 1,024.
    target_margin : float
        The margin at which the quadratic and the Gaussian loss are least.
    scale : float
        The width of the Gaussian and the sigmoid loss.
    resample : bool
        Whether each member trains on rows drawn by their weights, and not on the weights.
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
    step_iterations_ : ndarray of shape (n_members,)
        The iterations of each round's search for its member's weight.
    converged_ : ndarray of shape (n_members,)
        Whether each of those searches converged.
    stop_reason_ : {"n_estimators", "perfect_member", "minimum"}
        Why boosting ended. At ``"minimum"``, every row is at the loss's minimum.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    The sigmoid is the loss of DOOM II, with `scale` as 1 / λ. DOOM II itself normalizes the margin
    and takes fixed small steps.

    The Gaussian and the sigmoid are not convex. The search takes the first minimum that it passes,
    in strides of ``scale / 16``, and can miss a narrower dip. The sigmoid can fall for ever along a
    line. The k-th time that it does, that round and the next k are AdaBoost's, and the loss may
    rise. This rule is ours.

    Where the loss has no minimum, a perfect member ends the run, with a weight that outvotes all
    earlier members. Otherwise the run ends once every row is at the minimum. The polynomial's step
    is found by Laguerre's method, and keeps its precision up to degree 1,024.

    References
    ----------
    Mason, Baxter, Bartlett and Frean, "Boosting algorithms as gradient descent", 1999.

    Examples
    --------
    >>> from fastens.ensembles import AnyBoost
    >>> X, y = [[1], [2], [3], [4], [5], [6]], ["out", "out", "in", "in", "out", "out"]
    >>> AnyBoost(loss="polynomial", degree=4).fit(X, y).predict([[1.2], [3.5]]).tolist()
    ['out', 'in']
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        loss: str = "exponential",
        degree: int = 8,
        target_margin: float = 1.5,
        scale: float = 1.0,
        resample: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.loss = loss
        self.degree = degree
        self.target_margin = target_margin
        self.scale = scale
        self.resample = resample
        self.random_state = random_state

    def _loss(self) -> losses.Loss:
        return read_loss(self, _check_margin(self.target_margin))


class DivBoost(_LossBoost):
    """`AnyBoost` with the quadratic loss, which pulls every margin toward a target.

    The target is on the margin y F(x) as it is. `fastens.online.OnlineDivBoost` has its target on
    the normalized margin, where a low one makes the members diverse.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionStump` by default. One of
        fastens's learners runs compiled, and any scikit-learn classifier at the speed of its own
        ``fit``.
    n_estimators : int
        The most members. Boosting can stop sooner, as `stop_reason_` tells.
    target_margin : float
        The margin of least loss.
    resample : bool
        Whether each member trains on rows drawn by their weights, and not on the weights.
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
    step_iterations_ : ndarray of shape (n_members,)
        The iterations of each round's search for its member's weight.
    converged_ : ndarray of shape (n_members,)
        Whether each of those searches converged.
    stop_reason_ : {"n_estimators", "perfect_member", "minimum"}
        Why boosting ended. At ``"minimum"``, every row is at the loss's minimum.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    Another positive target scales all the members' weights alike, and changes no prediction.

    References
    ----------
    Stapenhurst, "Diversity, margins and non-stationary learning", PhD thesis.

    Examples
    --------
    >>> from fastens.ensembles import DivBoost
    >>> X, y = [[1], [2], [3], [4], [5], [6]], ["out", "out", "in", "in", "out", "out"]
    >>> DivBoost(target_margin=1.0).fit(X, y).predict([[1.2], [3.5]]).tolist()
    ['out', 'in']
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        target_margin: float = 1.5,
        resample: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.target_margin = target_margin
        self.resample = resample
        self.random_state = random_state

    def _loss(self) -> losses.Loss:
        return losses.Loss(losses.QUADRATIC, target_margin=_check_margin(self.target_margin))
