import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from fastens import Votes
from fastens.pruning import evaluate, prune
from fastens.pruning._choosing import METHODS

rng = np.random.default_rng(0)
y = rng.integers(3, size=400)
P = np.where(
    rng.random((400, 7)) < np.linspace(0.3, 0.6, 7), y[:, None], rng.integers(3, size=(400, 7))
)
COUNTS = rng.integers(1, 9, size=400)


def repeated(rows):
    rows = rows.repeat(COUNTS[rows])
    return Votes(P[rows], y[rows])


@pytest.mark.parametrize("method", METHODS)
def test_whole_weights_are_repeated_rows_on_each_side(method):
    votes = Votes(P, y, sample_weight=COUNTS)
    result = evaluate(votes, method=method, holdout=0.25, random_state=1)
    assert len(result.holdout_rows) == 100
    assert sorted([*result.selection_rows, *result.holdout_rows]) == list(range(400))

    train, test = repeated(result.selection_rows), repeated(result.holdout_rows)
    assert_array_equal(result.members, prune(train, method=method, random_state=1))
    assert result.best_member == train.member_accuracies.argmax()
    choices = (result.members, None, [result.best_member])
    errors = np.array([test.subset(members=members).error for members in choices])
    assert_allclose(result.summary["holdout_error"], errors)
    assert_allclose(result.summary["standard_error"] ** 2, errors * (1 - errors) / test.n_samples)
    first = result.table["member"][:3].tolist()
    expected = [part.subset(members=first).error for part in (train, test)]
    assert_allclose(result.table.loc[2, ["selection_error", "holdout_error"]].tolist(), expected)


def test_rows_of_weight_zero_play_no_part():
    present = np.arange(400) % 3 > 0
    weighted = evaluate(Votes(P, y, sample_weight=present * 1), 3, random_state=0)
    without = evaluate(Votes(P[present], y[present]), 3, random_state=0)
    assert_frame_equal(weighted.summary, without.summary)
    assert_frame_equal(weighted.table, without.table)
    assert present[weighted.holdout_rows].all()


def test_the_standard_errors_of_fractional_weights_are_the_bootstrap_s():
    weights = np.where(Votes(P, y).margins() > 0, 0.1, 0.7)  # the mistakes are the heavy rows
    votes = Votes(P, y, sample_weight=weights)
    result, draws = evaluate(votes, 3, random_state=0), np.random.default_rng(1)
    samples = [draws.choice(result.holdout_rows, 200) for _ in range(1000)]
    choices = (result.members, None, [result.best_member])
    spreads = [np.std([votes.subset(rows, kept).error for rows in samples]) for kept in choices]
    assert_allclose(result.summary["standard_error"], spreads, rtol=0.08)


def test_the_result_prints_its_summary():
    assert repr(evaluate(Votes(P, y), 3)).startswith("Pruning to 3 of 7 members\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"holdout": 1}, "holdout must be"), ({"holdout": 0.001}, "too few"), ({"n_members": 8}, "8")],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(Votes(P, y), **options)
