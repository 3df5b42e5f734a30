"""Decision stumps and CART trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_choice, check_int
from fastens._engine.base import BatchLearner, lead_with
from fastens._engine.inputs import Training
from fastens._engine.members import Members
from fastens_kernels.arrays import Array, Floats
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.trees.cart import make_trees, most_nodes
from fastens_kernels.trees.forest import LEAF, Forest, find_leaves, make_forest
from fastens_kernels.trees.order import sort_features
from fastens_kernels.trees.stump import make_stumps

_MAX_NODES = 2**31 - 1


class TreeMembers(Members):
    """Stumps, or trees if `limits` gives their ``max_depth`` and ``min_samples_split``."""

    forest: Forest

    def __init__(self, limits: tuple[int | None, int | str] | None = None) -> None:
        self._limits = limits

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        n_rows, n_classes, n_nodes = len(data.y), max(self.n_classes, 2), 3 * n_members
        if self._limits:
            depth, split = self._limits
            split = split if isinstance(split, int) else int(np.log(n_rows))
            self._rule = (min(depth or n_rows, n_rows), split, repeats)
            n_nodes += most_nodes(n_rows, self._rule[0])
        self.forest = make_forest(n_members, n_nodes, n_classes)
        return TrainingSet(data.X, sort_features(data.X), n_classes)

    def _training_bank(self, sample: TrainingSet) -> Any:
        n_rows, n_features = sample.X.shape
        if self._limits:
            return make_trees(self.forest, n_rows, n_features, *self._rule, self.random_ties)
        return make_stumps(self.forest, n_rows, n_features)

    def _grow(self) -> None:
        nodes, class_weights, roots = self.forest
        if 2 * len(nodes) > _MAX_NODES:
            raise MemoryError("the trees have too many nodes; limit max_depth or n_estimators")
        doubled = (np.concatenate([part, np.zeros_like(part)]) for part in (nodes, class_weights))
        self.forest = Forest(next(doubled).view(nodes.dtype), next(doubled), roots)

    def _bank(self) -> Any:
        return make_stumps(self._writable_forest(), 0, 0)  # predicting is the same for any tree

    def _writable_forest(self) -> Forest:
        """Return the forest in the form that was compiled for; unpickling can change that."""
        return Forest._make(np.require(array, None, ["C", "A", "W"]) for array in self.forest)

    def _keep(self, indices: Sequence[int]) -> None:
        nodes, class_weights, roots = self.forest
        starts, sizes = roots[list(indices)], np.diff(roots)[list(indices)]
        roots = np.r_[0, np.cumsum(sizes)]
        shift = np.repeat(starts - roots[:-1], sizes)
        kept = np.arange(roots[-1]) + shift
        nodes = nodes[kept]
        nodes["left"] -= np.where(nodes["feature"] == LEAF, 0, shift).astype(np.int32)
        self.forest, self.n_members = Forest(nodes, class_weights[kept], roots), len(sizes)

    def probabilities(self, X: Floats) -> Floats:
        """Return the class shares of the training rows in the first tree's leaves."""
        leaves = np.zeros(len(X), np.int64)
        find_leaves(self._writable_forest(), 0, X, leaves)
        weights = self.forest.class_weights[leaves, : self.n_classes]
        winners = (np.arange(len(X)), self.forest.nodes["label"][leaves])
        return lead_with(weights / weights.sum(axis=1, keepdims=True), winners)


class _Tree(BatchLearner):
    _member: TreeMembers

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the training weight in each row's leaf."""
        rows = self._read_rows(X)
        return self._member.probabilities(rows)

    @property
    def nodes_(self) -> Array:
        """The nodes, root first, as records ``feature``, ``threshold``, ``left`` and ``label``.

        A row with ``X[feature] <= threshold`` goes to node ``left``, any other to ``left + 1``.
        A leaf has ``feature`` -1, and predicts ``classes_[label]``.
        """
        check_is_fitted(self)
        return self._member.forest.nodes.copy()


class DecisionStump(_Tree):
    """The one split with the least weighted error, found by trying them all.

    Each side predicts its heaviest class. Of equal splits, that of the lowest feature and
    threshold wins. If no split beats the best constant, the stump is that constant.

    Examples
    --------
    >>> DecisionStump().fit([[1], [2], [4]], ["a", "a", "b"]).predict([[2.9], [3.1]]).tolist()
    ['a', 'b']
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

    Parameters
    ----------
    max_depth : int, optional
        No limit by default.
    min_samples_split : int or "log"
        The fewest rows that a node needs to be split. "log" is the thesis's rule: the floor of
        the natural logarithm of the number of rows. In bagging a row counts each time it is drawn.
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
