"""The generalization study in NumPy and in scikit-learn.

Each peer draws a sample, fits on it, predicts, and returns each replicate's test error. None
computes the diversity measures, which fastens does on top.
"""

import math
from functools import partial

import numpy as np

_BATCH = 50  # few enough ensembles that their scores stay in cache


def numpy_linear(X, y, n_replicates, *, n_members, n_train):
    """Score a batch of random linear ensembles with each float32 matrix product."""
    rng = np.random.default_rng(0)
    signs = np.where(y == y[0], 1, -1)[:, None]
    rows = np.column_stack([(X - X.mean(axis=0)) / X.std(axis=0), np.ones(len(X))])
    signed = np.ascontiguousarray((rows * signs).T, dtype=np.float32)
    errors = []
    for start in range(0, n_replicates, _BATCH):
        size = min(_BATCH, n_replicates - start)
        weights = 2 * rng.random((size * n_members, len(signed)), dtype=np.float32) - 1
        correct = (weights @ signed > 0).view(np.uint8).reshape(size, n_members, -1)
        wrong = correct.sum(axis=1, dtype=np.uint8) <= n_members // 2
        train = rng.random(wrong.shape).argpartition(n_train)[:, :n_train]
        train_wrong = np.take_along_axis(wrong, train, axis=1).sum(axis=1)
        test_wrong, n_test = wrong.sum(axis=1) - train_wrong, len(X) - n_train
        inverted = 2 * train_wrong > n_train  # Algorithm 2 inverts what is worse than chance
        errors.append(np.where(inverted, n_test - test_wrong, test_wrong) / n_test)
    return np.concatenate(errors)


def sklearn_estimator(X, y, n_replicates, *, ensemble, n_members, n_train):
    """Fit scikit-learn's public `BaggingClassifier`, `AdaBoostClassifier` or forest."""
    from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier

    member = DecisionTreeClassifier(**_tree_limits(ensemble, n_train))
    kind = partial(AdaBoostClassifier if ensemble == "adaboost" else BaggingClassifier, member)
    kind = RandomForestClassifier if ensemble == "forest" else kind
    errors = []
    for seed, (train, test) in enumerate(_splits(y, n_replicates, n_train)):
        model = kind(n_estimators=n_members, random_state=seed).fit(X[train], y[train])
        errors.append(np.mean(model.predict(X[test]) != y[test]))
    return np.array(errors)


def sklearn_builder(X, y, n_replicates, *, ensemble, n_members, n_train):
    """Drive scikit-learn's private Cython tree builder, which skips all its input checks."""
    grow = _tree_grower(X.shape[1], **_tree_limits(ensemble, n_train))
    X, y = X.astype(np.float32), (y == y[0]).astype(np.float64)
    rng = np.random.default_rng(1)
    errors = []
    for train, test in _splits(y, n_replicates, n_train):
        combine = _boost if ensemble == "adaboost" else _bag
        members = combine(grow, X[train], y[train, None], n_members, rng)
        X_test = X[test]
        votes = sum(weight * (2 * _predict(tree, X_test) - 1) for tree, weight in members)
        errors.append(np.mean((votes > 0) != y[test]))
    return np.array(errors)


def has_builder():
    """Whether the installed scikit-learn has the private interface that `sklearn_builder` uses."""
    X = np.eye(2, dtype=np.float32)
    try:
        _predict(_tree_grower(2, 1, 2)(X, np.array([[0.0], [1.0]]), np.ones(2)), X)
    except (ImportError, TypeError):
        return False
    return True


def _splits(y, n_replicates, n_train):
    rng = np.random.default_rng(0)
    for _ in range(n_replicates):
        order = rng.permutation(len(y))
        yield order[:n_train], order[n_train:]


def _tree_limits(ensemble, n_train):
    if ensemble == "bagged-trees":
        return {"max_depth": n_train, "min_samples_split": max(2, int(math.log(n_train)))}
    return {"max_depth": 1, "min_samples_split": 2}


def _tree_grower(n_features, max_depth, min_samples_split):
    from sklearn.tree._criterion import Gini
    from sklearn.tree._splitter import BestSplitter
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    n_classes = np.array([2], dtype=np.intp)
    state = np.random.RandomState(0)
    splitter = BestSplitter(Gini(1, n_classes), n_features, 1, 0.0, state, None)
    builder = DepthFirstTreeBuilder(splitter, min_samples_split, 1, 0.0, max_depth, 0.0)

    def grow(X, y, weights):
        tree = Tree(n_features, n_classes, 1)
        builder.build(tree, X, y, weights)
        return tree

    return grow


def _predict(tree, X):
    return tree.value[:, 0].argmax(axis=1).take(tree.apply(X))


def _bag(grow, X, y, n_members, rng):
    counts = rng.multinomial(len(X), np.full(len(X), 1 / len(X)), size=n_members)
    return [(grow(X, y, weights), 1) for weights in counts.astype(np.float64)]


def _boost(grow, X, y, n_members, rng):
    weights, members = np.full(len(X), 1 / len(X)), []
    for _ in range(n_members):
        tree = grow(X, y, weights)
        wrong = _predict(tree, X) != y[:, 0]
        error = weights[wrong].sum()
        if error == 0:
            return [(tree, 1)]
        members.append((tree, math.log((1 - error) / error)))
        weights = weights / np.where(wrong, 2 * error, 2 * (1 - error))
    return members
