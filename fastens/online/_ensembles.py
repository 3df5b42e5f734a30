"""Online bagging, AdaBoost and DivBoost."""

from typing import Any

from fastens._core.checks import check_float, resolve_jobs
from fastens._engine.losses import read_loss
from fastens.online._base import Ensemble
from fastens_kernels.batch.losses import QUADRATIC, Loss
from fastens_kernels.online.bagging import make_baggings
from fastens_kernels.online.boosting import make_adaboosts
from fastens_kernels.online.divboost import make_divboosts
from fastens_kernels.online.layout import Layout


def check_setting(name: str, value: Any) -> float:
    """Return a Poisson rate or a target margin."""
    return check_float(name, value, 0, 1e9, exclusive=True)


def build_bagging(model: Ensemble, layout: Layout, rate: float) -> Any:
    """Allocate bagging ensembles of a model's members."""
    members = model._build_members(layout, model._size())
    return make_baggings(layout, members, model._size(), model._is_soft(), rate)


def build_divboost(
    model: Ensemble, layout: Layout, target: float, gain: float = 1.0, loss: Loss | None = None
) -> Any:
    """Allocate DivBoost ensembles of a model's members."""
    members = model._build_members(layout, model._size())
    loss = loss or Loss(QUADRATIC, target_margin=target)
    return make_divboosts(layout, members, model._size(), model._is_soft(), loss, gain)


class OnlineBagging(Ensemble):
    """Oza's online bagging: each member learns each row a Poisson number of times.

    A count is one update of that weight for naive Bayes and trees, and that many steps, up to 32,
    for gradient learners.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members.
    rate : float
        The mean number of times that a member learns a row. Below 1, members see less of the stream
        and are more diverse.
    voting : {"hard", "soft"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The threads that share the members, or -1 for every core. No result depends on it. It pays
        for members as costly as trees, on many rows at a time, and not inside `ResetOnDrift`.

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
    A member that has learned nothing still votes, and at a low rate many do for a while.

    References
    ----------
    Oza and Russell, "Online bagging and boosting".

    Examples
    --------
    >>> from fastens.learners import CategoricalNB
    >>> from fastens.online import OnlineBagging
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> OnlineBagging(CategoricalNB(), random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "online-bagging"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        rate: float = 1.0,
        voting: str = "hard",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.rate = rate
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _build(self, layout: Layout) -> Any:
        return build_bagging(self, layout, check_setting("rate", self.rate))


class OnlineAdaBoost(Ensemble):
    """Oza's online AdaBoost: a row's Poisson rate rises after each member that gets it wrong.

    A member that errs on most of its weight votes against its own class if there are two, and not
    at all if there are more.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members.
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
    With K classes it adds no ``log(K - 1)`` to a member's weight, as SAMME would.

    References
    ----------
    Oza and Russell, "Online bagging and boosting".

    Examples
    --------
    >>> from fastens.learners import GaussianNB
    >>> from fastens.online import OnlineAdaBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> OnlineAdaBoost(GaussianNB(), random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "online-adaboost"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        members = self._build_members(layout, self._size())
        return make_adaboosts(layout, members, self._size(), self._is_soft())


class OnlineDivBoost(Ensemble):
    """Stapenhurst's Online DivBoost: boosting that pulls each row's margin toward a target.

    A row whose margin is already above the target is taught with the wrong label: with more than
    two classes, that of its strongest rival.

    A row's margin is the weighted share of the vote that is right, less the share that is wrong.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is an `MLP` by default.
    n_estimators : int
        The number of members.
    target_margin : float
        The margin that each row is pulled toward. Margins lie in [-1, 1], so above 1 the ensemble
        seeks only accuracy, and 0.25 makes it very diverse.
    loss : {"quadratic", "exponential", "polynomial", "gaussian", "sigmoid"}
        One of `fastens.ensembles.AnyBoost`'s losses, here of the normalized margin. A row's Poisson
        rate is the loss's rate of fall. Only the quadratic and the Gaussian have a target.
    degree : int
        The degree of the polynomial loss: even, from 2 to 1,024.
    scale : float
        The width of the Gaussian or the sigmoid. Members learn little from rows whose margins are
        several widths from the Gaussian's target, and all margins start at 0.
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
    It has no detector: it is the thesis's "Keep". The Gaussian and the sigmoid learn little from
    rows that the ensemble gets badly wrong, so they resist noisy labels.

    The thesis leaves more than two classes open. Here a member scores +1 if it is right and -1 if
    not, and a negative weight counts as 0.

    References
    ----------
    Stapenhurst, "Diversity, Margins and Non-Stationary Learning", Algorithm 8.

    Examples
    --------
    >>> from fastens.online import OnlineDivBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> OnlineDivBoost(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "online-divboost"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        target_margin: float = 1.5,
        loss: str = "quadratic",
        degree: int = 8,
        scale: float = 1.0,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.target_margin = target_margin
        self.loss = loss
        self.degree = degree
        self.scale = scale
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        target = check_setting("target_margin", self.target_margin)
        return build_divboost(self, layout, target, loss=read_loss(self, target))
