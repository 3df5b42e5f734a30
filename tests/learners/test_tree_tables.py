"""Stumps and trees on categories and missing values, against brute force and scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from fastens.learners import DecisionStump, DecisionTree
from tests.learners.frames import lookup, table
from tests.learners.helpers import sample, uneven
from tests.reference import trees

TREES = [DecisionStump, DecisionTree]
NUMBERS, TEXT = ["size", "age"], ["town", "job"]


def weights_for(seed, n_rows):
    return uneven(seed, n_rows) if seed % 2 else np.ones(n_rows)


def cost_of_split(model, index, frame, rows, cost):
    left = trees.goes_left(model, index, frame)
    return cost(rows & left) + cost(rows & ~left)


@pytest.mark.parametrize("columns", [NUMBERS, TEXT, NUMBERS + TEXT], ids="-".join)
@pytest.mark.parametrize("n_classes", [2, 3, 6])
@pytest.mark.parametrize("seed", range(8))
def test_a_stump_has_the_least_error_of_all_splits(seed, n_classes, columns):
    frame, y = table(seed, n_classes=n_classes)
    frame, weights = frame[columns], weights_for(seed, len(y))
    rows, error = weights > 0, partial(trees.error_of, y, weights)
    model = DecisionStump().fit(frame, y, weights)
    assert weights @ (model.predict(frame) != y) == pytest.approx(
        trees.least_cost(frame, rows, error)
    )


@pytest.mark.parametrize(("n_classes", "columns"), [(2, TEXT), (2, NUMBERS + TEXT), (4, NUMBERS)])
@pytest.mark.parametrize("seed", range(6))
def test_every_split_of_a_tree_has_the_least_impurity(seed, n_classes, columns):
    frame, y = table(seed, n_classes=n_classes)
    frame, weights = frame[columns], weights_for(seed, len(y))
    model, gini = DecisionTree().fit(frame, y, weights), partial(trees.gini_of, y, weights)
    for index, rows in trees.visits(model, frame, weights > 0):
        least = trees.least_cost(frame, rows, gini)
        if model.nodes_["feature"][index] >= 0:
            assert cost_of_split(model, index, frame, rows, gini) == pytest.approx(least, abs=1e-9)
        else:
            assert len(set(y[rows])) == 1 or least == np.inf


@pytest.mark.parametrize("n_classes", [3, 5, 12])
def test_for_more_classes_a_subset_gains_nearly_the_most(n_classes):
    shares = []
    for seed in range(20):
        frame, y = table(seed, 300, n_classes, n_levels=8)
        frame, rows, gini = frame[["town"]], y >= 0, partial(trees.gini_of, y, np.ones(300))
        found = cost_of_split(DecisionTree().fit(frame, y), 0, frame, rows, gini)
        shares.append((gini(rows) - found) / (gini(rows) - trees.least_cost(frame, rows, gini)))
    assert min(shares) > 0.9
    assert np.mean(shares) > 0.99


@pytest.mark.parametrize("learner", TREES)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(6))
def test_predictions_follow_the_attributes(seed, n_classes, learner):
    frame, y = table(seed, n_classes=n_classes, gaps=0.1 * (seed % 3))
    weights = weights_for(seed, len(y))
    model = learner().fit(frame, y, weights)
    new = table(seed + 100, 300, gaps=0.3)[0]
    new[TEXT] = new[TEXT].where(new[TEXT].isin(set(frame[TEXT][weights > 0].stack())))
    found, labels = model.predict_proba(new), model.predict(new)
    trained = dict(trees.visits(model, frame, weights > 0))
    for index, rows in trees.visits(model, new, np.ones(300, bool)):
        if model.nodes_["feature"][index] < 0:
            sums = trees.class_weights(y, weights, trained[index])
            assert_allclose(found[rows] - sums / sums.sum(), 0, atol=1e-12)
            assert (labels[rows] == trees.heaviest(y, weights, trained[index])).all()


@pytest.mark.parametrize("learner", TREES)
@pytest.mark.parametrize("seed", range(9))
def test_what_a_node_did_not_meet_goes_to_the_heavier_side(seed, learner):
    frame, y = table(seed, n_classes=3, gaps=0.05 * (seed % 3))
    weights = uneven(seed, len(y))
    model = learner().fit(frame, y, weights)
    for index, rows in trees.visits(model, frame, weights > 0):
        if (feature := model.nodes_["feature"][index]) >= 0:
            column, left = frame.iloc[:, feature][rows], trees.goes_left(model, index, frame)
            left_is_heavier = weights[rows & left].sum() > weights[rows & ~left].sum()
            if column.notna().all():
                assert model.missing_left_[index] == left_is_heavier
            if column.name in TEXT:
                assert not left_is_heavier
                assert set(model.left_categories_[index]) <= set(column)


@pytest.mark.parametrize("seed", range(4))
def test_scikit_learn_treats_missing_values_alike(seed):
    pytest.importorskip("sklearn", "1.8")  # whose earlier trees split missing values otherwise
    X, y = sample(seed, 600, n_classes=3, decimals=3)
    X[np.random.default_rng(seed).random(X.shape) < 0.1 * (1 + y[:, None])] = np.nan
    options, weights = {"max_depth": 4, "min_samples_split": 40}, uneven(seed, 600) + 1
    ours = DecisionTree(**options).fit(X, y, weights)
    theirs = DecisionTreeClassifier(**options, random_state=0).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("learner", TREES)
def test_missing_against_present_with_either_sign_of_nan(learner):
    model = learner().fit([[-np.nan], [1], [np.nan], [2]], [1, 0, 1, 0])
    assert model.nodes_["threshold"][0] == np.inf
    assert model.predict([[-1e100], [1e100], [np.nan]]).tolist() == [0, 0, 1]


@pytest.mark.parametrize(("depth", "n_classes"), [(1, 2), (2, 2), (2, 3), (2, 4), (3, 8)])
def test_a_shallow_tree_learns_any_function_of_a_category(depth, n_classes):
    for seed in range(30):
        frame, y = lookup(seed, n_classes)
        noisy = np.r_[y[1000 : 1000 + 2 * seed], y[2 * seed : 1000]]  # up to 6% of other rows'
        model = DecisionTree(max_depth=depth).fit(frame[:1000], noisy)
        assert model.score(frame[1000:], y[1000:]) > 0.95


def test_a_tree_splits_categories_without_gain_to_solve_xor():
    X, y = [["a", "c"], ["a", "d"], ["b", "c"], ["b", "d"]], [0, 1, 1, 0]
    assert DecisionTree().fit(X, y).predict(X).tolist() == y


def test_a_categorical_of_numbers_is_not_ordered():
    frame = pd.DataFrame({"zip": pd.Categorical([10, 20, 30, 10, 30])})
    model = DecisionStump().fit(frame, [0, 1, 0, 0, 0])
    assert model.left_categories_ == {0: [20]}
    assert_array_equal(model.nodes_["threshold"], [np.nan, 0, 0])
    assert model.nodes_.dtype.names == ("feature", "left", "label", "threshold")
