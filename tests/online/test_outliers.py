"""The running scaler gets over wild values, follows a new scale, and leaves tame streams alone."""

import numpy as np
import pytest

from fastens import datasets
from fastens._core.schema import Schema
from fastens._engine.machine import Machine
from fastens._engine.rows import every_row
from fastens.learners import MLP, Perceptron
from fastens.online import OnlineDivBoost, prequential
from fastens_kernels.online.members import make_block, read_block
from fastens_kernels.online.stream import LEARN
from tests.reference.scaler import FencedScaler

N_ROWS = 10_000
ROWS = np.random.default_rng(0).normal(size=(N_ROWS, 4))
LABELS = ROWS[:, 0] + ROWS[:, 1] > 0


def z_scores(X):
    machine = Machine(Perceptron(), Schema(n_columns=X.shape[1], n_first=X.shape[1]))
    block = make_block(machine.layout, len(X))
    read_block(machine.stream, every_row(X, None, LEARN), 0, len(X), block)
    return block.cells.z[:, : X.shape[1]]


def late_accuracy(X, y=LABELS):
    run = prequential(OnlineDivBoost(MLP(), 5, random_state=0), X, y)
    return np.mean(run.predictions[-2000:] == y[-2000:])


def test_the_scaler_matches_its_twin():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(1200, 11))
    X[0, 0], X[300, 1], X[400:470, 2] = 1e6, -9999, -9999
    X[500:, 3] *= 1e4
    X[500:, 4] /= 1e4
    X[500:, 5] += 1e5
    X[:, 6] = np.where(rng.random(1200) < 0.1, X[:, 6] * 1e6 ** (X[:, 6] > 2), np.nan)
    X[:, 7] = np.where(rng.random(1200) < 0.01, -9999, X[:, 7] > 1.2)
    X[:, 9:] = np.where(rng.random((1200, 2)) < 0.3, [-9999, 9999], X[:, 9:])
    twins, expected = [FencedScaler() for _ in X.T], np.zeros_like(X)
    for (i, j), x in np.ndenumerate(X):
        expected[i, j] = 0 if np.isnan(x) else twins[j].scale(x)
        twins[j].learn(x)
    np.testing.assert_allclose(z_scores(X), expected, atol=1e-4)
    assert set().union(*(twin.events for twin in twins)) == {
        "wild",
        "first window",
        "new scale",
        "calm",
        "marker",
    }
    assert not twins[8].events


def test_tame_features_get_the_plain_z_score():
    rng, time = np.random.default_rng(2), np.arange(N_ROWS)
    draws = [rng.exponential(size=N_ROWS), rng.random(N_ROWS) < 0.002, ROWS[:, 0].cumsum()]
    X = np.column_stack([*draws, time, time // 500, time % 48, ROWS[:, 1] * (time > 5000)])
    count = time[:, None] + 1
    mean = X.cumsum(axis=0) / count
    deviation = np.sqrt((X**2).cumsum(axis=0) / count - mean**2)
    expected = (X - mean) / np.where(deviation > 0, deviation, 1)
    np.testing.assert_allclose(z_scores(X), expected, atol=1e-4)


@pytest.mark.parametrize("value", [-9999, 1e90])
@pytest.mark.parametrize(
    "rows",
    [0, 1, [0, 1, 2], 95, 96, 5000, slice(300), slice(4000, 4300), slice(7, None, 100)],
    ids=str,
)
def test_wild_values_are_got_over(rows, value):
    X = ROWS.copy()
    X[rows, 0] = value
    assert late_accuracy(X) > late_accuracy(ROWS) - 0.015


@pytest.mark.parametrize("share", [0.2, 0.4])
def test_a_common_marker_does_not_flatten_its_feature(share):
    X, is_marked = ROWS.copy(), np.random.default_rng(3).random(N_ROWS) < share
    X[is_marked, 0] = -9999
    assert z_scores(X)[~is_marked, 0][1000:].std() == pytest.approx(1, abs=0.1)


def test_a_feature_that_is_missing_in_every_third_row_is_fenced():
    X = ROWS.copy()
    X[2::3, 0], X[3000, 0] = np.nan, -9999
    assert z_scores(X)[3003::3, 0].std() == pytest.approx(1, abs=0.1)


def test_one_wild_cell_in_sea():
    data = datasets.load("sea")
    X = data.X.copy()
    X[100, 0] = 999_999
    assert late_accuracy(X, data.y) > late_accuracy(data.X, data.y) - 0.015 > 0.8


@pytest.mark.parametrize(("factor", "shift"), [(1e3, 0), (1e-4, 0), (1, 1e5)])
def test_a_lasting_change_of_scale_is_followed(factor, shift):
    X = np.r_[ROWS[:4000], ROWS[4000:] * factor + shift]
    assert late_accuracy(X) > late_accuracy(ROWS) - 0.015


@pytest.mark.parametrize("row", [0, 1500])
def test_a_batch_fit_leaves_wild_values_out_of_its_scale(row):
    X = ROWS[:2000].copy()
    X[row, 0] = 1e9
    assert MLP(random_state=0).fit(X, LABELS[:2000]).score(ROWS[2000:], LABELS[2000:]) > 0.97
