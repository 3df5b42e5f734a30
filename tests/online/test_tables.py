"""Every online model takes real tables, and none cares how they are cut or held."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import pytest

import fastens
from fastens.learners import MLP, CategoricalNB, GaussianNB, HoeffdingTree, LinearSVM
from fastens.online import WithPreviousLabel, prequential
from tests.online.models import answers, each_model, make, mixed_stream, restored


def row_by_row(model, rows, y):
    predictions = []
    for x, label in zip(rows, y.tolist(), strict=True):
        predictions.append(model.predict_one(x))
        model.learn_one(x, label)
    return predictions


def in_chunks(X, y, size):
    return ((X[i : i + size], y[i : i + size]) for i in range(0, len(y), size))


def check_frame_chunks_and_dicts(name, frame, y):
    whole, chunked, single = (make(name) for _ in range(3))
    expected = prequential(whole, frame, y).predictions.tolist()
    assert prequential(chunked, in_chunks(frame, y, 37)).predictions.tolist() == expected
    assert row_by_row(single, frame.to_dict("records"), y) == expected
    assert answers(whole, frame) == answers(chunked, frame) == answers(single, frame)


@each_model
def test_a_frame_its_chunks_and_its_dicts_agree(name):
    frame, y, _ = mixed_stream(name)
    frame.loc[:80, ["a", "b"]] = None  # so what they hold is known only in mid-stream
    check_frame_chunks_and_dicts(name, frame, y)


@each_model
def test_a_frame_its_chunks_and_its_dicts_agree_on_airlines(name, load_data):
    data = load_data("airlines")
    check_frame_chunks_and_dicts(name, data.frame[:800], data.y[:800])


def with_late_keys(frame):
    first_rows = {"a": 0, "b": 0, "c": 30, "d": 61, "e": 120}
    return [
        {key: value for key, value in row.items() if i >= first_rows[key]}
        for i, row in enumerate(frame.to_dict("records"))
    ]


@each_model
@pytest.mark.parametrize("delay", [0, 9])
def test_late_keys_are_learned_however_the_stream_is_cut(name, delay):
    frame, y, _ = mixed_stream(name)
    rows, (whole, chunked, single) = with_late_keys(frame), (make(name) for _ in range(3))
    expected = prequential(whole, rows, y, delay=delay).predictions.tolist()
    assert prequential(chunked, in_chunks(rows, y, 7), delay=delay).predictions.tolist() == expected
    assert row_by_row(single, rows, y) == expected or delay
    assert answers(whole, frame) == answers(chunked, frame.to_dict("records"))
    assert answers(whole, frame) == answers(restored(single), frame)
    assert answers(whole, frame) != answers(whole, frame[["a", "b"]])


@pytest.mark.parametrize("name", ["bayes", "bagging", "adaptive", "tree", "aceboost"])
def test_a_late_key_is_missing_in_the_earlier_rows(name):
    frame, y, _ = mixed_stream(name)
    rows = with_late_keys(frame)
    assert (
        row_by_row(make(name), rows, y)
        == prequential(make(name), pd.DataFrame(rows), y).predictions.tolist()
    )


@each_model
def test_what_is_new_at_prediction_is_ignored(name):
    frame, y, _ = mixed_stream(name)
    model = make(name).partial_fit(frame, y)
    before, row = pickle.dumps(model), {"a": 1.0, "d": "level 3"}
    assert model.predict_proba_one(row | {"b": "new", "z": 5}) == model.predict_proba_one(row)
    assert answers(model, frame.assign(b="new", z=5)) == answers(model, frame.assign(b=None))
    assert pickle.dumps(model) == before


@each_model
def test_a_saved_model_goes_on_with_its_schema(name, tmp_path):
    frame, y, _ = mixed_stream(name)
    rows = with_late_keys(frame)
    model = make(name).partial_fit(rows[:100], y[:100])
    fastens.save(model, tmp_path / "model")
    loaded = fastens.load(tmp_path / "model")
    assert row_by_row(loaded, rows[100:], y[100:]) == row_by_row(model, rows[100:], y[100:])
    assert answers(loaded, frame) == answers(model, frame)
    assert loaded.categories_ == model.categories_ != {}


@each_model
def test_a_first_row_may_have_no_key(name, tmp_path):
    model = make(name)
    model.learn_one({}, "x")
    fastens.save(model, tmp_path / "model")
    model = fastens.load(tmp_path / "model")
    assert model.predict_one({}) == model.predict_one({"a": 1}) == "x"
    y = np.random.default_rng(0).choice(["x", "y"], 200)
    model.partial_fit([{"color": "red" if label == "x" else "blue"} for label in y], y)
    assert model.predict([{"color": "red"}, {"color": "blue"}]).tolist() == ["x", "y"]


def random_function(n_classes, n_rows=6000):
    rng = np.random.default_rng(n_classes)
    level = rng.integers(40, size=n_rows)
    frame = pd.DataFrame({"noise": rng.normal(size=n_rows), "code": level.astype(str)})
    return frame, rng.integers(n_classes, size=40)[level]


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(
    "model",
    [HoeffdingTree(), GaussianNB(), LinearSVM(C=0.1, random_state=0), MLP(random_state=0)],
    ids=repr,
)
def test_a_random_function_of_forty_categories(model, n_classes):
    frame, y = random_function(n_classes)
    assert model.fit(frame[:4000], y[:4000]).score(frame[4000:], y[4000:]) > 0.95
    assert (
        prequential(type(model)(**model.get_params()), frame, y).curve["accuracy"].iloc[-1] > 0.95
    )


def test_a_tree_splits_on_categories_that_naive_bayes_cannot_combine():
    frame, y = random_function(2, 20_000)
    y = np.where(frame["noise"] > 0.5, 1 - y, y)
    assert GaussianNB().fit(frame, y).score(frame, y) < 0.75
    assert HoeffdingTree().fit(frame, y).score(frame, y) > 0.95


def test_a_tree_does_not_split_on_an_identifier():
    y = np.random.default_rng(0).integers(2, size=5000)
    assert HoeffdingTree().fit([[f"id {i}"] for i in range(5000)], y).n_leaves_ == 1


def test_categories_past_the_limit_are_hashed_in_bounded_memory(tmp_path):
    rng = np.random.default_rng(0)
    ids = [{"id": f"user {i}"} for i in range(30_000)] + [{"id": "late"}] * 300
    y = np.r_[rng.random(30_000) < 0.2, [True] * 300]
    model, single = HoeffdingTree(max_leaves=1), HoeffdingTree(max_leaves=1)
    size = len(pickle.dumps(model.partial_fit(ids[:15_000], y[:15_000])))
    assert len(pickle.dumps(model.partial_fit(ids[15_000:], y[15_000:]))) < size + 100
    assert len(model.categories_["id"]) == 1000
    fastens.save(model, tmp_path / "model")
    assert fastens.load(tmp_path / "model").predict([ids[-1], ids[-301]]).tolist() == [True, False]
    assert (
        row_by_row(single, ids[:2500], y[:2500])
        == prequential(HoeffdingTree(max_leaves=1), ids[:2500], y[:2500]).predictions.tolist()
    )


def test_earlier_labels_are_categories_to_categorical_bayes():
    y = np.arange(400) // 20 % 2
    rows = [{"a": "same"} if i < 50 else {"a": "same", "b": "late"} for i in range(400)]
    assert prequential(WithPreviousLabel(CategoricalNB(), max_classes=2), rows, y).accuracy > 0.85


def test_a_frame_may_gain_a_column_but_not_lose_one():
    model = GaussianNB().partial_fit(pd.DataFrame({"a": [0.0, 0.0]}), ["x", "y"])
    model.partial_fit(pd.DataFrame({"b": ["u", "v"], "a": [0.0, 0.0]}), ["x", "y"])
    assert (model.n_features_in_, model.feature_names_in_.tolist()) == (2, ["a", "b"])
    assert model.predict_one({"b": "v"}) == "y"
    with pytest.raises(ValueError, match="missing"):
        model.predict(pd.DataFrame({"b": ["u"]}))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_rows_with_pandas_default_labels_go_by_position():
    frame, y, _ = mixed_stream("bayes")
    bare = frame.set_axis(range(5), axis=1)
    model, twin = (GaussianNB().fit(frame, y) for _ in range(2))
    assert answers(model, bare) == answers(model, frame)
    assert model.predict_proba_one(bare.iloc[0]) == model.predict_proba_one(frame.iloc[0])
    model.partial_fit(bare, y).learn_one(bare.iloc[0], y[0])
    twin.partial_fit(frame, y).learn_one(frame.iloc[0], y[0])
    assert answers(model, frame) == answers(twin, frame)


def test_not_a_time_is_missing_in_one_row():
    model = GaussianNB().fit([{"a": 1, "b": 2}, {"a": 3, "b": 4}], [0, 1])
    assert model.predict_proba_one({"a": pd.NaT, "b": 4}) == model.predict_proba_one({"b": 4})


def test_times_of_day_are_saved_as_categories(tmp_path):
    frame = pd.DataFrame({"at": pd.Categorical([dt.time(9), dt.time(17, 30)])})
    fastens.save(model := GaussianNB().fit(frame, [0, 1]), tmp_path / "model.npz")
    assert fastens.load(tmp_path / "model.npz").categories_ == model.categories_
