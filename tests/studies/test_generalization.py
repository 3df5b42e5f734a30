import math
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)

from fastens import Votes, datasets, studies
from fastens.measures import MEASURES
from fastens.studies._replicates import MEMBERS, FusedReplicates
from tests.reference import rng, trees

EVERY_MEASURE = ("abs_margin", *MEASURES)


def noisy(n_rows, n_features, seed=0, n_classes=2):
    """Few distinct values, a constant and a repeated feature: ties everywhere."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_features)).round(1)
    score = X[:, 0] + X[:, -1] + random.normal(size=n_rows)
    y = (score > 0).astype(int) if n_classes == 2 else pd.qcut(score, n_classes, labels=False)
    if n_features > 4:
        X[:, 1], X[:, 2], X[:, 3] = 7.0, X[:, -1], X[:, 3].round()
    return X, y


def twin(kind, X, y, train, key, n_members, random_ties=False, bootstrap=None):
    """Return the members, their predictions on all rows, and their weights."""
    keys, n, d = [rng.draw(key, member) for member in range(n_members)], len(train), X.shape[1]
    sample, n_classes, weights = (X[train], y[train]), y.max() + 1, None
    orders = [rng.shuffled(key, range(d)) if random_ties else None for key in keys]
    bootstrap = kind not in ("extra-trees", "subspaces") if bootstrap is None else bootstrap
    bags = [rng.bootstrap(key, n, n) if bootstrap else np.ones(n) for key in keys]
    if kind == "linear":
        Z = np.c_[
            (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1), np.ones(len(X))
        ]
        if n_classes == 2:
            members = np.array([rng.coefficients(key, d + 1) for key in keys])
            return members, (Z @ members.T > 0).astype(int), None
        planes = [
            [rng.coefficients(rng.draw(key, k), d + 1) for k in range(n_classes)] for key in keys
        ]
        return np.array(planes), (np.array(planes) @ Z.T).argmax(axis=1).T, None
    if kind == "adaboost":
        turns = iter(orders)
        members, weights = trees.adaboost(
            *sample, n_members, lambda *given: trees.stump(*given, next(turns)), None, n_classes
        )
    elif kind == "bagged-stumps":
        members = [trees.stump(*sample, *own) for own in zip(bags, orders, strict=True)]
    elif kind == "bagged-trees":
        rule = {"min_split": int(math.log(n)), "repeats": True}
        members = [trees.cart(*sample, *own, **rule) for own in zip(bags, orders, strict=True)]
    elif kind == "subspaces":
        spaces = [rng.shuffled(key, rng.subspace(key, d, max(d // 2, 1))) for key in keys]
        members = [trees.cart(*sample, *own) for own in zip(bags, spaces, strict=True)]
    else:
        extreme = kind == "extra-trees"
        members = [
            trees.random_tree(*sample, bag, key, math.isqrt(d), extreme)
            for key, bag in zip(keys, bags, strict=True)
        ]
    return members, np.column_stack([trees.predict(tree, X) for tree in members]), weights


@pytest.mark.parametrize("kind", MEMBERS)
@pytest.mark.parametrize(
    ("shape", "n_classes", "n_train", "n_test", "n_members", "random_ties"),
    [
        ((300, 9), 2, 20, None, 12, False),
        ((70, 1), 2, 3, None, 1, False),
        ((65, 37), 2, 13, 40, 34, False),
        ((257, 5), 2, 127, None, 3, False),
        ((400, 5), 2, 128, 129, 4, False),
        ((90, 37), 2, 13, None, 7, True),
        ((300, 9), 3, 20, None, 12, False),
        ((140, 5), 3, 128, 5, 2, True),
        ((270, 7), 10, 70, None, 3, False),
        ((65, 6), 10, 13, 40, 11, True),
    ],
)
def test_replicates_match_their_twin_and_their_record(
    kind, shape, n_classes, n_train, n_test, n_members, random_ties
):
    X, y = noisy(*shape, n_classes=n_classes)
    sizes = {"n_train": n_train, "n_test": n_test, "n_members": n_members}
    sizes |= {"random_ties": True} if random_ties and kind != "linear" else {}
    result = studies.generalization(
        X, y, kind, n_replicates=3, measures=EVERY_MEASURE, random_state=5, **sizes
    )
    for i, record in result.records.iterrows():
        found, key = result.replicate(i), rng.draw(5, i)
        rows = rng.deal(rng.draw(key, rng.SAMPLE), len(y), n_train + (n_test or 0))
        train = rows[:n_train]
        test = rows[n_train:] if n_test else np.setdiff1d(np.arange(len(y)), train)
        assert (found.train_rows.tolist(), found.test_rows.tolist()) == (list(train), list(test))

        key = rng.draw(key, rng.MEMBERS)
        members, predicted, weights = twin(kind, X, y, train, key, n_members, random_ties)
        if kind == "linear":
            np.testing.assert_array_equal(found.members, members)
        else:
            assert [trees.from_nodes(nodes) for nodes in found.members] == members
        weights = weights if weights is not None and np.abs(weights).max() > 1e-9 else None
        votes = Votes(predicted, y, weights)
        opposite = Votes(1 - predicted, y, weights) if n_classes == 2 else votes
        assert found.inverted == (opposite.subset(train).error < votes.subset(train).error)
        whole = opposite if found.inverted else votes
        np.testing.assert_array_equal(found.votes.predictions, whole.predictions[train])
        np.testing.assert_array_equal(found.test_votes.predictions, whole.predictions[test])

        for votes in (found.votes, whole.subset(train)):
            expected = votes.diversity(undefined=0)
            expected |= {"abs_margin": np.abs(votes.margins()).mean(), "train_error": votes.error}
            assert dict(record[list(expected)]) == pytest.approx(expected, abs=1e-9, nan_ok=True)
        assert record.test_error == found.test_votes.error
        assert record.test_error == whole.subset(test).error


@pytest.mark.parametrize(("n_classes", "n_train"), [(2, 20), (3, 128)])
@pytest.mark.parametrize("kind", ["forest", "extra-trees", "subspaces"])
def test_forests_with_the_other_bootstrap_match_their_twin(kind, n_classes, n_train):
    (X, y), bootstrap = noisy(150, 9, n_classes=n_classes), kind != "forest"
    options = {"n_replicates": 1, "n_members": 3, "n_train": n_train, "random_state": 5}
    result = studies.generalization(X, y, kind, bootstrap=bootstrap, **options)
    found, key = result.replicate(0), rng.draw(rng.draw(5, 0), rng.MEMBERS)
    members = twin(kind, X, y, found.train_rows, key, 3, bootstrap=bootstrap)[0]
    assert [trees.from_nodes(nodes) for nodes in found.members] == members
    assert result.parameters["bootstrap"] is bootstrap
    usual = studies.generalization(X, y, kind, bootstrap=not bootstrap, **options)
    assert usual.parameters == studies.generalization(X, y, kind, **options).parameters


@pytest.mark.parametrize("kind", ["extra-trees", "subspaces"])
def test_trees_that_are_right_on_every_row_are_said_to_be(kind):
    data, options = {"wine": load_wine(return_X_y=True)}, {"n_replicates": 50, "random_state": 0}
    grid = {"bootstrap": [False, True]}
    sweep = studies.sweep(studies.generalization, data, grid, ensemble=kind, **options)
    whole, bagged = sweep.results.values()
    assert "every member is right on every training row" in whole.conclusion
    assert bagged.summary["corr"].notna().all()
    assert "In 1 of them every member is right" in sweep.conclusion
    few = studies.generalization(*data["wine"], kind, bootstrap=True, n_replicates=1)
    assert "too few ensembles" in few.conclusion


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("bagged-stumps", {}),
        ("bagged-trees", {}),
        ("bagged-trees", {"random_ties": True}),
        ("forest", {}),
        ("forest", {"max_features": 1}),
        ("forest", {"max_features": 1.0}),
        ("subspaces", {}),
    ],
)
@pytest.mark.parametrize(("n_train", "n_replicates"), [(5, 500), (20, 500), (127, 60)])
def test_the_small_sample_path_equals_the_general_one(
    kind, options, n_train, n_replicates, monkeypatch
):
    def run(X, y):
        sizes = {"n_train": n_train, "n_replicates": n_replicates, "random_state": 1}
        return studies.generalization(X, y, kind, **sizes, **options).records

    breast = datasets.load("breast")
    data = [(breast.X, breast.y), noisy(200, 11), noisy(200, 35, 1, 3), noisy(200, 6, 2, 40)]
    small = [run(*pair) for pair in data]
    monkeypatch.setattr("fastens_kernels.studies.ensembles.SMALL", 0)
    for pair, expected in zip(data, small, strict=True):
        pd.testing.assert_frame_equal(run(*pair), expected, check_exact=True)


@pytest.mark.parametrize(
    ("kind", "n_classes"), list(zip(MEMBERS, [2, 2, 2, 2, 3, 2, 3], strict=True))
)
def test_records_depend_on_the_seed_alone(kind, n_classes, monkeypatch):
    def run(n_replicates, seed=3, **options):
        options |= {"n_replicates": n_replicates, "random_state": seed}
        return studies.generalization(*noisy(150, 6, 0, n_classes), kind, **options).records

    expected = run(1000)
    pd.testing.assert_frame_equal(run(30_000, n_jobs=2).head(1000), expected, check_exact=True)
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


@pytest.mark.parametrize("kind", ["bagged-stumps", "bagged-trees", "adaboost", "extra-trees"])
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


def test_an_estimator_with_many_classes():
    X, y = noisy(80, 3, n_classes=10)
    y, model = np.array(list("abcdefghij"))[y], RandomForestClassifier(5)
    result = studies.generalization(X, y, model, n_replicates=3, n_train=8, standardize=False)
    found, record = result.replicate(2), result.records.iloc[2]
    codes = [tree.predict(X[found.test_rows]).astype(int) for tree in found.members.estimators_]
    votes = Votes(np.unique(y)[found.members.classes_][codes].T, y[found.test_rows])
    assert record.test_error == votes.error
    assert record.abs_margin == pytest.approx(np.abs(found.votes.margins()).mean())


def test_more_members_than_a_label_can_count():
    options = {"n_members": 100_000, "n_train": 2, "measures": "abs_margin", "random_state": 0}
    result = studies.generalization(*noisy(30, 2, 0, 3), "bagged-stumps", n_replicates=1, **options)
    assert result.records.test_error[0] == result.replicate(0).test_votes.error < 1


@pytest.mark.parametrize(
    ("kind", "peer"), [("forest", RandomForestClassifier), ("extra-trees", ExtraTreesClassifier)]
)
def test_forests_err_as_scikit_learns_do(kind, peer):
    X, y = load_wine(return_X_y=True)
    result = studies.generalization(X, y, kind, n_replicates=100, n_train=30, random_state=0)
    errors = []
    for i in range(100):
        found = result.replicate(i)
        model = peer(25, random_state=i).fit(X[found.train_rows], y[found.train_rows])
        errors.append(1 - model.score(X[found.test_rows], y[found.test_rows]))
    assert result.records.test_error.mean() == pytest.approx(np.mean(errors), abs=0.01)


def test_random_ties_help_stumps_on_breast(load_data):
    data, options = load_data("breast"), {"n_replicates": 2000, "random_state": 0}
    fixed, random = (
        studies.generalization(data.X, data.y, "bagged-stumps", random_ties=ties, **options)
        for ties in (False, True)
    )
    assert fixed.records.test_error.mean() - random.records.test_error.mean() > 0.02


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


@pytest.mark.parametrize("measures", [None, "all", ["abs_margin", "all"]])
def test_all_measures(measures):
    result = studies.generalization(*noisy(60, 3), n_replicates=2, measures=measures)
    assert tuple(result.records.columns[3:]) == EVERY_MEASURE
    with pytest.raises(ValueError, match="a measure must be one of"):
        studies.generalization(*noisy(60, 3), measures=5)


def test_a_stray_third_label_is_shown():
    with pytest.warns(UserWarning, match="only in case or spaces: 'a', 'a '"):
        studies.generalization(np.eye(30), ["a", "b", "a "] * 10, n_replicates=1)


def test_a_result_survives_pickling():
    result = studies.generalization(*noisy(50, 3), n_replicates=5, random_state=0)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.replicate(2).test_votes.error == result.records.test_error[2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.zeros(50)}, "only one class"),
        ({"y": np.arange(50) % 3 / 2}, "looks like a measurement"),
        ({"y": np.arange(50)}, "50 distinct values in 50 rows"),
        ({"max_features": 2}, "only for the ensembles forest"),
        ({"bootstrap": True}, "bootstrap is only for the ensembles forest"),
        ({"ensemble": "forest", "bootstrap": "yes"}, "bootstrap must be"),
        ({"ensemble": "forest", "max_features": 4}, "max_features must be at most 3"),
        ({"ensemble": "forest", "max_features": "half"}, "sqrt, log2"),
        ({"ensemble": "subspaces", "random_ties": False}, "cannot be False"),
        ({"random_ties": True}, "stumps and trees"),
        ({"y": np.arange(49) % 2}, "50 rows"),
        ({"y": [0, 1] * 24 + [0, np.nan]}, "missing label"),
        ({"X": np.full((50, 3), np.nan)}, "every value of every feature is missing"),
        ({"X": np.full((50, 3), 1e200), "standardize": False}, "float32"),
        ({"n_train": 50}, "too few rows"),
        ({"n_test": 31}, "too few rows"),
        ({"ensemble": "forrest"}, "did you mean 'forest'"),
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
