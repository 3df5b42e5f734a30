import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from fastens._core import checks


def test_scalars_come_back_as_python_types():
    assert type(checks.check_int("n", np.uint8(3), 3, 3)) is int
    assert type(checks.check_float("x", 1, 1, 1)) is float
    assert checks.check_bool("flag", np.True_) is True
    assert type(checks.check_choice("kind", np.str_("a"), {"a": 1})) is str


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: checks.check_int("n", 2.0, 1), TypeError, "n must be an integer"),
        (lambda: checks.check_int("n", True, 1), TypeError, "n must be an integer"),
        (lambda: checks.check_int("n", 0, 1), ValueError, "at least 1"),
        (lambda: checks.check_int("n", 2**63, 1), ValueError, "at most"),
        (lambda: checks.check_float("x", "1"), TypeError, "x must be a number"),
        (lambda: checks.check_float("x", np.nan), ValueError, "finite"),
        (lambda: checks.check_float("x", 10**400), ValueError, "finite"),
        (lambda: checks.check_float("x", 0, 0, 1, exclusive=True), ValueError, "greater than 0"),
        (lambda: checks.check_float("x", 1, 0, 1, exclusive=True), ValueError, "less than 1"),
        (lambda: checks.check_bool("flag", "no"), TypeError, "True or False"),
        (lambda: checks.check_choice("kind", "liner", ["linear"]), ValueError, "mean 'linear'"),
        (lambda: checks.check_choice("kind", np.eye(2), ["a"]), ValueError, "one of a"),
        (lambda: checks.resolve_seed(-1), ValueError, "random_state"),
        (lambda: checks.resolve_seed("0"), TypeError, "random_state"),
        (lambda: checks.resolve_jobs(0), ValueError, "n_jobs"),
    ],
)
def test_a_bad_scalar(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("make", [int, np.random.default_rng, np.random.RandomState])
def test_a_seed_follows_from_its_random_state(make):
    first, again, other = (checks.resolve_seed(make(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert type(first) is int
    assert 0 <= first < 2**63


def test_no_random_state_gives_a_fresh_seed():
    assert checks.resolve_seed(None) != checks.resolve_seed(None)


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 1), (5, 5), (-1, 3), (-2, 2), (-9, 1)])
def test_jobs_count_the_cores_that_the_process_may_use(monkeypatch, n_jobs, threads):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 2, 4}, raising=False)
    assert checks.resolve_jobs(n_jobs) == threads


@pytest.mark.parametrize(
    "X",
    [
        [[1, 2], [1, 2]],
        np.array([[1, 2], [1, 2]], ">f4", order="F"),
        np.broadcast_to([1.0, 2.0], (2, 2)),
        np.frombuffer(b"\0" + np.array([1.0, 2, 1, 2]).tobytes(), offset=1).reshape(2, 2),
        pd.DataFrame({"a": [True, True], "b": pd.array([2, 2], "Int64")}),
    ],
)
def test_features_take_one_layout(X):
    features = checks.check_features(X)
    assert (features.dtype, features.flags.carray) == (np.float64, True)
    assert features.tolist() == [[1, 2], [1, 2]]
    assert checks.check_features(features) is features


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [np.nan, 3]], "NaN.* row 1, column 0"),
        ([[1, None]], "NaN.* row 0, column 1"),
        (np.ma.masked_equal([[1, 2]], 2), "NaN.* row 0, column 1"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None], "Int64")}), "NaN.* row 1, column 'b'"),
        ([[1, -np.inf]], "infinity at row 0, column 1"),
        ([[1, 10**400]], "infinity at row 0, column 1"),
        ([[1, 2], [3, "x"]], "text 'x' at row 1, column 1"),
        ([[1j]], "real numbers"),
        ([[1, 2], [3]], "same length"),
        ([1, 2], "2-D"),
        (np.empty((0, 3)), "at least one row"),
    ],
)
def test_bad_features_are_located(X, message):
    with pytest.raises(ValueError, match=message):
        checks.check_features(X)


def test_allow_nan_still_refuses_infinity():
    assert_array_equal(checks.check_features([[np.nan]], allow_nan=True), [[np.nan]])
    with pytest.raises(ValueError, match="infinity"):
        checks.check_features([[np.nan, np.inf]], allow_nan=True)


def test_sparse_features_are_refused():
    with pytest.raises(TypeError, match="toarray"):
        checks.check_features(sparse.eye(2))
