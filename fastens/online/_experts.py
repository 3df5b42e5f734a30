"""Ensembles that keep adding experts, each of which learns every row from then on."""

from typing import Any

from fastens._core.checks import check_float, check_int
from fastens.online._base import Experts
from fastens_kernels.online.addexp import make_addexps
from fastens_kernels.online.bcmc import make_bcmcs
from fastens_kernels.online.layout import Layout


class AddExp(Experts):
    """Additive experts: discount the wrong ones, and add one whenever the vote is wrong.

    The paper's bound on the mistakes needs ``beta + 2 gamma < 1``.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each expert is a copy. It is a `GaussianNB` by default.
    max_estimators : int
        The most experts; at that size a new one replaces the lightest.
    beta : float
        What a wrong expert's weight is multiplied by.
    gamma : float
        A new expert's weight, as a share of the total before the row.
    voting : {"hard", "soft"}
        Whether to predict from the experts' classes or from their probabilities. Learning always
        uses the hard vote.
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
    This is a reconstruction from an outline. A row's weight reaches the experts, and not the rule
    that weighs them.

    A new expert knows only one class. With dozens of classes the new ones can outvote the rest for
    good, so prefer `BCMC` or `Windowed` there.

    References
    ----------
    Kolter and Maloof, "Using additive expert ensembles to cope with concept drift".

    Examples
    --------
    >>> from fastens.online import AddExp
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> AddExp(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "addexp"

    def __init__(
        self,
        estimator: Any = None,
        max_estimators: int = 25,
        *,
        beta: float = 0.5,
        gamma: float = 0.1,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_estimators = max_estimators
        self.beta = beta
        self.gamma = gamma
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_addexps(
            layout,
            self._build_members(layout, self._size()),
            self._size(),
            self._is_soft(),
            check_float("beta", self.beta, 0, 1),
            check_float("gamma", self.gamma, 1e-100, 1),
        )


class BCMC(Experts):
    """Bayesian conditional model comparison: an expert for each possible start of the concept.

    An expert learns the rows from its own on. Its weight is the probability that the concept last
    changed there, given how likely each expert found the labels. Their probabilities are averaged
    by those weights, after each is mixed with one row's worth of a uniform guess.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each expert is a copy. It is a `GaussianNB` by default. Its
        probabilities should be sound.
    max_estimators : int
        The most experts, at least 2; at that size a new one replaces the lightest.
    concept_length : float
        The expected number of rows between changes.
    threshold : float
        An expert goes when its weight is under this. It must be less than ``1 / concept_length``,
        the weight of a new one.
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
    This is a reconstruction from an outline. A row's weight reaches the experts, and not the rule
    that weighs them.

    References
    ----------
    Bach and Maloof, "A Bayesian approach to concept drift".

    Examples
    --------
    >>> from fastens.online import BCMC
    >>> X, y = [{"carrier": "UA"}] * 60, ["late"] * 50 + ["on time"] * 10
    >>> BCMC(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'on time'
    """

    _name = "bcmc"

    def __init__(
        self,
        estimator: Any = None,
        max_estimators: int = 50,
        *,
        concept_length: float = 200.0,
        threshold: float = 1e-8,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_estimators = max_estimators
        self.concept_length = concept_length
        self.threshold = threshold
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        size = check_int("max_estimators", self._size(), 2)
        hazard = 1 / check_float("concept_length", self.concept_length, 1, 1e100, exclusive=True)
        if (threshold := check_float("threshold", self.threshold, 0, 1)) >= hazard:
            raise ValueError(
                f"threshold must be less than 1 / concept_length = {hazard:g}, got {threshold:g}: "
                "new experts would go at once"
            )
        return make_bcmcs(layout, self._build_members(layout, size), size, hazard, threshold)
