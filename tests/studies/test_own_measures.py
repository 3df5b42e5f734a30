"""A user's function as a measure of the generalization study."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from fastens import studies
from tests.studies.test_generalization import noisy


def fingerprint(correct):
    """Tell apart any two orders of the rows or the members."""
    _, n_rows, n_members = correct.shape
    return (correct * np.sqrt(np.arange(n_rows * n_members)).reshape(n_rows, -1)).sum(axis=(1, 2))


def size(correct):
    return np.full(len(correct), correct.shape[2])


def at_least(correct, share):
    return correct.mean(axis=(1, 2)) >= share


def study(measures, ensemble="linear", n_classes=2, **options):
    options = {"n_replicates": 30, "random_state": 0} | options
    return studies.generalization(
        *noisy(100, 4, 0, n_classes), ensemble, measures=measures, **options
    )


@pytest.mark.parametrize(
    ("ensemble", "n_classes", "n_train"),
    [("linear", 2, 70), ("forest", 3, 20), ("adaboost", 2, 8), (RandomForestClassifier(3), 3, 9)],
)
def test_a_function_gets_each_ensembles_training_votes(ensemble, n_classes, n_train):
    result = study((fingerprint, "q", size), ensemble, n_classes, n_train=n_train)
    assert list(result.records)[3:] == ["fingerprint", "q", "size"]
    assert (result.records["size"].nunique() > 1) == (ensemble == "adaboost")
    for i, found in enumerate(result.records.fingerprint):
        assert found == pytest.approx(fingerprint(result.replicate(i).votes.correct[None])[0])
    without = study("q", ensemble, n_classes, n_train=n_train).records
    pd.testing.assert_frame_equal(result.records[list(without)], without)
    assert "corr_fingerprint" in result.table


def test_threads_and_resuming_change_nothing(tmp_path):
    expected = study(fingerprint, n_replicates=20_000).records
    study(fingerprint, n_replicates=9000, out=tmp_path)
    found = study(fingerprint, n_replicates=20_000, out=tmp_path, n_jobs=2)
    pd.testing.assert_frame_equal(found.records, expected, check_exact=True)
    with pytest.raises(FileExistsError, match="another study"):
        study(size, n_replicates=20_000, out=tmp_path)


def test_a_changed_function_is_not_resumed(tmp_path):
    study(partial(at_least, share=0.5), out=tmp_path)
    with pytest.raises(FileExistsError, match="changed"):
        study(partial(at_least, share=0.52), out=tmp_path)


def test_a_function_may_take_the_name_of_a_measure_that_is_not_asked_for():
    def q(correct):
        return size(correct)

    assert set(study(q).records.q) == {25}
    with pytest.raises(ValueError, match="would be called 'q'"):
        study([q, "all"])


def test_infinite_and_masked_values_are_missing():
    def gaps(correct):
        return np.ma.array([1, np.inf, 3], mask=[0, 0, 1])

    assert study(gaps, n_replicates=3).records.gaps.isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (np.mean, r"'mean' must return a real number for each ensemble.* shape \(\)"),
        (lambda correct: correct.mean(axis=1), r"shape \(30, 25\)"),
        (lambda correct: ["a"] * len(correct), "dtype <U1"),
        (lambda correct: None, "NoneType"),
        (lambda correct: correct.sort(), "read-only"),
        ([lambda correct: 0, lambda correct: 1], "would be called '<lambda>'"),
        (lambda correct: correct.mean(axis=3), "Raised by the measure '<lambda>'"),
    ],
)
def test_a_bad_function_is_named(measures, message):
    with pytest.raises(ValueError, match=message):
        study(measures)
