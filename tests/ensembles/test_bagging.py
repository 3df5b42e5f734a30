"""Bagging against its twin and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import ShuffleSplit, cross_val_score

from fastens.ensembles import Bagging
from fastens.learners import DecisionStump, DecisionTree, GaussianNB
from fastens.learners._trees import TreeMembers
from tests.learners.helpers import sample, uneven
from tests.reference import rng, trees


def bags(model, n_rows, n_draws):
    """Each member's key, counts of rows, and features."""
    for member, marked in enumerate(model.subspaces_):
        key = rng.draw(model.seed_, member)
        yield key, rng.bootstrap(key, n_rows, n_draws), np.flatnonzero(marked)


def grown(model):
    return [trees.from_nodes(member.nodes_) for member in model.estimators_]


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(("n_draws", "n_features"), [(60, 5), (45, 3)])
def test_twins_while_the_pool_of_nodes_grows(n_classes, n_draws, n_features, monkeypatch):
    X, y = sample(1, n_classes=n_classes, decimals=1)
    options = {"max_samples": n_draws, "max_features": n_features, "random_state": 1}
    growths, grow = [], TreeMembers._grow
    monkeypatch.setattr(TreeMembers, "_grow", lambda self: growths.append(grow(self)))
    model = Bagging(DecisionTree(min_samples_split=3), 12, **options).fit(X, y)
    assert growths
    expected = []
    for key, counts, features in bags(model, 60, n_draws):
        order = features[rng.deal(rng.draw(key, rng.SHUFFLE), n_features, n_features)]
        expected.append(trees.cart(X, y, counts, order, min_split=3, repeats=True))
    assert grown(model) == expected
    votes = np.array([trees.predict(tree, X) for tree in expected])
    assert_allclose(model.predict_proba(X), np.eye(n_classes)[votes].mean(axis=0))

    model = Bagging(DecisionStump(), **options).fit(X, y)
    assert grown(model) == [trees.stump(X, y, *bag[1:]) for bag in bags(model, 60, n_draws)]


@pytest.mark.parametrize("random_ties", [False, True])
@pytest.mark.parametrize(
    ("learner", "twin"), [(DecisionStump, trees.stump), (DecisionTree, trees.cart)]
)
def test_ties_follow_the_option(learner, twin, random_ties):
    X, y = sample(1, n_classes=3, decimals=1)
    X = np.hstack([X, X])
    model = Bagging(learner(), 6, random_ties=random_ties, random_state=0).fit(X, y)
    assert grown(model) == [
        twin(X, y, counts, rng.shuffled(key, features) if random_ties else features)
        for key, counts, features in bags(model, 60, 60)
    ]
    assert any(tree[0] >= X.shape[1] // 2 for tree in grown(model)) == random_ties


def test_naive_bayes_members_are_fitted_to_their_bags():
    X, y = sample(n_classes=3)
    model = Bagging(GaussianNB(), max_features=2, random_state=0).fit(X, y)
    for member, (_, counts, features) in zip(model.estimators_, bags(model, 60, 60), strict=True):
        alone = GaussianNB().fit(X[:, features].repeat(counts, axis=0), y.repeat(counts))
        assert_allclose(member.predict_proba(X), alone.predict_proba(X[:, features]), atol=1e-12)


def test_subspaces_are_uniform():
    model = Bagging(DecisionStump(), 5000, max_features=0.4, random_state=0).fit(*sample())
    subspaces, counts = np.unique(model.subspaces_, axis=0, return_counts=True)
    assert subspaces.sum(axis=1).tolist() == [2] * 10
    assert_allclose(counts, 500, atol=80)


def test_rows_are_drawn_by_their_weights():
    model = Bagging(n_estimators=1, max_samples=100_000, random_state=0)
    model.fit(np.zeros((4, 1)), range(4), [1, 0, 2, 5])
    shares = model.estimators_[0].predict_proba([[0]])
    assert_allclose(shares, [[1 / 8, 0, 2 / 8, 5 / 8]], atol=0.006)


def test_without_bootstrap_members_get_the_weights():
    X, y = sample()
    model = Bagging(DecisionStump(), max_features=2, bootstrap=False, random_state=0)
    subspaces = map(np.flatnonzero, model.fit(X, y, uneven(0)).subspaces_)
    assert grown(model) == [trees.stump(X, y, uneven(0), features) for features in subspaces]


def test_more_members_extend_the_same_ensemble():
    X, y = sample()
    few, many = (Bagging(n_estimators=n, random_state=0).fit(X, y) for n in (3, 200))
    assert_array_equal(few.predict_members(X), many.predict_members(X)[:, :3])


def test_only_bagged_trees_break_ties_at_random():
    X, y = np.tile([[0], [1]], (10, 4)), [0, 1] * 10
    roots = [tree[0] for tree in grown(Bagging(n_estimators=400, random_state=0).fit(X, y))]
    assert_allclose(np.bincount(roots), [100] * 4, atol=30)
    assert DecisionTree().fit(X, y).nodes_["feature"][0] == 0


def test_as_accurate_as_scikit_learn():
    X, y = load_wine(return_X_y=True)
    splits = ShuffleSplit(20, test_size=0.5, random_state=0)
    ours, theirs = (
        cross_val_score(kind(n_estimators=15, random_state=0), X, y, cv=splits).mean()
        for kind in (Bagging, BaggingClassifier)
    )
    assert ours > theirs - 0.02
