"""The Hoeffding tree: growth in batch and online, its bounds, and missing values."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from fastens.ensembles import AdaBoost, Bagging
from fastens.learners import HoeffdingTree
from tests.learners.helpers import sample
from tests.reference import hoeffding

EAGER = HoeffdingTree(grace_period=15, delta=0.1, tie_threshold=0.3)


def grown_twin(tree, X, y, weights):
    twin = hoeffding.HoeffdingTree(X.shape[1], **tree.get_params()).reset(0)
    for x, label, weight in zip(X, y, weights, strict=True):
        twin.learn(x, label, weight, y.max() + 1)
    return twin


def assert_same(tree, twin, X):
    assert tree.n_leaves_ == twin.n_leaves
    expected = [twin.proba(x, len(tree.classes_)) for x in X]
    assert_allclose(tree.predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_twin_through_fit_and_then_partial_fit(n_classes, missing):
    X, y = sample(1, 900, n_classes=n_classes)
    X[np.random.default_rng(0).random(X.shape) < missing] = np.nan
    tree = clone(EAGER).fit(X[:500], y[:500])
    fitted = tree.n_leaves_
    assert_same(tree, grown_twin(tree, X[:500], y[:500], np.ones(500)), X[::9])
    tree.partial_fit(X[500:], y[500:])
    assert_same(tree, grown_twin(tree, X, y, np.ones(900)), X[::9])
    assert 4 < fitted < tree.n_leaves_


def test_ensembles_weight_its_rows():
    X, y = sample(2, 300)
    weights = np.random.default_rng(0).integers(1, 6, 300)
    (tree,) = AdaBoost(EAGER, 1).fit(X, y, weights).estimators_
    assert_same(tree, grown_twin(tree, X, y, weights), X[::5])
    assert tree.n_leaves_ > 300 / 15


def test_a_large_bootstrap_has_room_to_grow():
    X, y = sample(2, 300)
    model = Bagging(EAGER, 3, max_samples=3000, random_state=0).fit(X, y)
    assert min(tree.n_leaves_ for tree in model.estimators_) > 2 + 300 / 15


def test_a_fitted_tree_keeps_only_the_room_that_it_needs():
    X, y = sample(0, 20_000)
    tree = HoeffdingTree(grace_period=5).fit(X, y)
    assert len(pickle.dumps(tree)) < 5000 + 1000 * tree.n_leaves_ < 100_000


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_tree_deeper_than_the_recursion_limit(method):
    # Every row goes to the rightmost leaf, which every second row splits.
    depth = sys.getrecursionlimit() + 500
    X, y = np.arange(2.0 * depth)[:, None], np.arange(2 * depth) % 2
    tree = getattr(HoeffdingTree(grace_period=2, tie_threshold=10), method)(X, y)
    assert tree.n_leaves_ > sys.getrecursionlimit()
    again = pickle.loads(pickle.dumps(tree))
    assert again.predict(X).tolist() == tree.predict(X).tolist()
    assert again.predict(X[::2]).mean() < 0.1


@pytest.mark.parametrize("max_leaves", [1, 2, 4, 37])
def test_max_leaves_bounds_memory_and_the_leaves_go_on_learning(max_leaves):
    X, y = sample(0, 5000)
    tree = clone(EAGER).set_params(max_leaves=max_leaves)
    assert clone(tree).fit(X, y).n_leaves_ == max_leaves
    size = len(pickle.dumps(tree.partial_fit(X, y)))
    assert size < 5000 + max_leaves * 2 * (48 * 2 * 5)
    for _ in range(20):
        tree.partial_fit(X + 100, np.ones_like(y))
    assert (tree.n_leaves_, len(pickle.dumps(tree))) == (max_leaves, size)
    assert set(tree.predict(X + 100)) == {1}


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_missing_value_goes_down_the_heavier_branch(sign):
    y = np.arange(200) % 4 == 0
    tree = HoeffdingTree().fit(sign * y[:, None], y)
    assert tree.n_leaves_ == 2
    assert tree.predict_proba([[np.nan], [sign]]).tolist() == [[1, 0], [0, 1]]


def test_nothing_to_split_on():
    X, y = np.c_[np.ones(9000), np.full(9000, np.nan)], np.arange(9000) % 3 == 0
    tree = HoeffdingTree().fit(X, y)
    assert tree.n_leaves_ == 1
    assert_allclose(tree.predict_proba([[1, 2]]), [[2 / 3, 1 / 3]])


def test_categories_with_the_same_class_shares_are_not_split_by_rounding():
    X, y = pd.DataFrame({"c": list("uuuvvvvvv") * 10}), [0, 1, 1, 0, 0, 1, 1, 1, 1] * 10
    for weight in np.linspace(1.112, 1.123, 30):  # so that the only attempt is at the last row
        tree = HoeffdingTree(grace_period=100, tie_threshold=9)
        assert tree.partial_fit(X, y, sample_weight=np.full(90, weight)).n_leaves_ == 1
