"""Adaptive Random Forest and Streaming Random Patches."""

from numbers import Integral
from typing import Any, ClassVar

from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, check_int, resolve_jobs
from fastens._engine.online import OnlineClassifier
from fastens.learners import HoeffdingTree
from fastens.online._base import Ensemble
from fastens.online._ensembles import check_setting
from fastens_kernels.learners.random_trees import make_random_trees
from fastens_kernels.online.forest import make_forests, make_pairs
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.patches import make_patches
from fastens_kernels.subspaces import Sampling


def _check_delta(name: str, value: Any) -> float:
    return check_float(name, value, 0, 1, exclusive=True)


class _Forest(Ensemble):
    """Bagged learners in subspaces, each replaced by a background learner at its own drifts."""

    _outgrows_cache = True  # see `parallel`
    _resamples_background: ClassVar[bool]

    max_features: float
    rate: float
    warning_delta: float
    drift_delta: float
    n_jobs: int | None

    def _build_learners(self, layout: Layout) -> Any:
        """Allocate the bank of the learners, background ones included."""
        raise NotImplementedError

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _sampling(self, layout: Layout) -> Sampling:
        n_features = layout.n_initial
        if isinstance(self.max_features, Integral):
            size = check_int("max_features", self.max_features, 1)
            share = size / max(n_features, size)
        else:
            share = check_float("max_features", self.max_features, 0, exclusive=True)
            check_float("max_features", share, maximum=1)
            size = max(int(share * n_features + 0.5), 2)  # a lone feature has no rival to beat
        return Sampling(min(size, n_features), share)

    def _build(self, layout: Layout) -> Any:
        size, rate = self._size(), check_setting("rate", self.rate)
        members = layout.nested("members", size)
        pairs = make_pairs(
            members,
            self._build_learners(members.nested("learners", 2)),
            _check_delta("warning_delta", self.warning_delta),
            _check_delta("drift_delta", self.drift_delta),
            self._resamples_background,
        )
        return make_forests(layout, pairs, size, self._is_soft(), rate)

    @property
    def n_warnings_(self) -> int:
        """The number of background learners that were started, by all members together."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["members.n_warnings"].sum())

    @property
    def n_drifts_(self) -> int:
        """The number of times that a member was replaced."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["members.n_drifts"].sum())


class AdaptiveRandomForest(_Forest):
    """A random forest of Hoeffding trees that replaces each tree when it fails, as in MOA.

    Each tree learns a row a Poisson number of times, and each of its leaves observes its own random
    features. Two ADWINs watch a tree's errors. The warning of the first starts a background tree,
    and the alarm of the second swaps that in. A tree votes with its accuracy since then.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : int or float
        The features that each leaf observes: a number, or a share, which gives at least two. A key
        that comes after the first row joins each leaf with the same chance as the others did.
    rate : float
        The mean number of times that a member learns each row. The number is drawn from a Poisson
        distribution.
    warning_delta : float
        The significance level of the ADWIN that starts a background learner. Smaller gives fewer
        and later warnings.
    drift_delta : float
        The significance level of the ADWIN that swaps that learner in.
    grace_period : int
        The rows, by weight, that a leaf learns between two attempts to split.
    delta : float
        The accepted chance of splitting on the wrong feature. Smaller waits for more rows.
    tie_threshold : float
        When the best features are too close to tell apart, a leaf splits anyway once the Hoeffding
        bound is under this.
    max_leaves : int
        The most leaves of a tree. A leaf has room for every category, so lower this on a stream
        with hundreds of them, where a forest can take gigabytes.
    voting : {"soft", "hard"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The threads that share the trees, or -1 for every core. No result depends on it. It pays on
        many rows at a time.

    Attributes
    ----------
    n_warnings_ : int
        The number of background learners that were started.
    n_drifts_ : int
        The number of times that a member was replaced. These alarms are the members' own, so they
        are not among a run's ``drifts``.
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
    Unlike in MOA, a leaf observes all the features that it draws, and not one fewer. The trees
    differ from MOA's as `HoeffdingTree` does, which often makes the forest more accurate. A key
    that comes late does not give the same forest as a column that was empty at first.

    References
    ----------
    Gomes et al., "Adaptive random forests for evolving data stream classification".

    Examples
    --------
    >>> from fastens.online import AdaptiveRandomForest
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> AdaptiveRandomForest(10, random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "adaptive-random-forest"
    _resamples_background = False

    estimator = None  # not a parameter: the forest grows its own trees

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: float = 0.6,
        rate: float = 6.0,
        warning_delta: float = 0.01,
        drift_delta: float = 0.001,
        grace_period: int = 50,
        delta: float = 0.01,
        tie_threshold: float = 0.05,
        max_leaves: int = 4096,
        voting: str = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.rate = rate
        self.warning_delta = warning_delta
        self.drift_delta = drift_delta
        self.grace_period = grace_period
        self.delta = delta
        self.tie_threshold = tie_threshold
        self.max_leaves = max_leaves
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _default(self) -> HoeffdingTree:
        return HoeffdingTree(
            grace_period=self.grace_period,
            delta=self.delta,
            tie_threshold=self.tie_threshold,
            max_leaves=self.max_leaves,
        )

    def _build_learners(self, layout: Layout) -> Any:
        growth = self._default()._growth()
        return make_random_trees(layout, growth, self._sampling(layout), per_leaf=True)


class RandomPatches(_Forest):
    """Streaming Random Patches, with MOA's defaults.

    It learns as `AdaptiveRandomForest` does, but a whole member has one set of random features, so
    any learner can be one. Each background learner draws a new set.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. By default it is
        ``HoeffdingTree(grace_period=50, delta=0.01)``.
    n_estimators : int
        The number of members.
    max_features : int or float
        The features that each member sees: a number, or a share, which gives at least two. A key
        that comes after the first row joins each member with the same chance as the others did.
    rate : float
        The mean number of times that a member learns each row. The number is drawn from a Poisson
        distribution.
    warning_delta : float
        The significance level of the ADWIN that starts a background learner. Smaller gives fewer
        and later warnings.
    drift_delta : float
        The significance level of the ADWIN that swaps that learner in.
    voting : {"soft", "hard"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The threads that share the members, or -1 for every core. No result depends on it. It pays
        on many rows at a time.

    Attributes
    ----------
    n_warnings_ : int
        The number of background learners that were started.
    n_drifts_ : int
        The number of times that a member was replaced. These alarms are the members' own, so they
        are not among a run's ``drifts``.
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
    Each subspace is drawn on its own. With up to 20 features, MOA deals the first ones without
    repeats.

    References
    ----------
    Gomes, Read and Bifet, "Streaming random patches for evolving data stream classification".

    Examples
    --------
    >>> from fastens.online import RandomPatches
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> RandomPatches(n_estimators=10, random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "random-patches"
    _resamples_background = True

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        max_features: float = 0.6,
        rate: float = 6.0,
        warning_delta: float = 1e-4,
        drift_delta: float = 1e-5,
        voting: str = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.rate = rate
        self.warning_delta = warning_delta
        self.drift_delta = drift_delta
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _default(self) -> OnlineClassifier:
        return HoeffdingTree(grace_period=50, delta=0.01)

    def _build_learners(self, layout: Layout) -> Any:
        learner, sampling = self._inner(), self._sampling(layout)
        if type(learner) is HoeffdingTree:  # its leaves then need no room for the other features
            return make_random_trees(layout, learner._growth(), sampling, per_leaf=False)
        return make_patches(layout, self._build_members(layout, 1), sampling)
