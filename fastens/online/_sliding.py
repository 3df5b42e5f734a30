"""Boosting that reviews its members on a sliding window."""

from typing import Any

from fastens._core.checks import check_int
from fastens.online._base import Ensemble, Experts, check_window
from fastens_kernels.online.boosting import make_adaboosts
from fastens_kernels.online.iboost import make_iboosts
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.onsboost import make_onsboosts


class ONSBoost(Ensemble):
    """Online AdaBoost that replaces a member if the latest rows would go better without it.

    At each review the most harmful member goes, and a new one joins the end of the chain. A member
    stays at least until it has seen a whole window.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members.
    window : int
        The number of latest rows on which the members are judged, up to 1,000,000.
    period : int
        The number of rows between two reviews.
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

    Notes
    -----
    This is a reconstruction from an outline, and the defaults of `window` and `period` are ours.

    References
    ----------
    Pocock, Yiapanis, Singer, Luján and Brown, "Online non-stationary boosting".

    Examples
    --------
    >>> from fastens.online import ONSBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> ONSBoost(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "onsboost"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        window: int = 200,
        period: int = 200,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.window = window
        self.period = period
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        chain, size = layout.nested("chain", copies=True), self._size()
        return make_onsboosts(
            layout,
            make_adaboosts(chain, self._build_members(chain, size), size, self._is_soft()),
            check_window(layout, "window", self.window),
            check_int("period", self.period, 1),
        )


class IBoost(Experts):
    """Incremental boosting: AdaBoost's cost on a sliding window, lowered at every row.

    Each row moves the members' weights down the cost's gradient, and a member goes when its weight
    is no longer positive. After a mistake, a new member is fitted to the window, with each row
    weighted by its cost. Members never learn again.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `GaussianNB` by default.
    max_estimators : int
        The most members; at that size a new one replaces the lightest.
    window : int
        The number of latest rows over which the cost is taken, up to 1,000,000.
    period : int
        Only a mistake on every so many rows adds a member.
    n_steps : int
        The gradient steps for each row.
    voting : {"hard", "soft"}
        Whether to predict from the members' classes or from their probabilities. The cost is always
        that of the classes.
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
    This is a reconstruction from an outline. The step along the gradient is Newton's, the defaults
    are ours, and the paper's members are stumps. More than two classes are coded as in SAMME.

    References
    ----------
    Grbovic and Vucetic, "Tracking concept change with incremental boosting by minimization of the
    evolving exponential loss".

    Examples
    --------
    >>> from fastens.online import IBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> IBoost(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "iboost"

    def __init__(
        self,
        estimator: Any = None,
        max_estimators: int = 25,
        *,
        window: int = 500,
        period: int = 5,
        n_steps: int = 1,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_estimators = max_estimators
        self.window = window
        self.period = period
        self.n_steps = n_steps
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_iboosts(
            layout,
            self._build_members(layout, self._size(), refits=True),
            self._size(),
            self._is_soft(),
            check_window(layout, "window", self.window, 8 * self._size() + 20),
            check_int("period", self.period, 1),
            check_int("n_steps", self.n_steps, 0, 1000),
        )
