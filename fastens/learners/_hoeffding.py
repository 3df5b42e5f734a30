"""The Hoeffding tree, and its adaptive kind."""

from typing import Any

from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, check_int
from fastens._core.schema import Schema
from fastens._engine.incremental import IncrementalLearner
from fastens._engine.inputs import Training
from fastens._engine.members import Members
from fastens._engine.streamed import StreamedMembers
from fastens_kernels.arrays import Array
from fastens_kernels.learners.adaptive_tree import NODES_A_ROW, make_adaptive_trees
from fastens_kernels.learners.hoeffding import make_hoeffding_trees
from fastens_kernels.learners.leaves import Growth
from fastens_kernels.online.layout import Layout, State
from fastens_kernels.online.stream import UNSCALED


class _HoeffdingLearner(IncrementalLearner):
    grace_period: int
    delta: float
    tie_threshold: float
    max_leaves: int

    def _new_schema(self) -> Schema:
        return Schema(max_categories=1_000)  # every leaf counts every category

    def _growth(self) -> Growth:
        return Growth(
            float(check_int("grace_period", self.grace_period, 1)),
            check_float("delta", self.delta, 0, 1, exclusive=True),
            check_float("tie_threshold", self.tie_threshold, 0),
            check_int("max_leaves", self.max_leaves, 1, 2**30),
        )


class HoeffdingTree(_HoeffdingLearner):
    """A decision tree that grows from a stream, with MOA's defaults.

    For each class, a leaf models a number as a Gaussian and counts categories. It splits, at a
    threshold or into two sets of categories, when one feature's information gain beats all others'
    by the Hoeffding bound. It predicts by naive Bayes, unless its majority class has done better. A
    missing value goes down the heavier branch.

    `fit` is one pass in order. A row's weight is one update, so the tree may split at other moments
    than repeats of the row would make it.

    Parameters
    ----------
    grace_period : int
        The rows, by weight, that a leaf learns between two attempts to split.
    delta : float
        The accepted chance of splitting on the wrong feature. Smaller waits for more rows.
    tie_threshold : float
        When the best features are too close to tell apart, a leaf splits anyway once the Hoeffding
        bound is under this.
    max_leaves : int
        The most leaves. The tree then stops growing, and its leaves go on learning. A leaf takes
        about 48 x n_classes x n_features bytes, and 8 x n_classes more for each category.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.
    n_leaves_ : int
        The number of leaves.

    Notes
    -----
    The tree depends on the order of the rows, so shuffle sorted data. It needs hundreds of rows for
    each split.

    MOA gives each category its own branch, and deactivates leaves at a limit in bytes. Its naive
    Bayes rules out any other value for a class that has had only one. Here such a class gets a wide
    variance, as in `GaussianNB`, so young leaves predict far better among many classes.

    A split is charged for each category beyond two, so that the tree does not split on a column of
    identifiers.

    References
    ----------
    Domingos and Hulten, "Mining high-speed data streams".

    Examples
    --------
    >>> from fastens.learners import HoeffdingTree
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> tree = HoeffdingTree().fit(X, y)
    >>> tree.n_leaves_, tree.predict_one({"carrier": "UA"})
    (2, 'late')
    """

    _name = "hoeffding-tree"

    def __init__(
        self,
        *,
        grace_period: int = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        max_leaves: int = 4096,
    ) -> None:
        self.grace_period = grace_period
        self.delta = delta
        self.tie_threshold = tie_threshold
        self.max_leaves = max_leaves

    def _build(self, layout: Layout) -> Any:
        return make_hoeffding_trees(layout, self._growth())

    def _new_members(self) -> Members:
        return _BatchTrees(clone(self))

    def _seed_source(self) -> Any:
        return 0

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["n_leaves"].item())


class HoeffdingAdaptiveTree(_HoeffdingLearner):
    """A Hoeffding tree that replaces the subtrees which drift has spoiled, with MOA's defaults.

    An ADWIN at each node watches the errors below it. When they rise, the node starts an alternate
    subtree, which takes its place once it is clearly better. The leaves that a row reaches,
    alternates' too, vote with the inverse of their squared errors.

    `fit` is one pass in order. A row's weight is multiplied by a Poisson count of at least 1.

    Parameters
    ----------
    grace_period : int
        The rows, by weight, that a leaf learns between two attempts to split.
    delta : float
        The accepted chance of splitting on the wrong feature. Smaller waits for more rows.
    tie_threshold : float
        When the best features are too close to tell apart, a leaf splits anyway once the Hoeffding
        bound is under this.
    max_leaves : int
        The most leaves, those of alternates included. The tree then stops splitting, until it drops
        a subtree. A node takes about 5,000 + 48 x n_classes x n_features bytes.
    drift_delta : float
        The significance level of the `ADWIN` detectors. Smaller gives fewer and later alternates.
    random_state : int, Generator or None
        The seed, or None for a fresh one. In an ensemble, the ensemble's seed is used.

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
    n_leaves_ : int
        The number of leaves, those of alternates included.
    n_drifts_ : int
        The number of times that an alternate has replaced a subtree.

    Notes
    -----
    Unlike in MOA, an alternate that does worse is dropped even if it has split, and all leaves
    share a row's Poisson count, so that a subtree and its alternate learn the same. The differences
    of `HoeffdingTree` hold too.

    References
    ----------
    Bifet and Gavalda, "Adaptive learning from evolving data streams".

    Examples
    --------
    >>> from fastens.learners import HoeffdingAdaptiveTree
    >>> X = [{"carrier": "UA"}, {"carrier": "AA"}] * 2000
    >>> y = ["late", "on time"] * 1600 + ["on time", "late"] * 400
    >>> tree = HoeffdingAdaptiveTree(random_state=0).fit(X, y)
    >>> tree.n_drifts_, tree.predict_one({"carrier": "UA"})
    (1, 'on time')
    """

    _name = "hoeffding-adaptive-tree"

    def __init__(
        self,
        *,
        grace_period: int = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        max_leaves: int = 4096,
        drift_delta: float = 0.002,
        random_state: Any = None,
    ) -> None:
        self.grace_period = grace_period
        self.delta = delta
        self.tie_threshold = tie_threshold
        self.max_leaves = max_leaves
        self.drift_delta = drift_delta
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        delta = check_float("drift_delta", self.drift_delta, 0, 1, exclusive=True)
        return make_adaptive_trees(layout, self._growth(), delta)

    def _new_members(self) -> Members:
        return _BatchAdaptiveTrees(clone(self))

    @property
    def n_leaves_(self) -> int:
        """The number of leaves, those of alternates included."""
        check_is_fitted(self)
        arrays = self._machine.layout.arrays
        return int(arrays["n_nodes"].item() - arrays["n_splits"].item())

    @property
    def n_drifts_(self) -> int:
        """The number of times that an alternate has replaced a subtree."""
        check_is_fitted(self)
        return int(self._machine.layout.arrays["n_swaps"].item())


class _BatchTrees(StreamedMembers):
    """A batch fit cannot pause within a tree, so its table has room for all it could grow."""

    def __init__(self, learner: HoeffdingTree) -> None:
        super().__init__(learner, n_epochs=0, scaling=UNSCALED)
        self.growth, self.n_draws = learner._growth(), 0

    def bag(
        self,
        data: Training,
        n_members: int,
        n_draws: int = 0,
        n_features: int | None = None,
        n_jobs: int = 1,
    ) -> Array:
        self.n_draws = n_draws
        return super().bag(data, n_members, n_draws, n_features, n_jobs)

    def _capacities(self, data: Training) -> dict[str, int]:
        attempts = (self.n_draws or data.weights.sum()) / self.growth.grace_period
        return super()._capacities(data) | self._room(1 + min(int(attempts), len(data.y)))

    def _trimmed(self, state: State) -> State:
        room = self._room(int(state.arrays["n_leaves"].max()))
        return state._replace(capacities=state.capacities | room)

    def _room(self, n_leaves: int) -> dict[str, int]:
        # With a leaf to spare, the table is never full, and `partial_fit` can go on.
        return {"leaves": min(n_leaves + 1, self.growth.max_leaves)}


class _BatchAdaptiveTrees(StreamedMembers):
    """Likewise. A split brings two nodes and perhaps an alternate, and takes more than one row."""

    def __init__(self, learner: HoeffdingAdaptiveTree) -> None:
        super().__init__(learner, n_epochs=0, scaling=UNSCALED)
        self.growth = learner._growth()

    def _capacities(self, data: Training) -> dict[str, int]:
        n_nodes = 3 * min(self.growth.max_leaves, len(data.y))
        return super()._capacities(data) | {"nodes": n_nodes + 2 * NODES_A_ROW}

    def _trimmed(self, state: State) -> State:
        room = {"nodes": int(state.arrays["n_nodes"].max()) + NODES_A_ROW}
        return state._replace(capacities=state.capacities | room)
