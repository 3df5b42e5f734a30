"""Test-then-train scores, against scikit-learn's metrics and `Votes`."""

import itertools
import signal
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from fastens import Votes
from fastens._engine.machine import Machine
from fastens.learners import MLP, GaussianNB
from fastens.online import OnlineDivBoost, prequential
from tests.online.models import answers, each_model, make, stream


def chunks(X, y, cuts):
    return zip(np.split(X, cuts), np.split(y, cuts), strict=True)


@pytest.mark.parametrize("delay", [0, 3])
def test_scores_match_scikit_learn(delay):
    X, y = stream("divboost", 250, n_classes=4)
    run = prequential(make("divboost"), X, y, window=100, delay=delay)
    predicted, lag = run.predictions.filled(-1), delay + 1
    assert np.flatnonzero(run.predictions.mask).tolist() == list(range(lag))
    accuracy, no_change = accuracy_score(y, predicted), accuracy_score(y[lag:], y[:-lag])
    assert (run.n_samples, run.accuracy, run.no_change_accuracy) == (250, accuracy, no_change)
    assert run.kappa == pytest.approx(cohen_kappa_score(y, predicted))
    assert run.kappa_temporal == pytest.approx((accuracy - no_change) / (1 - no_change))
    right = predicted == y
    assert run.curve["row"].tolist() == [100, 200, 250]
    assert run.curve["accuracy"].tolist() == [right[i : i + 100].mean() for i in (0, 100, 200)]
    assert run.curve["prequential_accuracy"].tolist() == [right[:i].mean() for i in (100, 200, 250)]


def next_votes(model, X, y):
    """The measures of each row's votes, just before it is learned."""
    for x, label in zip(X, y, strict=True):
        members, weights = model.predict_members([x]), model.estimator_weights_
        votes = Votes(np.r_[members, np.full_like(members, label)], [label] * 2, weights)
        votes = votes.subset(rows=[0])
        measures = votes.diversity(["disagreement", "double_fault"])
        margin = votes.margins()[0]
        yield measures | {"margin": margin, "abs_margin": abs(margin), "n_members": members.size}
        model.learn_one(x, label)


@pytest.mark.filterwarnings("ignore:y has the labels")
@pytest.mark.parametrize("name", ["divboost-diverse", "adaboost", "dwm", "replace"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_curve_matches_votes(name, n_classes):
    X, y = stream(name, 160, n_classes)
    rows, labels = np.r_[X[::-8], X], np.r_[y[::-8], y]
    model, stepped = (make(name).partial_fit(rows[:20], labels[:20]) for _ in range(2))
    curve = prequential(model, X, y, window=50).curve
    each = pd.DataFrame(next_votes(stepped, X, y))
    expected = each.groupby(each.index // 50).mean()
    pd.testing.assert_frame_equal(curve[expected.columns], expected, check_index_type=False)


@each_model
@pytest.mark.parametrize("delay", [0, 5, 60, 1000])
def test_chunks_make_no_difference(name, delay):
    X, y = stream(name, n_classes=5)
    options = {"window": 30, "delay": delay, "holdout": (X[::7], y[::7])}
    one, many = make(name), make(name)
    whole = prequential(one, X, y, **options)
    cut = prequential(many, chunks(X, y, [0, 1, 3, 3, 30, 31, 140]), **options)
    assert repr(cut) == repr(whole)
    assert cut.predictions.tolist() == whole.predictions.tolist()
    assert cut.drifts.tolist() == whole.drifts.tolist()
    pd.testing.assert_frame_equal(cut.curve, whole.curve, check_exact=True)
    assert answers(one, X) == answers(many, X) == answers(make(name).partial_fit(X, y), X)


@each_model
@pytest.mark.parametrize("delay", [0, 9])
def test_delay_and_holdout_match_a_plain_loop(name, delay):
    (X, y), model = stream(name, 130), make(name)
    held = X[::3] + 1, np.r_[y[::3][1:], 99]
    predicted, tested = [], []
    for i, x in enumerate(X):
        predicted.append(model.predict_one(x))
        if i >= delay:
            model.learn_one(X[i - delay], y[i - delay])
        if i + 1 in (50, 100, 130):
            tested.append(model.score(*held))
    run = prequential(make(name), X, y, window=50, delay=delay, holdout=held)
    assert run.predictions.tolist() == predicted
    assert run.curve["holdout_accuracy"].tolist() == tested


def test_drifts_are_rows_of_this_run():
    X, y = stream("replace")
    model = make("replace").partial_fit(X[:100], y[:100])
    assert prequential(model, X[100:], y[100:], delay=5).drifts.tolist() == [40]
    assert model.drifts_.tolist() == [70, 140]


def test_undefined_scores_are_nan():
    run = prequential(GaussianNB(), [[0], [1], [2]], ["a"] * 3, keep_predictions=False)
    assert (run.predictions, run.accuracy, run.no_change_accuracy) == (None, 2 / 3, 1)
    assert np.isnan([run.kappa_temporal, *run.curve["disagreement"]]).all()
    assert np.isnan(prequential(GaussianNB(), [[0]], ["a"]).no_change_accuracy)


def test_the_plot_draws_the_curve():
    from matplotlib.figure import Figure

    run = prequential(make("replace"), *stream("replace"), window=50)
    lines = run.plot(Figure().subplots()).get_lines()
    assert run.curve["accuracy"].tolist() in [list(line.get_ydata()) for line in lines]


X, Y = stream("bayes", 30)


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X,), {}, "give y"),
        ((X.tolist(),), {}, "pair"),
        (([(X[0], Y[0])],), {}, "pair"),
        (([(X, None)],), {}, "pair"),
        (([(3, Y)],), {}, "2D array"),
        (([],), {}, "no rows"),
        ((X, Y[1:]), {}, "29 labels"),
        ((X, Y), {"window": 0}, "window"),
        ((X, Y), {"window": 10**30}, "window"),
        ((X, Y), {"delay": -1}, "delay"),
        ((X, Y), {"holdout": X}, "pair"),
        ((X, Y), {"holdout": 0.2}, "pair"),
        ((X, Y), {"holdout": (X[:, :2], Y)}, "2 features"),
        ((X, Y), {"holdout": (X, Y.astype(str))}, "mix"),
    ],
)
def test_bad_input_is_refused_before_any_learning(trained, arguments, options, cause):
    model = GaussianNB().partial_fit(X[:5], Y[:5]) if trained else GaussianNB()
    before = answers(model, X) if trained else dict(vars(model))
    with pytest.raises((ValueError, TypeError), match=cause):
        prequential(model, *arguments, **options)
    assert (answers(model, X) if trained else vars(model)) == before


def test_a_bad_chunk_keeps_what_was_learned():
    model = GaussianNB()
    with pytest.raises(ValueError, match="features"):
        prequential(model, [(X, Y), (X[:, :2], Y)], delay=25)
    assert answers(model, X) == answers(GaussianNB().partial_fit(X[:5], Y[:5]), X)


def test_memory_is_flat():
    def peak(n_chunks):
        tracemalloc.start()
        try:
            run = prequential(
                GaussianNB(), [chunk] * n_chunks, window=10**5, delay=9, keep_predictions=False
            )
            assert run.n_samples == n_chunks * 20_000
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    chunk = stream("bayes", 20_000)
    peak(1)  # compiles and imports
    assert peak(100) < peak(5) + 200_000  # a byte for each row would be ten times this


@pytest.mark.parametrize("endless", [False, True], ids=["array", "generator"])
def test_ctrl_c_stops_a_run_and_leaves_a_sound_model(endless, monkeypatch):
    X, y = stream("divboost", 300_000)
    model = OnlineDivBoost(MLP(64), 500, random_state=0).partial_fit(X[:9], y[:9])
    prequential(model, X[9:20], y[9:20])
    y[-1] = 0
    source = [itertools.repeat((X[20:], y[20:]))] if endless else [X[20:], y[20:]]
    play, calls = Machine._play_events, itertools.count(1)

    def interrupted(*arguments):
        result = play(*arguments)
        if next(calls) == 3:  # a signal that comes during a kernel is handled as it returns
            signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(Machine, "_play_events", interrupted)
    with pytest.raises(KeyboardInterrupt):
        prequential(model, *source, keep_predictions=False)
    n = model.n_samples_seen_
    assert 20 < n < 10_000  # the kernel's calls are short
    assert 0 not in model.classes_
    again = OnlineDivBoost(MLP(64), 500, random_state=0).partial_fit(X[:n], y[:n])
    assert answers(model, X[:20]) == answers(again, X[:20])


def test_divboost_on_electricity(load_data):
    data = load_data("electricity")
    assert prequential(OnlineDivBoost(MLP(), random_state=0), data.X, data.y).accuracy >= 0.91


def test_the_margin_of_a_third_class_on_first_sight():
    X, y = stream("divboost", 60, n_classes=2)
    model = make("divboost").partial_fit(X, y)
    row = X[[np.abs(Votes.from_estimator(model, X, y).margins()).argmin()]]
    leader = model.predict_proba(row).max()
    assert leader < 0.9
    assert prequential(model, row, [7]).curve["margin"][0] == pytest.approx(-leader)
