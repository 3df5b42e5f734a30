"""The adaptive tree over streams long enough for its alternates to be judged, and in batch."""

import numpy as np
from sklearn.base import clone

import fastens
from fastens.ensembles import Bagging
from fastens.learners import HoeffdingAdaptiveTree, HoeffdingTree
from fastens.online import prequential
from fastens_kernels.jit import kernel
from fastens_kernels.online.protocol import copy
from tests.online.models import answers, restored
from tests.reference.stream import Stream

EAGER = HoeffdingAdaptiveTree(
    grace_period=60, delta=0.1, tie_threshold=0.15, drift_delta=0.5, random_state=0
)


def drifting(n_rows, *spells):
    """A band in each half of the square. During each spell, the right half's labels are swapped."""
    X, time = np.random.default_rng(0).random((n_rows, 2)), np.arange(n_rows)
    swapped = sum((time >= start) & (time < stop) for start, stop in spells) * (X[:, 0] > 0.5)
    return X, (X[:, 1] > 0.2 + 0.5 * (X[:, 0] > 0.5)) ^ (swapped > 0)


def reversed_at(row, n_rows):
    X, y = drifting(n_rows)
    return X, y ^ (np.arange(n_rows) >= row)


def test_alternates_come_and_go_as_in_the_twin():
    X, y = drifting(1900, (400, 460), (1200, 1900))
    tree = clone(EAGER).set_params(max_leaves=6)
    found, twin = prequential(tree, X, y).predictions.tolist(), Stream(tree, 2, 0)
    for x, label, predicted in zip(X, y, found, strict=True):
        assert twin.predict(x) == predicted
        twin.learn(x, label)
    assert set(twin.model.events) == {"alternate", "swap", "drop"}
    assert tree.n_drifts_ == twin.model.events.count("swap")
    np.testing.assert_allclose(tree.predict_proba(X[:50]), list(map(twin.proba, X[:50])), atol=1e-6)


def test_it_recovers_where_a_plain_tree_does_not(tmp_path):
    X, y = reversed_at(20_000, 22_000)
    tree = HoeffdingAdaptiveTree(random_state=0).partial_fit(X[:20_000], y[:20_000])
    for start in range(20_000, 22_000, 100):  # every table on the way passes the checks of a file
        fastens.save(tree, tmp_path / "tree")
        tree = fastens.load(tmp_path / "tree").partial_fit(X[start:][:100], y[start:][:100])
    assert answers(tree, X) == answers(clone(tree).partial_fit(X, y), X)
    plain = HoeffdingTree().partial_fit(X, y)
    assert tree.score(X[-999:], y[-999:]) > 0.85 > 0.5 > plain.score(X[-999:], y[-999:])


def test_partial_fit_goes_on_from_fit():
    X, y = reversed_at(20_000, 22_000)
    tree = restored(HoeffdingAdaptiveTree(random_state=0).fit(X[:20_000], y[:20_000]))
    assert tree.score(X[:3000], y[:3000]) > 0.95
    swaps = tree.n_drifts_
    assert tree.partial_fit(X[20_000:], y[20_000:]).score(X[20_000:], y[20_000:]) > 0.85
    assert tree.n_drifts_ > swaps


@kernel
def copy_first(bank):
    copy(bank, 1, 0)


def test_bagged_trees_are_joined_saved_and_copied(tmp_path):
    X, y = drifting(3000, (1500, 3000))
    alone, shared = (Bagging(EAGER, 3, random_state=0, n_jobs=n).fit(X, y) for n in (1, 2))
    fastens.save(shared, tmp_path / "bag")
    votes = alone.predict_members(X)
    assert (fastens.load(tmp_path / "bag").predict_members(X) == votes).all()
    assert (votes[:, 1] != votes[:, 0]).any()
    copy_first(alone._members._bank().learners)
    assert (alone.predict_members(X) == votes[:, [0, 0, 2]]).all()
