import math
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier

from fastens import Votes, datasets, studies
from fastens.measures import MEASURES
from fastens.studies._replicates import MEMBERS, FusedReplicates
from tests.reference import rng, trees

EVERY_MEASURE = ("abs_margin", *MEASURES)


def noisy(n_rows, n_features, seed=0):
    """Few distinct values, a constant and a repeated feature: ties everywhere."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_features)).round(1)
    y = (X[:, 0] + X[:, -1] + random.normal(size=n_rows) > 0).astype(int)
    if n_features > 4:
        X[:, 1], X[:, 2], X[:, 3] = 7.0, X[:, -1], X[:, 3].round()
    return X, y


def twin(kind, X, y, train, key, n_members):
    """Return the members, their predictions on all rows, and their weights."""
    keys, n = [rng.draw(key, member) for member in range(n_members)], len(train)
    weights = None
    if kind == "linear":
        members = np.array([rng.coefficients(key, X.shape[1] + 1) for key in keys])
        Z = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
        return members, (Z @ members[:, :-1].T + members[:, -1] > 0).astype(int), None
    if kind == "adaboost":
        members, weights = trees.adaboost(X[train], y[train], n_members)
    elif kind == "bagged-stumps":
        members = [trees.stump(X[train], y[train], rng.bootstrap(key, n, n)) for key in keys]
    else:
        rule = {"min_split": int(math.log(n)), "repeats": True}
        members = [trees.cart(X[train], y[train], rng.bootstrap(key, n, n), **rule) for key in keys]
    return members, np.column_stack([trees.predict(tree, X) for tree in members]), weights


@pytest.mark.parametrize("kind", MEMBERS)
@pytest.mark.parametrize(
    ("shape", "n_train", "n_test", "n_members"),
    [
        ((300, 9), 20, None, 12),
        ((70, 1), 3, None, 1),
        ((65, 37), 13, 40, 34),
        ((257, 5), 127, None, 3),
        ((400, 5), 128, 129, 4),
    ],
)
def test_replicates_match_their_twin_and_their_record(kind, shape, n_train, n_test, n_members):
    X, y = noisy(*shape)
    sizes = {"n_train": n_train, "n_test": n_test, "n_members": n_members}
    result = studies.generalization(
        X, y, kind, n_replicates=3, measures=EVERY_MEASURE, random_state=5, **sizes
    )
    for i, record in result.records.iterrows():
        found, key = result.replicate(i), rng.draw(5, i)
        rows = rng.deal(rng.draw(key, rng.SAMPLE), len(y), n_train + (n_test or 0))
        train = rows[:n_train]
        test = rows[n_train:] if n_test else np.setdiff1d(np.arange(len(y)), train)
        assert (found.train_rows.tolist(), found.test_rows.tolist()) == (list(train), list(test))

        members, predicted, weights = twin(kind, X, y, train, rng.draw(key, rng.MEMBERS), n_members)
        if kind == "linear":
            np.testing.assert_array_equal(found.members, members)
        else:
            assert [trees.from_nodes(nodes) for nodes in found.members] == members
        correct = predicted == y[:, None]
        weights = weights if weights is not None and np.abs(weights).max() > 1e-9 else None
        error, opposite = (Votes.from_oracle(c[train], weights).error for c in (correct, ~correct))
        assert found.inverted == (opposite < error)
        correct ^= found.inverted
        np.testing.assert_array_equal(found.votes.correct, correct[train])
        np.testing.assert_array_equal(found.test_votes.correct, correct[test])

        for votes in (found.votes, Votes.from_oracle(correct[train], weights)):
            expected = votes.diversity(undefined=0)
            expected |= {"abs_margin": np.abs(votes.margins()).mean(), "train_error": votes.error}
            assert dict(record[list(expected)]) == pytest.approx(expected, abs=1e-9, nan_ok=True)
        assert record.test_error == found.test_votes.error
        assert record.test_error == Votes.from_oracle(correct[test], weights).error


@pytest.mark.parametrize("kind", ["bagged-stumps", "bagged-trees"])
@pytest.mark.parametrize(("n_train", "n_replicates"), [(5, 500), (20, 500), (127, 60)])
def test_the_small_sample_path_equals_the_general_one(kind, n_train, n_replicates, monkeypatch):
    def run(X, y):
        options = {"n_train": n_train, "n_replicates": n_replicates, "random_state": 1}
        return studies.generalization(X, y, kind, **options).records

    breast = datasets.load("breast")
    data = [(breast.X, breast.y), noisy(200, 11)]
    small = [run(*pair) for pair in data]
    monkeypatch.setattr("fastens_kernels.studies.ensembles.SMALL", 0)
    for pair, expected in zip(data, small, strict=True):
        pd.testing.assert_frame_equal(run(*pair), expected, check_exact=True)


@pytest.mark.parametrize("kind", MEMBERS)
def test_records_depend_on_the_seed_alone(kind, monkeypatch):
    def run(n_replicates, seed=3, **options):
        options |= {"n_replicates": n_replicates, "random_state": seed}
        return studies.generalization(*noisy(150, 6), kind, **options).records

    expected = run(1000)
    pd.testing.assert_frame_equal(run(100_000, n_jobs=2).head(1000), expected, check_exact=True)
    assert not run(1000, seed=4).equals(expected)
    monkeypatch.setattr(FusedReplicates, "_nanoseconds", lambda _: 1e8 / 37.5)
    pd.testing.assert_frame_equal(run(1000, n_jobs=2), expected, check_exact=True)


@pytest.mark.parametrize(
    "ensemble", ["linear", BaggingClassifier(DummyClassifier(strategy="uniform"))]
)
def test_inverting_never_makes_an_even_ensemble_worse(ensemble):
    options = {"n_replicates": 20, "n_members": 2, "random_state": 0}
    result = studies.generalization(*noisy(60, 3), ensemble, **options)
    assert result.records.train_error.max() > 0.5  # ties are wrong either way
    for i, record in result.records.iterrows():
        found = result.replicate(i)
        assert record.train_error == found.votes.error
        assert record.test_error == found.test_votes.error
        assert record.train_error <= Votes.from_oracle(~found.votes.correct).error


def test_ranks_beyond_16_bits():
    random = np.random.default_rng(0)
    X = random.normal(size=(70_000, 2))
    y = (X.sum(axis=1) > 0).astype(int)
    options = {"n_replicates": 1, "n_members": 2, "n_train": 130, "random_state": 0}
    found = studies.generalization(X, y, "bagged-stumps", **options).replicate(0)
    key = rng.draw(rng.draw(0, 0), rng.MEMBERS)
    predicted = twin("bagged-stumps", X, y, found.train_rows, key, 2)[1]
    np.testing.assert_array_equal(found.test_votes.predictions, predicted[found.test_rows])


@pytest.mark.parametrize("kind", ["bagged-stumps", "bagged-trees", "adaboost"])
def test_thresholds_are_float64(kind):
    X, y = 1.7e9 + np.tile(np.arange(4.0), 50)[:, None], np.tile([0, 0, 1, 1], 50)
    result = studies.generalization(X, y, kind, n_replicates=20, n_train=100, random_state=0)
    assert result.records.test_error.max() == 0


def test_the_table_holds_pearsons_correlations():
    result = studies.generalization(*noisy(100, 3), n_replicates=60_000, random_state=0)
    assert result.table["count"].sum() == 60_000
    assert result.table.train_error.max() == 0.5
    row = result.table.set_index("train_error").loc[0.25]
    group = result.records[result.records.train_error == 0.25]
    assert (row.corr_q, row.p_q) == pytest.approx(tuple(pearsonr(group.q, group.test_error)))


# Table 3.1 of Stapenhurst's thesis, at training errors 0.5, 0.45, ..., 0.2.
TABLE_3_1 = {
    "heart": (
        [-0.0018, -0.0794, -0.1622, -0.2249, -0.2827, -0.3094, -0.3428],
        [0.0028, -0.0525, -0.1023, -0.1512, -0.1922, -0.1880, -0.2341],
    ),
    "breast": (
        [-0.0041, -0.0865, -0.1802, -0.2391, -0.2964, -0.3569, -0.4050],
        [-0.0075, -0.0452, -0.0831, -0.1061, -0.1264, -0.1587, -0.1804],
    ),
    "ionosphere": (
        [-0.0091, -0.0856, -0.1642, -0.2049, -0.2172, -0.2028, -0.1948],
        [-0.0105, -0.0689, -0.1237, -0.1485, -0.1465, -0.1111, -0.1048],
    ),
    "diabetes": (
        [0.0018, -0.0717, -0.1393, -0.1898, -0.2267, -0.2524, -0.2855],
        [0.0079, -0.0478, -0.0966, -0.1282, -0.1546, -0.1705, -0.1958],
    ),
    "iris": (
        [-0.0022, -0.0880, -0.1607, -0.1678, -0.1575, -0.1328, -0.1356],
        [0.0000, -0.0336, -0.0667, -0.0493, -0.0154, 0.0154, 0.0369],
    ),
}


@pytest.mark.parametrize("name", TABLE_3_1)
def test_the_linear_study_gives_the_thesis_table(name, load_data):
    data = load_data(name)
    table = studies.generalization(data.X, data.y, random_state=0).table.iloc[:-8:-1]
    assert list(table.train_error) == pytest.approx(np.linspace(0.5, 0.2, 7))
    for column, printed in zip(["corr_abs_margin", "corr_q"], TABLE_3_1[name], strict=True):
        assert np.sqrt(np.mean((table[column] - printed) ** 2)) < 0.06


@pytest.mark.parametrize("model", [RandomForestClassifier(), AdaBoostClassifier()])
def test_an_estimator_as_the_ensemble(model):
    X, y = noisy(80, 3)
    y = np.array(["no", "yes"])[y]
    options = {"n_replicates": 6, "n_members": 5, "standardize": False, "random_state": 2}
    result = studies.generalization(X, y, model, **options)
    assert result.records.equals(studies.generalization(X, y, model, n_jobs=2, **options).records)
    found, record = result.replicate(4), result.records.iloc[4]
    rows = found.test_rows
    assert record.test_error == np.mean(found.members.predict(X[rows]) != (y[rows] == "yes"))
    assert record.q == found.votes.diversity("q", undefined=0)["q"]
    assert list(found.votes.classes) == ["no", "yes"]
    assert model.n_estimators > 5  # the user's own object is left alone


@pytest.mark.parametrize("ensemble", [*MEMBERS, AdaBoostClassifier(n_estimators=2)])
def test_samples_of_one_class(ensemble):
    X, y = np.arange(100.0)[:, None], np.arange(100) == 99
    result = studies.generalization(X, y, ensemble, n_replicates=4, n_train=2, random_state=0)
    assert result.records.test_error.notna().all()


def test_a_result_survives_memory_mapping(tmp_path):
    result = studies.generalization(*noisy(60, 3), n_replicates=2, random_state=0)
    joblib.dump(result, tmp_path / "result")
    found = joblib.load(tmp_path / "result", mmap_mode="r").replicate(1)
    assert found.test_votes.error == result.records.test_error[1]


def test_no_choice_of_measures_means_all():
    result = studies.generalization(*noisy(60, 3), n_replicates=2, measures=None)
    assert tuple(result.records.columns[3:]) == EVERY_MEASURE
    with pytest.raises(ValueError, match="a measure must be one of"):
        studies.generalization(*noisy(60, 3), measures=5)


def test_a_stray_third_label_is_shown():
    with pytest.raises(ValueError, match="y has 3: 'a', 'a ', 'b'"):
        studies.generalization(np.eye(30), ["a", "b", "a "] * 10)


def test_a_result_survives_pickling():
    result = studies.generalization(*noisy(50, 3), n_replicates=5, random_state=0)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.replicate(2).test_votes.error == result.records.test_error[2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.zeros(50)}, "only one class"),
        ({"y": np.arange(50) % 3}, "needs two classes"),
        ({"y": np.arange(49) % 2}, "50 rows"),
        ({"y": [0, 1] * 24 + [0, np.nan]}, "missing label"),
        ({"X": np.full((50, 3), np.nan)}, "every value of every feature is missing"),
        ({"X": np.full((50, 3), 1e200), "standardize": False}, "float32"),
        ({"n_train": 50}, "too few rows"),
        ({"n_test": 31}, "too few rows"),
        ({"ensemble": "forest"}, "forest"),
        ({"ensemble": RandomForestClassifier}, "scikit-learn ensemble"),
        ({"measures": ["kappa"]}, "kappa"),
        ({"measures": []}, "empty"),
        ({"n_members": 10_001}, "limited to 10,000"),
        ({"n_members": 0}, "n_members"),
    ],
)
def test_bad_input(change, message):
    arguments = dict(zip("Xy", noisy(50, 3), strict=True)) | change
    with pytest.raises((ValueError, TypeError), match=message):
        studies.generalization(**arguments, n_replicates=2)
