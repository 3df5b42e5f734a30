"""Random forests and extremely randomized trees."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import (
    check_bool,
    check_choice,
    check_count,
    check_float,
    check_int,
    resolve_jobs,
)
from fastens._core.threads import map_chunks, split
from fastens._engine.categories import count_levels
from fastens._engine.inputs import Training, read_weights
from fastens._engine.members import make_bags, share_of
from fastens.ensembles._base import SoftEnsemble
from fastens.ensembles._out_of_bag import OutOfBag, poll
from fastens.learners import DecisionTree
from fastens.measures import Votes
from fastens_kernels.arrays import Floats
from fastens_kernels.batch.bagging import Bags
from fastens_kernels.trees.forest import Forest
from fastens_kernels.trees.pools import join_forests
from fastens_kernels.trees.random_forest import Rule, as_forest, grow_trees, make_grower
from fastens_kernels.trees.ranks import Ranked, rank_features

_ROWS_A_CALL = 1 << 16  # over all the trees of a call, which then takes about 20 ms


class RandomForest(SoftEnsemble):
    """Trees whose nodes each try a few random features, with their probabilities averaged.

    Each tree is grown on its own random sample of the rows. The trees therefore make different
    mistakes, which the average cancels.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads: one by default, and every core for -1. No result depends on it.
    max_features : {"sqrt", "log2"}, int, float or None
        The number of features that a node draws: the square root or the logarithm of their number,
        a count, a share, or None for all. It draws more only if none of those can split it.
    max_depth : int, optional
        The most splits from the root to a leaf. There is no limit by default.
    min_samples_leaf : int
        The fewest rows in a leaf. A row counts each time it is drawn, or else by its weight.
    extra_trees : bool
        Whether each feature offers one random split, in place of its best.
    bootstrap : bool, optional
        Whether each tree gets a sample drawn by the rows' weights, or all rows with their weights.
        By default it gets a sample, unless `extra_trees` is set.
    max_samples : int or float
        The rows drawn for each tree: a number, or a share of all rows.
    class_weight : "balanced" or dict, optional
        Multiplies the weights of each class's rows; ``"balanced"`` gives all classes one total. By
        default the classes are not weighted.
    oob_score : bool
        Whether `fit` tests each training row on the trees that did not draw it. It warns if some
        rows are so heavy, by their own weight or their class's, that every tree draws them.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the fall in Gini impurity, averaged over the trees.
    estimator_importances_ : ndarray of shape (n_members, n_features)
        The same for each tree.
    oob_score_ : float
        With `oob_score`, the accuracy on the training rows, each judged by the trees that did not
        draw it, which is called out of bag.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        With `oob_score`, each training row's probabilities from those trees.
    oob_votes_ : Votes
        With `oob_score`, those trees' votes, so that diversity can be measured without a test set.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list of DecisionTree
        A copy of each tree.

    Notes
    -----
    The defaults are scikit-learn's. Unlike its trees, these split on categories as such. A node
    cuts the range of ranks that it meets into at most 256 bins, so deep nodes see every value.

    `oob_votes_` has equally many votes for every row, about 29 from 100 trees. A heavy row is
    seldom out of bag, which lowers that number; a smaller `max_samples` helps. Extra trees fit
    every row that they are given, so weights do little there unless `max_depth` is set.

    References
    ----------
    Breiman, "Random forests", 2001.

    Geurts, Ernst and Wehenkel, "Extremely randomized trees", 2006.

    Examples
    --------
    >>> from fastens.ensembles import RandomForest
    >>> X, y = [["cat", 4], ["dog", 30], ["cat", None], ["dog", 25]] * 9, ["meow", "woof"] * 18
    >>> forest = RandomForest(random_state=0, oob_score=True).fit(X, y)
    >>> forest.predict([["dog", 28]]).tolist(), forest.oob_score_
    (['woof'], 1.0)
    """

    _default = DecisionTree
    _out_of_bag: OutOfBag | None = None
    estimator = None
    estimator_importances_: Floats

    def __init__(
        self,
        n_estimators: int = 100,
        random_state: Any = None,
        n_jobs: int | None = None,
        *,
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        extra_trees: bool = False,
        bootstrap: bool | None = None,
        max_samples: float = 1.0,
        class_weight: Any = None,
        oob_score: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.extra_trees = extra_trees
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.class_weight = class_weight
        self.oob_score = oob_score

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        rule, n_jobs = self._rule(*data.X.shape), self._n_threads()
        n_draws = self._count_draws(len(data.y), rule.random_cuts)
        weights = self._weigh(data)
        bags = make_bags(data._replace(weights=weights), n_members, n_draws, None)

        def chunks() -> Iterator[Bags]:
            spans = split(n_members, max(1, _ROWS_A_CALL // max(len(data.y), n_draws)))
            return (share_of(bags, *span) for span in spans)

        grow = partial(_grow, rank_features(data.X, count_levels(data.schema) > 0), rule, data)
        forests, gains = zip(*map_chunks(grow, chunks(), n_jobs), strict=True)
        members.adopt(join_forests(forests), len(data.classes))
        out_of_bag = poll(members.forest, data, weights, chunks()) if self.oob_score else None
        return {
            "estimator_weights_": np.ones(n_members),
            "estimator_importances_": normalize(np.concatenate(gains), "l1"),
            "_out_of_bag": out_of_bag,
        }

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _rule(self, n_rows: int, width: int) -> Rule:
        if isinstance(self.max_features, str):
            name = check_choice("max_features", self.max_features, ("sqrt", "log2"))
            n_tried = max(1, int(getattr(math, name)(width)))
        else:
            wanted = width if self.max_features is None else self.max_features
            n_tried = check_count("max_features", wanted, width, width)
        depth = n_rows if self.max_depth is None else check_int("max_depth", self.max_depth, 1)
        fewest = check_int("min_samples_leaf", self.min_samples_leaf, 1)
        random_cuts = check_bool("extra_trees", self.extra_trees)
        return Rule(n_tried, depth, float(fewest) if fewest > 1 else 0.0, random_cuts)

    def _count_draws(self, n_rows: int, extra_trees: bool) -> int:
        n_draws = check_count("max_samples", self.max_samples, n_rows, 2**31 - 1)
        needs_bags = check_bool("oob_score", self.oob_score) or n_draws != n_rows
        if not extra_trees if self.bootstrap is None else check_bool("bootstrap", self.bootstrap):
            return n_draws
        if needs_bags:
            raise ValueError("oob_score and max_samples need bootstrap=True")
        return 0

    def _weigh(self, data: Training) -> Floats:
        if self.class_weight is None:
            return data.weights
        if isinstance(self.class_weight, Mapping):
            factors = _class_factors(self.class_weight, data.classes.tolist())[data.y]
        else:
            check_choice("class_weight, if not a dict,", self.class_weight, ("balanced",))
            totals = np.bincount(data.y, data.weights)[data.y]
            factors = totals.min() / totals
        if not factors.any():
            raise ValueError("class_weight must not be zero for every row")
        return read_weights(data.weights * (factors / factors.max()), len(data.y))

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in Gini impurity, averaged over the trees."""
        check_is_fitted(self)
        sums: Floats = self.estimator_importances_.sum(axis=0)
        return sums / (sums.sum() or 1)

    def _polled(self) -> OutOfBag:
        check_is_fitted(self)
        if self._out_of_bag is None:
            raise AttributeError("out-of-bag results need a fit with oob_score=True")
        return self._out_of_bag

    @property
    def oob_score_(self) -> float:
        """The accuracy on the training rows, each judged by the trees that did not draw it."""
        return self._polled().accuracy()

    @property
    def oob_decision_function_(self) -> Floats:
        """Each training row's probabilities from those trees, or NaN if there are none."""
        return self._polled().probabilities.copy()

    @property
    def oob_votes_(self) -> Votes:
        """The training rows' votes from trees that did not draw them, as many for each row.

        A column is no one tree: it holds each row's first such vote, or its second, and so on.
        Trees are drawn independently, so the measures are those of a smaller forest on new rows.
        """
        return self._polled().as_votes(self.classes_)


def _class_factors(given: Mapping[Any, Any], classes: list[Any]) -> Floats:
    """Return each class's factor. A dict that names them all may name more, for a small sample."""
    strangers = given.keys() - classes
    if strangers and classes - given.keys():
        raise ValueError(f"class_weight names {min(strangers, key=str)!r}, which is not in y")
    return np.array([check_float("class_weight", given.get(label, 1), 0) for label in classes])


def _grow(ranked: Ranked, rule: Rule, data: Training, bags: Bags) -> tuple[Forest, Floats]:
    """Return the trees of some bags, and the fall in impurity that each owes to each feature."""
    n_trees, n_entries = len(bags.features), len(bags.features) * len(data.y)
    while True:  # splits on categories may need more entries than the rows can tell
        grower = make_grower(ranked, len(data.classes), n_trees, n_entries)
        n_entries = grow_trees(grower, ranked, rule, data.y, bags, data.seed)
        if n_entries <= len(grower.entries):
            return as_forest(grower, n_entries), grower.gains
