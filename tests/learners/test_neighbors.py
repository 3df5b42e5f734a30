"""Nearest neighbors against scikit-learn's, and the scaling by ranks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata
from sklearn.neighbors import KNeighborsClassifier

from fastens._core.schema import Schema
from fastens._engine.machine import Machine
from fastens._engine.rows import every_row
from fastens.ensembles import Bagging
from fastens.learners import KNeighbors, LogisticRegression
from fastens.online import prequential
from fastens_kernels.online.members import make_block, read_block
from fastens_kernels.online.stream import LEARN
from tests.learners.helpers import sample
from tests.reference.learners import Ranks


@pytest.mark.parametrize("window", [5, 63, 64, 65, 200, 1000])
@pytest.mark.parametrize(
    ("metric", "weights"), [("euclidean", "uniform"), ("manhattan", "distance")]
)
def test_the_window_votes_as_scikit_learn_does(window, metric, weights):
    (X, y), asked = sample(0, 700, n_classes=3), sample(1, 50)[0]
    ours = KNeighbors(5, window=window, metric=metric, weights=weights, standardize=False).fit(X, y)
    theirs = KNeighborsClassifier(metric=metric, weights=weights).fit(X[-window:], y[-window:])
    found = ours.predict_proba(asked)[:, theirs.classes_]
    assert_allclose(found, theirs.predict_proba(asked), atol=1e-5)


def test_of_equally_near_rows_the_newest_wins():
    model = KNeighbors(1, window=100, standardize=False)
    for label in range(230):
        model.learn_one([0.0], label)
        assert model.predict_one([1.0]) == label


def test_learned_scales_pass_over_features_that_tell_nothing():
    X = np.random.default_rng(0).normal(size=(3000, 20))
    y = X[:, 0] * X[:, 1] > 0
    plain, learned = (prequential(KNeighbors(learn_scales=on), X, y) for on in (False, True))
    assert plain.curve["accuracy"].iloc[-1] < 0.75 < 0.9 < learned.curve["accuracy"].iloc[-1]


def test_bins_let_an_effect_bend():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    y = np.abs(X[:, 0]) > 0.7
    plain, binned = (prequential(LogisticRegression(n_bins=n), X, y) for n in (0, 16))
    assert plain.accuracy < 0.6 < 0.85 < binned.accuracy


@pytest.mark.parametrize("learner", [KNeighbors(), LogisticRegression(n_bins=4)], ids=repr)
def test_a_member_keeps_to_its_subspace_when_taken_out(learner):
    X, y = sample(n_classes=3)
    model = Bagging(learner, 3, max_features=2, random_state=0).fit(X, y)
    alone = np.transpose([member.predict(X + 0.1) for member in model.estimators_])
    assert alone.tolist() == model.predict_members(X + 0.1).tolist()


def test_ranks_match_their_twin_once_the_reservoir_is_full():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random(1500), rng.integers(3, size=1500), np.arange(1500)])
    X[rng.random(X.shape) < 0.1] = np.nan

    def scaled(standardize):
        machine = Machine(KNeighbors(standardize=standardize), Schema(n_columns=3, n_first=3))
        block = make_block(machine.layout, len(X))
        read_block(machine.stream, every_row(X, None, LEARN), 0, len(X), block)
        return block.cells.z[:, :3]

    twin, expected = Ranks(), []
    for x, z in zip(X, scaled(True), strict=True):
        expected.append(twin.blend(x, z))
        twin.learn(x)
    assert_allclose(scaled("ranks"), expected, atol=1e-6)


def test_a_batch_is_ranked_among_all_its_rows():
    X = np.random.default_rng(0).exponential(size=(5000, 2))
    bagging = Bagging(KNeighbors(), 1).fit(X, X[:, 0] > 1)
    z, ranks = (X - X.mean(axis=0)) / X.std(axis=0), (rankdata(X, axis=0) / 5000 - 0.5) * 12**0.5
    found = bagging._members.scaler.transform(X, np.zeros(0, np.int32))
    assert_allclose(found, (z.clip(-5, 5) + ranks) / 2, atol=0.02)
