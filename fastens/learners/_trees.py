"""Decision stumps and CART trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_choice, check_int
from fastens._engine.base import BatchLearner, lead_with
from fastens._engine.inputs import Training
from fastens._engine.members import Members
from fastens_kernels.arrays import Array, Floats
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.trees.averaging import add_probabilities
from fastens_kernels.trees.cart import make_trees, most_nodes
from fastens_kernels.trees.categories import make_categories
from fastens_kernels.trees.features import make_feature_order
from fastens_kernels.trees.forest import Forest, make_forest, weigh_classes
from fastens_kernels.trees.order import has_missing, sort_features
from fastens_kernels.trees.pools import enlarge, join_forests, public_nodes, take_trees
from fastens_kernels.trees.stump import make_stumps


class TreeMembers(Members):
    """Stumps, or trees if `limits` gives their ``max_depth`` and ``min_samples_split``."""

    forest: Forest

    def __init__(self, limits: tuple[int | None, int | str] | None = None) -> None:
        self._limits = limits

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        n_rows, self._most_nodes = len(data.y), 3
        if self._limits:
            depth, split = self._limits
            split = split if isinstance(split, int) else int(np.log(n_rows))
            self._rule = (min(depth or n_rows, n_rows), split, repeats)
            self._most_nodes = most_nodes(n_rows, self._rule[0])
        self.forest = make_forest(n_members, 3 * n_members + self._most_nodes, 2)
        order = sort_features(data.X)
        self._owners = data.schema.owners
        self._is_plain = not (self._owners.size or has_missing(data.X, order))
        return TrainingSet(data.X, order, max(self.n_classes, 2))

    def _training_bank(self, sample: TrainingSet) -> Any:
        (n_rows, d), K = sample.X.shape, sample.n_classes
        table = None if self._is_plain else make_categories(self._owners, n_rows, d, K)
        if self._limits:
            order = make_feature_order(d, self.random_ties)
            return make_trees(self.forest, n_rows, d, *self._rule, order, K, table)
        return make_stumps(self.forest, n_rows, d, K, table, self.random_ties)

    def _grow(self) -> None:
        self.forest = enlarge(self.forest, self._most_nodes)

    def _bank(self) -> Any:
        return make_stumps(self._writable_forest(), 0, 0)  # predicting is the same for any tree

    def _writable_forest(self) -> Forest:
        """Return the forest in the form that was compiled for; unpickling can change that."""
        return Forest._make(np.require(array, None, ["C", "A", "W"]) for array in self.forest)

    def _keep(self, indices: Sequence[int]) -> None:
        self.forest, self.n_members = take_trees(self.forest, indices), len(indices)

    def _join(self, parts: Sequence[Self]) -> None:
        self.forest = join_forests([part.forest for part in parts])
        self.n_members = len(self.forest.roots) - 1

    def adopt(self, forest: Forest, n_classes: int) -> None:
        """Hold trees that were grown elsewhere."""
        self.forest, self.n_members, self.n_classes = forest, len(forest.roots) - 1, n_classes

    def add_probabilities(self, X: Floats, weights: Floats, sums: Floats) -> None:
        """Add each tree's probabilities, times its weight, to `sums`."""
        add_probabilities(self._writable_forest(), weights, X, sums)

    def probabilities(self, X: Floats) -> Floats:
        """Return the class shares of the training rows in the first tree's leaves."""
        classes, weights = np.zeros(len(X), np.int32), np.zeros((len(X), max(self.n_classes, 2)))
        weigh_classes(self._writable_forest(), 0, X, classes, weights)
        weights = weights[:, : self.n_classes]
        return lead_with(weights / weights.sum(axis=1, keepdims=True), (np.arange(len(X)), classes))


class _Tree(BatchLearner):
    _member: TreeMembers

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the training weight in each row's leaf.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        rows = self._read_rows(X)
        return self._member.probabilities(rows)

    @property
    def nodes_(self) -> Array:
        """The nodes, root first, as records ``feature``, ``threshold``, ``left`` and ``label``.

        A row with ``X[feature] <= threshold`` goes to node ``left``, any other to ``left + 1``.
        A leaf has ``feature`` -1, and predicts ``classes_[label]``. The threshold is infinite where
        a split only sets the missing values apart, and NaN where it is on `left_categories_`.
        """
        check_is_fitted(self)
        return public_nodes(self._member.forest)

    @property
    def missing_left_(self) -> Array:
        """For each of `nodes_`, whether a missing value goes left."""
        check_is_fitted(self)
        return self._member.forest.nodes["missing_left"].copy()

    @property
    def left_categories_(self) -> dict[int, list[Any]]:
        """For each split on categories, by its index in `nodes_`, the categories that go left."""
        check_is_fitted(self)
        nodes, _, starts, codes, _ = self._member.forest
        books = self._schema.books.values()
        values = {level: value for book in books for value, level in book.items()}
        return {
            node: [values[level] for level in codes[starts[node] : starts[node + 1]].tolist()]
            for node in np.flatnonzero(np.isnan(nodes["threshold"])).tolist()
        }


class DecisionStump(_Tree):
    """The one split with the least weighted error, found by trying them all.

    Each side predicts its heaviest class. Of equal splits, that of the lowest feature and
    threshold wins, unless `Bagging` is given ``random_ties=True``. If no split beats the best
    constant, the stump is that constant.

    A split on a categorical column sends the best of all subsets of its categories left. Missing
    values are tried on each side, and against all others. What training did not meet goes to the
    heavier side.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    nodes_ : structured ndarray
        Each node's ``feature``, ``threshold``, ``left`` child and ``label``, root first.
    left_categories_ : dict
        For each split on categories, by its index in `nodes_`, the categories that go left.
    missing_left_ : ndarray of bool
        For each node, whether a missing value goes left.

    References
    ----------
    Iba and Langley, "Induction of one-level decision trees", 1992.

    Examples
    --------
    >>> from fastens.learners import DecisionStump
    >>> DecisionStump().fit([[1], [2], [4]], ["a", "a", "b"]).predict([[2.9], [3.1]]).tolist()
    ['a', 'b']
    >>> stump = DecisionStump().fit([["red"], ["green"], ["blue"]], ["stop", "go", "stop"])
    >>> stump.left_categories_
    {0: ['green']}
    """

    def _new_members(self) -> Members:
        return TreeMembers()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # two leaves cannot tell three classes apart
        return tags


class DecisionTree(_Tree):
    """A CART tree, split by Gini's index and not pruned.

    Of equal splits, that of the lowest feature and threshold wins. In `Bagging`, each tree has
    its own random order of the features.

    A split on a categorical column sends a subset of its categories left: the best one for two
    classes, and for more the best of several orders of the categories. Missing values are tried on
    each side, and against all others. What a node did not meet goes to its heavier side.

    Parameters
    ----------
    max_depth : int, optional
        The most splits from the root to a leaf. There is no limit by default.
    min_samples_split : int or "log"
        The fewest rows that a node needs to be split. "log" is the thesis's rule: the floor of
        the natural logarithm of the number of rows. In bagging a row counts each time it is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    nodes_ : structured ndarray
        Each node's ``feature``, ``threshold``, ``left`` child and ``label``, root first.
    left_categories_ : dict
        For each split on categories, by its index in `nodes_`, the categories that go left.
    missing_left_ : ndarray of bool
        For each node, whether a missing value goes left.

    Notes
    -----
    With more than two classes, a node orders a column's categories by their share of each of the
    eight heaviest classes, and tries every cut of each order. It then refines the best up to four
    times. The result is usually the best subset, but need not be.

    Gini's index tends to split off one class at a time, which wastes a small `max_depth`. So if a
    column of categories nearly decides the class, and has more classes than the remaining depth
    could split off one by one, each side gets half of them.

    A tree can overfit a column of very many categories, such as an ID, so drop that first.

    References
    ----------
    Breiman, Friedman, Olshen and Stone, "Classification and regression trees", 1984.

    Examples
    --------
    >>> from fastens.learners import DecisionTree
    >>> X = [["bus", 5], ["bus", 40], ["train", 40], ["train", None]]
    >>> tree = DecisionTree().fit(X, ["early", "late", "early", "early"])
    >>> tree.predict([["bus", 35], ["train", None]]).tolist()
    ['late', 'early']
    """

    def __init__(self, *, max_depth: int | None = None, min_samples_split: int | str = 2) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split

    def _new_members(self) -> Members:
        depth = None if self.max_depth is None else check_int("max_depth", self.max_depth, 1)
        if isinstance(self.min_samples_split, str):
            rule = check_choice("min_samples_split", self.min_samples_split, ["log"])
            return TreeMembers((depth, rule))
        return TreeMembers((depth, check_int("min_samples_split", self.min_samples_split, 2)))
