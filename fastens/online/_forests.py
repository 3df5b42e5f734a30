"""Adaptive Random Forest, Streaming Random Patches and Leveraging Bagging."""

from numbers import Integral
from typing import Any, ClassVar

from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, check_int, resolve_jobs
from fastens._engine.online import OnlineClassifier
from fastens.learners import HoeffdingTree
from fastens.online._base import Ensemble
from fastens.online._ensembles import check_setting
from fastens_kernels.drift.adwin import CHECK_EVERY
from fastens_kernels.learners.random_trees import make_random_trees
from fastens_kernels.online.forest import make_forests, make_pairs
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.leveraging import make_leveragings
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
        The mean Poisson count.
    warning_delta, drift_delta : float
        The confidences of the two ADWINs: smaller gives fewer and later alarms.
    grace_period, delta, tie_threshold, max_leaves
        As for a `HoeffdingTree`.
    voting : {"soft", "hard"}
        Add up the trees' probabilities, or their classes.
    random_state : int, Generator or None
        The seed.
    n_jobs : int, optional
        The threads that share the trees, or -1 for every core. No result depends on it. It pays on
        many rows at a time.

    References
    ----------
    Gomes et al., "Adaptive random forests for evolving data stream classification".

    Examples
    --------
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
        By default ``HoeffdingTree(grace_period=50, delta=0.01)``.
    n_estimators : int
        The number of members.
    max_features : int or float
        The features that each member sees: a number, or a share, which gives at least two. A key
        that comes after the first row joins each member with the same chance as the others did.
    rate : float
        The mean Poisson count.
    warning_delta, drift_delta : float
        The confidences of the two ADWINs: smaller gives fewer and later alarms.
    voting : {"soft", "hard"}
        Add up the members' probabilities, or their classes.
    random_state : int, Generator or None
        The seed.
    n_jobs : int, optional
        The threads that share the members, or -1 for every core. No result depends on it. It pays
        on many rows at a time.

    References
    ----------
    Gomes, Read and Bifet, "Streaming random patches for evolving data stream classification".

    Examples
    --------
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


class LeveragingBagging(Ensemble):
    """Online bagging at a high Poisson rate, which drops its worst member at a drift, as in MOA.

    An ADWIN watches each member's errors. When any finds that they have risen, the member with the
    highest error starts again.

    Parameters
    ----------
    estimator : online learner, optional
        A `HoeffdingTree` by default.
    n_estimators : int
        The number of members.
    rate : float
        The mean Poisson count.
    drift_delta : float
        The confidence of the ADWINs: smaller gives fewer and later alarms.
    voting : {"soft", "hard"}
        Add up the members' probabilities, or their classes.
    random_state : int, Generator or None
        The seed.
    n_jobs : int, optional
        The threads that share the members, or -1 for every core. No result depends on it. They
        must meet after every 32 rows learned, so they are used only for many members on wide rows.

    References
    ----------
    Bifet, Holmes and Pfahringer, "Leveraging bagging for evolving data streams".

    Examples
    --------
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> LeveragingBagging(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "leveraging-bagging"
    _review_period = CHECK_EVERY  # see `parallel`

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        rate: float = 6.0,
        drift_delta: float = 0.002,
        voting: str = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.rate = rate
        self.drift_delta = drift_delta
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _default(self) -> OnlineClassifier:
        return HoeffdingTree()

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _build(self, layout: Layout) -> Any:
        size, rate = self._size(), check_setting("rate", self.rate)
        members, delta = self._build_members(layout, size), self.drift_delta
        return make_leveragings(
            layout, members, size, self._is_soft(), rate, _check_delta("drift_delta", delta)
        )

    @property
    def n_drifts_(self) -> int:
        """The number of times that a member was replaced."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["n_drifts"].item())
