"""The tree that does not depend on the order of its rows."""

from typing import Any

from fastens._core.checks import check_int
from fastens._engine.incremental import IncrementalLearner
from fastens.learners._memory import check_window_fits
from fastens_kernels.learners.incremental_tree import make_incremental_trees
from fastens_kernels.online.layout import Layout


class IncrementalTree(IncrementalLearner):
    """A decision tree that learns row by row, and is the same whatever the order of the rows.

    Like Utgoff's ITI, it keeps its rows, and is always the tree that they would give in one batch.
    Unlike ITI, it ranks tests by Gini impurity, and works a branch out again only when a prediction
    needs it. Learning is therefore quick, and the first prediction afterwards takes time in
    proportion to rows times features.

    A test is a threshold, or one category against the rest; categories that tie each get a branch.
    Between columns that tie, the first wins. Missing values go with the high numbers or with the
    rest. A leaf's class shares lean a little toward those of the nodes above it. If classes tie
    even so, the one that was met first wins.

    Parameters
    ----------
    max_rows : int
        The most rows that are kept, up to 100,000. After that the oldest is forgotten, in `fit`
        too. A row takes at most 16 x n_features + 24 x n_classes + 113 bytes.
    max_depth : int
        The most tests on the way to a leaf.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.

    Notes
    -----
    It can split on two rows, where a `HoeffdingTree` needs hundreds, but it is far slower. Lower
    `max_rows` if you predict before every row.

    Order can still decide which rows are kept, and three kinds of tie: between classes, between
    columns when dicts bring their keys in different orders, and between tests when weights differ
    by many powers of ten.

    References
    ----------
    Utgoff, Berkman and Clouse, "Decision tree induction based on efficient tree restructuring".

    Examples
    --------
    >>> from fastens.learners import IncrementalTree
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "odd", "odd", "same"]
    >>> IncrementalTree().partial_fit(X, y).predict_one([1, 0])
    'odd'
    """

    _name = "incremental-tree"

    def __init__(self, *, max_rows: int = 5000, max_depth: int = 64) -> None:
        self.max_rows = max_rows
        self.max_depth = max_depth

    def _build(self, layout: Layout) -> Any:
        max_rows = check_int("max_rows", self.max_rows, 1, 100_000)
        check_window_fits(layout, "max_rows", max_rows, 16, 24 * layout.n_classes + 200)  # 3 nodes
        return make_incremental_trees(layout, max_rows, check_int("max_depth", self.max_depth, 1))
