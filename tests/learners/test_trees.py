"""Stumps and trees against their twins and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from fastens.learners import DecisionStump, DecisionTree
from tests.learners.helpers import sample, uneven
from tests.reference import trees


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("decimals", [None, 0])
@pytest.mark.parametrize("seed", range(4))
def test_twins(seed, decimals, n_classes):
    X, y = sample(seed, n_classes=n_classes, decimals=decimals)
    weights = uneven(seed) if seed % 2 else np.ones(60)
    by_log = int(np.log(np.count_nonzero(weights)))
    for model, expected in [
        (DecisionStump(), trees.stump(X, y, weights)),
        (DecisionTree(), trees.cart(X, y, weights)),
        (DecisionTree(max_depth=2), trees.cart(X, y, weights, max_depth=2)),
        (DecisionTree(min_samples_split=9), trees.cart(X, y, weights, min_split=9)),
        (DecisionTree(min_samples_split="log"), trees.cart(X, y, weights, min_split=by_log)),
    ]:
        assert trees.from_nodes(model.fit(X, y, weights).nodes_) == expected
        assert_array_equal(model.predict(X + 0.1), trees.predict(expected, X + 0.1))
        assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))


@pytest.mark.parametrize("seed", range(4))
def test_scikit_learn_grows_the_same_tree_where_no_splits_tie(seed):
    X, y = sample(seed, 600, n_classes=3, decimals=3)
    options, weights = {"max_depth": 4, "min_samples_split": 40}, uneven(seed, 600) + 1
    ours = DecisionTree(**options).fit(X, y, weights)
    theirs = DecisionTreeClassifier(**options, random_state=0).fit(X, y, weights)
    assert len(ours.nodes_) == theirs.tree_.node_count
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("learner", [DecisionStump, DecisionTree])
@pytest.mark.parametrize(
    "values", [1.7e9 + np.arange(4), 1 + np.arange(4) * 2.0**-52, np.arange(4) * 5e-324]
)
def test_thresholds_are_float64(learner, values):
    X, y = values[:, None], [0, 0, 1, 1]
    assert learner().fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("learner", [DecisionStump, DecisionTree])
def test_constant_features_give_a_leaf(learner):
    assert trees.from_nodes(learner().fit(np.ones((3, 2)), [0, 1, 1]).nodes_) == 1
    assert trees.from_nodes(learner().fit(np.full((3, 2), np.nan), [0, 1, 1]).nodes_) == 1


def test_a_tree_splits_without_gain_to_solve_xor():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTree().fit(X, y).predict(X).tolist() == y


def test_a_tree_as_deep_as_its_rows():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = DecisionTree().fit(X, y)
    assert len(model.nodes_) == 5999
    assert model.score(X, y) == 1
