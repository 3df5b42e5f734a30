"""Row weights in a stream. Each model's use of them is checked against its twin."""

import pickle

import numpy as np
import pytest

from fastens.learners import GaussianNB, HoeffdingTree
from fastens.online import prequential
from tests.online.models import answers, each_model, make, mixed_stream

WEIGHTS = np.random.default_rng(0).choice([0, 0.5, 1, 3], 200)


@each_model
def test_calls_chunks_and_single_rows_agree(name):
    frame, y, _ = mixed_stream(name)
    whole, chunked, single = (make(name) for _ in range(3))
    whole.partial_fit(frame, y, sample_weight=WEIGHTS)
    cuts = [slice(i, i + 3) for i in range(0, 200, 3)]
    prequential(chunked, ((frame[cut], y[cut], WEIGHTS[cut]) for cut in cuts), delay=5)
    for x, label, w in zip(frame.to_dict("records"), y, WEIGHTS, strict=True):
        single.learn_one(x, label, w=w)
    assert answers(whole, frame) == answers(chunked, frame) == answers(single, frame)
    assert answers(whole, frame) != answers(make(name).partial_fit(frame, y), frame)


@each_model
def test_a_row_of_weight_zero_leaves_no_trace(name):
    frame, y, _ = mixed_stream(name)
    kept, weighted, plain = WEIGHTS > 0, make(name), make(name)
    odd = frame.assign(b=frame["b"].where(kept, "only here"))
    found = prequential(weighted, odd, np.where(kept, y, 99), sample_weight=kept)
    expected = prequential(plain, frame[kept], y[kept])
    assert found.predictions[kept].tolist() == expected.predictions.tolist()
    for score in ("accuracy", "kappa", "no_change_accuracy"):
        assert getattr(found, score) == pytest.approx(getattr(expected, score))
    assert answers(weighted, frame) == answers(plain, frame)
    assert weighted.categories_ == plain.categories_


def test_naive_bayes_takes_a_weight_for_repeats():
    frame, y, _ = mixed_stream("bayes")
    counts = (2 * WEIGHTS).astype(int)
    repeated = GaussianNB().partial_fit(frame.loc[frame.index.repeat(counts)], y.repeat(counts))
    weighted = GaussianNB().partial_fit(frame, y, sample_weight=counts)
    np.testing.assert_allclose(weighted.predict_proba(frame), repeated.predict_proba(frame))


def test_a_hoeffding_tree_fits_weights_as_it_learns_them():
    frame, y, _ = mixed_stream("tree")
    y, weights = y != y[0], 1 + WEIGHTS  # with a late class, the first bounds would differ
    fitted = make("tree").fit(frame, y, sample_weight=weights)
    assert (
        answers(fitted, frame)["predict"]
        == answers(make("tree").partial_fit(frame, y, None, weights), frame)["predict"]
    )
    assert fitted.n_leaves_ > make("tree").fit(frame, y).n_leaves_
    assert HoeffdingTree().fit([[0]] * 3, list("aab"), [1, 1, 5]).predict([[0]]).tolist() == ["b"]


def test_scores_are_weighted():
    frame, y, _ = mixed_stream("bayes")
    weights = WEIGHTS + 0.25
    run = prequential(GaussianNB(), frame, y, sample_weight=weights, window=100)
    right = np.ma.filled(run.predictions == y, False)
    assert run.accuracy == pytest.approx(np.average(right, weights=weights))
    assert run.curve["accuracy"][1] == pytest.approx(np.average(right[100:], weights=weights[100:]))
    assert run.no_change_accuracy == pytest.approx(np.average(y[1:] == y[:-1], weights=weights[1:]))
    assert run.curve["row"].tolist() == [100, 200]


@pytest.mark.parametrize(
    ("weight", "cause"),
    [(-1, "negative"), (np.nan, "finite"), (np.inf, "finite"), (1e13, "at most"), ("a", "numbers")],
)
def test_a_bad_weight_is_refused_and_changes_nothing(weight, cause):
    model = GaussianNB().partial_fit([[0], [1]], [0, 1])
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=cause):
        model.learn_one([2], 2, w=weight)
    with pytest.raises(ValueError, match=cause):
        model.partial_fit([[2], [3]], [2, 3], sample_weight=[1, weight])
    assert pickle.dumps(model) == before


def test_no_weight_at_all():
    model = GaussianNB()
    model.learn_one([0], "a", w=0)
    assert model.predict_one([0]) is None
    with pytest.raises(ValueError, match="every sample_weight is zero"):
        prequential(model, [[0], [1]], [0, 1], sample_weight=[0, 0])


@pytest.mark.parametrize("size", [1, 3, 200])
def test_a_row_of_weight_zero_adds_no_key(size):
    frame, y, _ = mixed_stream("divboost")
    weights = np.r_[0, 0, WEIGHTS[2:]]
    junk = dict.fromkeys("zyxwvut", 1.0)
    rows = [x if w else junk for x, w in zip(frame.to_dict("records"), weights, strict=True)]
    cuts = [slice(i, i + size) for i in range(0, 200, size)]
    chunked, single = make("divboost"), make("divboost")
    prequential(chunked, ((rows[cut], y[cut], weights[cut]) for cut in cuts), delay=5)
    for x, label, w in zip(rows, y, weights, strict=True):
        single.learn_one(x, label, w=w)
    assert chunked.n_features_in_ == 5
    assert answers(chunked, rows) == answers(single, rows)
