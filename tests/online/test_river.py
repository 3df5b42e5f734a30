"""The adapter, under river's own evaluation, pipelines and checks."""

import subprocess
import sys

import numpy as np
import pytest

from fastens import online
from fastens.learners import GaussianNB
from tests.online.models import make, stream

pytest.importorskip("river")
from river import checks, compose, evaluate, metrics, multiclass, preprocessing, tree


def rows(X, y):
    return [
        (dict(zip("edcba", x, strict=True)), k) for x, k in zip(X.tolist(), y.tolist(), strict=True)
    ]


@pytest.mark.parametrize("name", ["bayes", "divboost", "previous"])
def test_progressive_validation_agrees_with_prequential(name):
    X, y = stream(name)
    found = evaluate.progressive_val_score(
        rows(X, y), online.RiverClassifier(make(name)), metrics.Accuracy()
    )
    # river leaves out the first row, on which no model has an answer; we count it as wrong.
    assert found.get() * 199 == pytest.approx(online.prequential(make(name), X, y).accuracy * 200)


def test_in_a_pipeline_with_a_metric_of_probabilities():
    X, y = stream("divboost", n_classes=2)
    data = rows(np.nan_to_num(X[:100]), y[:100] == 50)
    pipeline = preprocessing.StandardScaler() | online.RiverClassifier(make("divboost"))
    score = evaluate.progressive_val_score(data, pipeline, metrics.ROCAUC()).get()
    assert score > 0.8
    assert evaluate.progressive_val_score(data, pipeline.clone(), metrics.ROCAUC()).get() == score


def test_a_clone_knows_nothing_unless_asked_to():
    model = online.RiverClassifier(GaussianNB())
    model.learn_one({"a": 1}, "x")
    assert model.model.classes_.tolist() == ["x"]
    assert model.clone().predict_proba_one({"a": 1}) == {}
    assert multiclass.OneVsRestClassifier(model).clone().classifier.predict_one({"a": 1}) is None
    twin = model.clone(include_attributes=True)
    twin.learn_one({"a": 2}, "y")
    assert twin.model.classes_.tolist() == ["x", "y"]
    assert model.predict_proba_one({"a": 2}) == {"x": 1}


def test_every_column_of_rivers_one_hot_encoder_is_learned(load_data):
    data, adapter = load_data("airlines"), online.RiverClassifier(GaussianNB())
    frame = data.frame[:3000]
    encoder = compose.SelectType(str) | preprocessing.OneHotEncoder()
    pipeline = (encoder + compose.SelectType(float)) | adapter
    for x, label in zip(frame.to_dict("records"), data.y.tolist(), strict=False):
        pipeline.learn_one(x, label)
    n_categories = frame.select_dtypes("category").nunique().sum()
    assert adapter.model_.n_features_in_ == 4 + n_categories > 400


def test_new_features_text_and_weights_reach_the_model():
    adapter = online.RiverClassifier(GaussianNB())
    adapter.learn_one({"a": 1.0}, "x")
    for color, label in [("red", "x"), ("blue", "y")]:
        adapter.learn_one({"a": 1.0, "color": color}, label, w=9)
    assert [adapter.predict_one({"color": color}) for color in ("red", "blue")] == ["x", "y"]
    assert adapter.predict_proba_one({})["x"] == pytest.approx(10 / 19)


@pytest.mark.parametrize("name", [None, "bayes"])
def test_rivers_checks(name):
    model = online.RiverClassifier(name and make(name))
    for check in checks.yield_checks(model):
        # The first row's order decides which feature gets which of an MLP's random weights.
        if name or check.__name__ != "check_shuffle_features_no_impact":
            check(model.clone())


def test_a_foreign_model_is_refused():
    with pytest.raises(TypeError, match="fastens's online models"):
        online.RiverClassifier(tree.HoeffdingTreeClassifier())


def test_without_river_only_the_adapter_fails():
    code = (
        "import sys; sys.modules['river'] = None; from fastens.online import *; print('imported');"
        "from fastens.online import RiverClassifier"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "imported\n"
    assert "fastens[river]" in done.stderr.splitlines()[-1]
