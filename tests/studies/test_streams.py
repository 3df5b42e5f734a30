import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB as ForeignNB

from fastens import datasets, online, studies
from fastens.drift import DDM, Scheduled
from fastens.learners import MLP, CategoricalNB
from fastens.studies import _models, _scripts
from tests.reference import rng

X, y = load_iris(return_X_y=True)
y = np.array(["c", "a", "b"])[y]
BOOSTED = ("adaptive-divboost", "keep", "replace")
SMALL = {
    "margins": {"targets": [0.5, 1.5]},
    "tradeoff": {"values": [0.1, 1], "n_train": [10, 40]},
    "adaptation": {"models": BOOSTED, "overlaps": [0, 2], "n_after": 12},
    "detection": {"models": BOOSTED, "n_test": 10},
}


def fit_and_score(model, stream):
    model.set_params(random_state=stream["random_state"]).fit(stream["X"], stream["y"])
    return model.score(stream["X_test"], stream["y_test"])


def test_draws_are_splitmix():
    keys = [0, 7, 2**64 - 1]
    assert _scripts.draw(keys, range(4)).tolist() == [
        [rng.draw(key, i) for i in range(4)] for key in keys
    ]


@pytest.mark.parametrize("name", SMALL)
def test_a_replicate_does_not_depend_on_its_block(name, tmp_path):
    run = getattr(studies, name)
    result = run(X, y, **SMALL[name], n_replicates=4, random_state=1, out=tmp_path)
    alone = pickle.loads(pickle.dumps(result._study)).run_block(3, 4)
    for column, values in result.records.query("replicate == 3").items():
        assert_array_equal(alone[column], values)
    again = run(X, y, **SMALL[name], n_replicates=4, random_state=1, n_jobs=2)
    assert_frame_equal(again.table, result.table)
    other = run(X, y, **SMALL[name], n_replicates=4, random_state=2)
    assert not other.table.equals(result.table)
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_margins_are_those_of_the_public_estimator():
    two = y == "b"
    result = studies.margins(X, two, targets=[0.5, 1], n_members=7, n_replicates=3, random_state=0)
    split, records = result.replicate(2), result.records.query("replicate == 2 and target == 0.5")
    model = online.OnlineDivBoost(MLP(), n_estimators=7, target_margin=0.5)
    assert_allclose(records["accuracy"], fit_and_score(model, split))
    right = model.predict_members(split["X_test"]) == split["y_test"][:, None]
    margins = (2 * right - 1) @ model.estimator_weights_ / np.abs(model.estimator_weights_).sum()
    assert_allclose(records["median_margin"], np.median(margins))
    assert_allclose(records["share"], [np.mean(margins <= m + 1e-12) for m in records["margin"]])


def test_tradeoff_is_that_of_the_public_estimator():
    two = y == "b"
    result = studies.tradeoff(X, two, **SMALL["tradeoff"], n_replicates=3, random_state=0)
    split = result.replicate(1)
    records = result.records.query("replicate == 1 and model == 'online-bagging' and value == 0.1")
    assert records["n_train"].tolist() == [10, 40]
    for row in records.itertuples():
        model, n = online.OnlineBagging(MLP(), rate=0.1), row.n_train
        start = {**split, "X": split["X"][:n], "y": split["y"][:n]}
        assert row.accuracy == pytest.approx(fit_and_score(model, start))
        share = np.mean(model.predict_members(split["X_test"]) == split["y_test"][:, None], axis=1)
        assert row.abs_margin == pytest.approx(np.abs(2 * share - 1).mean())
        assert row.disagreement == pytest.approx(2 * 15 / 14 * np.mean(share * (1 - share)))


@pytest.mark.parametrize("delay", [0, 10])
def test_adaptation_is_that_of_the_public_estimators(delay):
    result = studies.adaptation(
        X, y, **SMALL["adaptation"], delay=delay, n_replicates=3, random_state=0
    )
    oracle = Scheduled([75 + delay])
    models = {
        "keep": online.OnlineDivBoost(MLP()),
        "replace": online.ResetOnDrift(online.OnlineDivBoost(MLP()), detector=oracle),
        "adaptive-divboost": online.AdaptiveDivBoost(MLP(), detector=oracle),
    }
    for row in result.records.query("step == 12").itertuples():
        stream = result.replicate(row.replicate)[row.overlap]
        assert row.accuracy == pytest.approx(fit_and_score(models[row.model], stream))


def test_an_oracle_acts_only_after_its_delay():
    result = studies.adaptation("plane", models=BOOSTED, delay=5, n_replicates=5, random_state=0)
    accuracy = result.table.pivot(index=["step", "severity"], columns="model")["mean_accuracy"]
    assert_array_equal(accuracy.loc[:5, "adaptive-divboost"], accuracy.loc[:5, "keep"])
    assert (accuracy.loc[6, "adaptive-divboost"] != accuracy.loc[6, "keep"]).any()


def test_detection_is_that_of_the_public_estimators():
    detector = DDM(warning_threshold=1.2, drift_threshold=1.5)  # jumpy, so that there are alarms
    result = studies.detection(
        "plane", models="replace", detector=detector, n_replicates=6, random_state=0
    )
    assert result.records["alarms"].max() > 0
    for i, records in result.records.groupby("replicate"):
        stream = result.replicate(i)[6]
        model = online.ResetOnDrift(
            online.OnlineDivBoost(MLP()), detector=detector, random_state=stream["random_state"]
        )
        drifts = online.prequential(model, stream["X"], stream["y"]).drifts
        assert_array_equal(records["alarms"], np.searchsorted(drifts, records["step"]))
        accuracy = model.score(stream["X_test"], stream["y_test"])
        assert records["accuracy"].iloc[-1] == pytest.approx(accuracy)
    accuracy = result.table.set_index("step")["mean_accuracy"]
    assert accuracy[100] - accuracy[101] > 0.1  # the test rows follow the concept


def test_a_swapped_stream_uses_no_row_twice_and_keeps_the_overlap():
    table = np.random.default_rng(0).normal(size=(200, 6))
    result = studies.adaptation(table, table[:, 0] > 0, models="keep", overlaps=2, n_replicates=1)
    stream = result.replicate(0)[2]
    rows = np.vstack([stream["X"], stream["X_test"]])
    real = np.isclose(rows[..., None], stats.zscore(table).ravel(), 0, 1e-12).any(axis=-1)
    assert real[:100, :6].all()
    assert real[100:, :6].all(axis=0).sum() == 2
    assert_array_equal(real[:, :6], ~real[:, 6:])
    assert len(np.unique(rows[real])) == table.size


# The expected figures below come from an independent implementation: 15 MLPs on z-scored data.
# Both runs have sampling error, so a gap may reach sqrt(2) times one run's 99.9% half-width.
def assert_agrees(table, key, expected, decimals):
    half = table[f"high_{key}"] - table[f"mean_{key}"]
    tolerance = 2**0.5 * 3.29 / 1.96 * half + 0.5 * 10**-decimals
    assert (np.abs(table[f"mean_{key}"] - expected) <= tolerance).all(), table


@pytest.mark.parametrize(
    ("name", "medians", "accuracies"),
    [
        ("breast", [0.25, 0.50, 0.74, 1.00], [0.944, 0.957, 0.963, 0.969]),
        ("heart", [0.17, 0.35, 0.51, 0.88], [0.752, 0.797, 0.816, 0.820]),
    ],
)
def test_margins_follow_their_target(load_data, name, medians, accuracies):
    data, learner = load_data(name), MLP(standardize=False)
    result = studies.margins(
        data.X, data.y, targets=[0.25, 0.5, 0.75, 1.5], learner=learner, random_state=0
    )
    table = result.table.drop_duplicates("target")
    assert_agrees(table, "median_margin", medians, 2)
    assert_agrees(table, "accuracy", accuracies, 3)


def test_diversity_wins_only_after_a_moderate_change(load_data):
    data, learner = load_data("heart"), MLP(standardize=False)
    settings = {"models": BOOSTED, "overlaps": [0, 4, 13], "n_after": 10, "learner": learner}
    result = studies.adaptation(data.X, data.y, **settings, n_replicates=300, random_state=0)
    expected = [0.667, 0.702, 0.800, 0.615, 0.682, 0.818, 0.689, 0.674, 0.680]
    assert_agrees(result.table.query("step == 10"), "accuracy", expected, 3)

    paired = result.records.query("step == 10").pivot(
        index=["overlap", "replicate"], columns="model", values="accuracy"
    )
    for overlap, better, worse in [
        (0, "replace", "adaptive-divboost"),
        (0, "adaptive-divboost", "keep"),
        (4, "adaptive-divboost", "keep"),
        (4, "adaptive-divboost", "replace"),
        (13, "keep", "adaptive-divboost"),
        (13, "adaptive-divboost", "replace"),
    ]:
        gaps = paired.loc[overlap, better] - paired.loc[overlap, worse]
        assert stats.ttest_1samp(gaps, 0).confidence_interval().low > 0, (overlap, better, worse)


def test_a_categorical_learner_gets_categories():
    objects, labels = datasets.make_stagger(200, period=200, balanced=True, random_state=0)
    result = studies.tradeoff(
        objects,
        labels,
        models="online-bagging",
        values=1,
        learner="categorical-bayes",
        n_replicates=2,
        random_state=0,
    )
    accuracy = fit_and_score(online.OnlineBagging(CategoricalNB()), result.replicate(1))
    assert result.records["accuracy"].iloc[1] == pytest.approx(accuracy)


@pytest.mark.parametrize("name", _models.MODELS)
def test_every_named_model_takes_the_settings(name):
    model = _models.make_model(name, "mlp", n_members=4, detector=Scheduled([3]), random_state=9)
    parameters = model.get_params()
    assert parameters["random_state"] == 9
    assert all(value == 4 for key, value in parameters.items() if key.endswith("_estimators"))
    assert "detector" not in parameters or parameters["detector"].rows == [3]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("margins", {"targets": []}, "targets is empty"),
        ("margins", {"targets": 0}, "targets must be greater"),
        ("margins", {"n_train": 150}, "n_train must be at most 149"),
        ("margins", {"learner": "mpl"}, "did you mean 'mlp'"),
        ("margins", {"learner": ForeignNB()}, "online learner of fastens"),
        ("tradeoff", {"models": "dwm"}, "online-divboost, online-bagging"),
        ("adaptation", {"overlaps": 5}, "overlap must be at most 4"),
        ("adaptation", {"severities": 1}, "only Plane"),
        ("adaptation", {"n_after": 75}, "too few rows"),
        ("adaptation", {"delay": 50}, "delay must be at most 49"),
        ("adaptation", {"learner": CategoricalNB()}, "needs categories"),
        ("detection", {"n_test": 75}, "too few rows"),
        ("detection", {"detector": object()}, "detector must be"),
    ],
)
def test_bad_input_is_named(name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(studies, name)(X, y, **options)
