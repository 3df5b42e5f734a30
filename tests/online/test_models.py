"""What is particular to AceBoost, ADOB, BOLE, DDD and `WithPreviousLabel`."""

import numpy as np
import pytest

from fastens.drift import DDM, Scheduled
from fastens.learners import HoeffdingTree
from fastens.online import ADOB, BOLE, AceBoost, prequential
from tests.online.models import make, stream
from tests.reference.stream import Stream


def run_beside_twin(model, X, y):
    predictions = prequential(model, X, y).predictions.tolist()
    twin = Stream(model, X.shape[1], model.seed_)
    for x, label, predicted in zip(X, y, predictions, strict=True):
        assert twin.predict(x) == predicted
        twin.learn(x, label)
    return twin.model


def turning_plane(angle, n_rows=4000, noise=0.05):
    """A plane that turns half way, which relabels angle / pi of the rows."""
    rng = np.random.default_rng(0)
    X, turn = rng.normal(size=(n_rows, 2)), angle * (np.arange(n_rows) >= n_rows // 2)
    return X, (X[:, 0] * np.cos(turn) + X[:, 1] * np.sin(turn) > 0) ^ (rng.random(n_rows) < noise)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_aceboost_reports_what_its_twin_does(n_classes):
    model = make("aceboost")
    twin = run_beside_twin(model, *stream("aceboost", 400, n_classes))
    np.testing.assert_allclose(model.drift_report_, twin.report)
    assert model.drift_report_["width"].max() > model.buffer_size + 1  # the ring went round


def test_aceboost_reports_a_known_change():
    def first_report(angle):
        model = make("aceboost").set_params(estimator__C=0.001, detector=DDM(min_samples=500))
        return model.fit(*turning_plane(angle)).drift_report_.iloc[0]

    mild, severe = first_report(np.pi / 4), first_report(np.pi)
    assert 2000 < severe["position"] < mild["position"] < 3000
    assert severe["position"] < 2100
    assert 1 < severe["width"] < mild["width"]
    # The error rises from about 0.07 to 0.275, half of the way to chance; or to beyond chance.
    assert mild["severity"] == pytest.approx(0.5, abs=0.2)
    assert severe["severity"] == 1


def test_aceboost_reports_nothing_before_a_drift():
    report = AceBoost().fit([[0], [1]], [0, 1]).drift_report_
    assert (len(report), list(report)) == (0, ["position", "width", "severity"])


def test_aceboost_at_a_scheduled_alarm():
    model = make("aceboost").set_params(detector=Scheduled([150], detector=DDM()))
    twin = run_beside_twin(model, *turning_plane(np.pi, 290))
    np.testing.assert_allclose(model.drift_report_, twin.report)
    assert 150 in model.drifts_


def test_each_of_ddds_ensembles_can_win():
    outcomes = set()
    for seed in range(3):
        model = make("ddd", seed).set_params(detector=Scheduled(period=50), min_samples=2)
        outcomes |= {*run_beside_twin(model, *stream("ddd", 400, 2, seed)).outcomes}
    assert outcomes == {"new", "old"}


def test_ddd_over_divboost():
    model = make("ddd").set_params(ensemble="divboost", low_diversity=1.5, high_diversity=0.5)
    assert run_beside_twin(model, *stream("ddd")).outcomes


def test_several_previous_labels():
    run_beside_twin(make("previous").set_params(n_lags=3, max_classes=3), *stream("previous"))


def test_the_previous_label_predicts_what_the_features_cannot():
    X, y = np.zeros((600, 1)), np.arange(600) % 3
    model = make("previous")
    assert prequential(model, X, y).accuracy > 0.9
    assert set(model.predict(X)) == {0}
    model = make("previous").set_params(max_classes=2).fit(X[:2], y[:2])
    with pytest.raises(ValueError, match="max_classes is 2"):
        model.learn_one([0], 2)
    assert model.classes_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("model", "moa"),
    [(HoeffdingTree(), 0.803), (ADOB(random_state=0), 0.889), (BOLE(random_state=0), 0.906)],
    ids=["tree", "adob", "bole"],
)
def test_electricity_against_moa(model, moa, load_data):
    data = load_data("electricity")
    assert prequential(model, data.X, data.y).accuracy >= moa - 0.01
