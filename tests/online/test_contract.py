"""What holds for every online model: no leaks, no dependence on calls, no harm from bad input."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from fastens import Votes
from fastens.online import prequential
from tests.online.models import MODELS, answers, make, restored, stream

# Backwards, so that this file and the one on the other worker compile different models first.
pytestmark = pytest.mark.parametrize("name", list(MODELS)[::-1])


def predictions(name, X, y, **options):
    return prequential(make(name), X, y, **options).predictions.tolist()


@pytest.mark.parametrize("n_classes", [2, 3, 24])
@pytest.mark.parametrize("delay", [0, 7])
def test_no_label_leaks(name, n_classes, delay):
    X, y = stream(name, n_classes=n_classes)
    expected = predictions(name, X, y, delay=delay)
    for t in (0, 1, 2, 40, 150):
        for future in (y[::-1], np.zeros_like(y), -np.arange(len(y)) % 20):
            found = predictions(name, X, np.r_[y[:t], future[t:]], delay=delay)
            assert found[: t + delay + 1] == expected[: t + delay + 1]
            assert found != expected


def test_no_later_row_leaks(name):
    X, y = stream(name)
    changed = np.r_[X[:80], 1000 + np.arange(X[80:].size).reshape(X[80:].shape)]  # new categories
    assert predictions(name, changed, y)[:80] == predictions(name, X, y)[:80]


def test_the_names_of_the_labels_do_not_matter(name):
    X, y = stream(name, n_classes=24)
    expected = predictions(name, X, y)[1:]
    for rename in (lambda k: 50 - k, lambda k: 51 - k, lambda k: -k, "c{}".format):
        found = predictions(name, X, np.array([rename(k) for k in y]))
        assert found[1:] == [rename(k) for k in expected]


@pytest.mark.parametrize("n_classes", [3, 24])
def test_one_call_many_calls_and_single_rows_agree(name, n_classes):
    X, y = stream(name, n_classes=n_classes)
    tested, pieces, arrays, dicts = (make(name) for _ in range(4))
    expected = prequential(tested, X, y).predictions.tolist()
    for rows in np.split(np.arange(len(y)), [1, 2, 9, 100, 101]):
        pieces.partial_fit(X[rows], y[rows])
    for i, x in enumerate(X):
        named = dict(zip("abcde", x.tolist(), strict=True))
        if i % 2:  # in another order, and with no key for a missing value
            named = {key: named[key] for key in "edcba" if not np.isnan(named[key])}
        shares = dicts.predict_proba_one(named)
        assert max(shares, key=shares.get, default=None) == expected[i]
        assert arrays.predict_one(x) == dicts.predict_one(named) == expected[i]
        arrays.learn_one(x, y[i])
        dicts.learn_one(named, y[i])
    whole = answers(make(name).partial_fit(X, y), X)
    expected = dict(zip(whole["classes_"], whole["predict_proba"][0], strict=True))
    assert arrays.predict_proba_one(X[0]) == pytest.approx(expected)
    for model in (tested, pieces, arrays, dicts):
        assert answers(model, X) == whole


def test_predicting_changes_nothing(name):
    X, y = stream(name)
    model = make(name).partial_fit(X[:110], y[:110])
    before = pickle.dumps(model)
    answers(model, 3 * X)
    model.predict_one(X[-1] + 99)
    assert pickle.dumps(model) == before
    model.partial_fit(X[110:], y[110:])
    assert answers(model, X) == answers(make(name).partial_fit(X, y), X)


@pytest.mark.parametrize("seed", [7, None])
def test_pickling_in_mid_stream(name, seed):
    X, y = stream(name, n_classes=5)
    model = paused = make(name, seed).partial_fit(X[:1], y[:1])
    for start in range(1, len(y), 13):
        paused = restored(paused).partial_fit(X[start : start + 13], y[start : start + 13])
    assert answers(paused, X) == answers(model.partial_fit(X[1:], y[1:]), X)


def test_fit_forgets_everything(name):
    X, y = stream(name)
    used = make(name).partial_fit(X[::-1, :3], y.astype(str))
    assert answers(used.fit(X, y), X) == answers(make(name).fit(X, y), X)


def test_no_label_is_invented(name):
    X, model = stream(name)[0], make(name)
    assert model.predict_one(X[0]) is None
    with pytest.raises(NotFittedError):
        model.predict(X)
    model.learn_one(X[0], "x")
    assert {*model.predict(X), *map(model.predict_one, X)} == {"x"}
    assert model.predict_proba(X).tolist() == [[1.0]] * len(X)


def test_declared_classes_change_no_prediction(name):
    X, y = stream(name)
    told, plain = make(name).partial_fit(X, y, classes=[0, 49, 99]), make(name).partial_fit(X, y)
    assert told.classes_.tolist() == [0, 48, 49, 50, 99]
    assert told.predict(X).tolist() == plain.predict(X).tolist()
    assert told.predict_proba(X)[:, 1:4].tolist() == plain.predict_proba(X).tolist()


def test_a_rejected_batch_leaves_the_model_as_it_was(name):
    X, y = stream(name)
    model = make(name).partial_fit(X[:50], y[:50])
    before, infinite = pickle.dumps(model), X.copy()
    infinite[199, 2] = np.inf
    for call, rows, labels, cause in [
        (model.partial_fit, infinite, y, "row 199, column 2"),
        (model.fit, infinite, y, "row 199, column 2"),
        (model.partial_fit, X[:, :4], y, "4 features"),
        (model.partial_fit, X, y[1:], "199 labels"),
        (model.partial_fit, X, np.r_[y[1:], np.nan], "missing label"),
        (model.partial_fit, X, np.r_[y[1:], 0.5], "continuous"),
        (model.partial_fit, X, [*y[1:], "a"], "mix"),
        (model.partial_fit, X[:0], y[:0], "0 sample"),
        (model.learn_one, infinite[199], 0, "column 2"),
        (model.learn_one, X[0, :4], 0, "5 features"),
        (model.learn_one, X[:1], 0, "5 features"),
        (model.learn_one, {1.0, 2.0, 3.0, 4.0, 5.0}, 0, "5 features"),
        (model.learn_one, {"a": 1}, 0, "no names"),
        (model.learn_one, X[0] + 99, None, "missing label"),
        (model.learn_one, X[0] + 99, "a", "mix"),
        (model.learn_one, X[0], [0, 1], "one label"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            call(rows, labels)
        assert pickle.dumps(model) == before


def test_frames_and_dicts_are_matched_by_name(name):
    X, y = stream(name)
    frame, model = pd.DataFrame(X, columns=list("abcde")), make(name)
    model.learn_one(frame.iloc[0].to_dict(), y[0])
    model.learn_one(frame.iloc[1, ::-1], y[1])
    model.partial_fit(frame.iloc[2:, ::-1], y[2:])
    assert answers(model, frame) == answers(make(name).partial_fit(X, y), X)
    with pytest.raises(ValueError, match="has the columns"):
        model.predict(frame.rename(columns={"a": "f"}))


def test_threads_may_share_a_model(name):
    X, y = stream(name)
    model = make(name).partial_fit(X, y)
    expected = model.predict_proba(X)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.predict_proba, [X] * 12):
            assert (found == expected).all()

    def work(label):
        model.partial_fit(X[:5], [label] * 5)
        model.learn_one(X[5], label)
        assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
        assert {*model.predict(X), label} <= set(model.classes_)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    assert model.n_samples_seen_ == len(y) + 40 * 6
    assert model.classes_.tolist() == [*range(40), 48, 49, 50]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_votes_from_the_estimator(name, n_classes):
    X, y = stream(name, n_classes=n_classes)
    model = make(name).partial_fit(X, y)
    votes = Votes.from_estimator(model if hasattr(model, "predict_members") else [model], X, y)
    assert votes.n_members == len(getattr(model, "estimator_weights_", [1]))
    if "soft" not in model.get_params().values() and name not in {"stacking", "kbs", "bcmc"}:
        decided = np.abs(votes.margins()) > 1e-9
        assert decided.mean() > 0.5
        assert ((votes.margins() > 0) == (model.predict(X) == y))[decided].all()
