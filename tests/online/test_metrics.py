"""The metrics of `prequential`, against scikit-learn's and the kernels' twins."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from fastens.learners import GaussianNB
from fastens.online import PrequentialResult, prequential
from fastens.online._metrics import METRICS, Metrics
from fastens_kernels.online import metrics as kernels
from tests.online.models import answers, make, stream
from tests.reference import metrics as twin

pytestmark = pytest.mark.filterwarnings(
    "ignore:y_pred contains classes not in y_true", "ignore:A single label was found"
)


def expected(run, classes, y, weights, rows=slice(None), positive=None):
    """scikit-learn's metrics of those of the rows that count."""
    rows = np.arange(len(y))[rows]
    rows = rows[~run.predictions.mask[rows] & (weights[rows] > 0)]
    y, predicted, given = y[rows], run.predictions.data[rows], run.probabilities[rows]
    weighted = {"sample_weight": weights[rows]}
    positive = classes[1] if positive is None and len(classes) == 2 else positive
    labels = None if positive is None else [positive]
    precision, recall, f1, _ = sk.precision_recall_fscore_support(
        y, predicted, labels=labels, average="macro", zero_division=0, **weighted
    )
    areas = [
        sk.roc_auc_score(y == label, given[:, k], **weighted)
        for k, label in enumerate(classes)
        if label in (labels or y)
    ]
    squares = ((given - (y[:, None] == classes)) ** 2).sum(axis=1)
    return {
        "log_loss": sk.log_loss(y, given, labels=classes, **weighted),
        "brier": np.average(squares, weights=weights[rows])
        if len(classes) > 2
        else sk.brier_score_loss(y == classes[1], given[:, 1], **weighted),
        "roc_auc": np.mean(areas),
        "f1": f1,
        "precision": precision,
        "recall": recall,
        "balanced_accuracy": sk.balanced_accuracy_score(y, predicted, **weighted),
    }


def assert_close(found, wanted):
    for name, value in wanted.items():
        assert found[name] == pytest.approx(value, abs=2e-3 if name == "roc_auc" else 1e-6), name


def some_weights(n_rows):
    return np.random.default_rng(1).choice([0, 0.3, 1, 2.7], n_rows)


@pytest.mark.parametrize("name", ["bayes", "divboost-diverse"])
@pytest.mark.parametrize(
    ("n_classes", "delay", "is_weighted", "positive"),
    [(2, 0, False, None), (2, 5, True, 49), (4, 0, False, None), (4, 5, True, None)],
)
def test_metrics_match_scikit_learn(name, n_classes, delay, is_weighted, positive):
    X, y = stream(name, 500, n_classes)
    model, weights = make(name), some_weights(500) if is_weighted else np.ones(500)
    options = {"delay": delay, "sample_weight": weights if is_weighted else None, "window": 200}
    run = prequential(
        model, X, y, metrics=METRICS, pos_label=positive, keep_probabilities=True, **options
    )
    assert list(run.scores) == list(METRICS)
    assert_close(run.scores, expected(run, model.classes_, y, weights, positive=positive))
    assert len(run.curve) == 3
    for i, point in run.curve.iterrows():
        rows = slice(200 * i, 200 * i + 200)
        assert_close(point, expected(run, model.classes_, y, weights, rows, positive))
    assert run.majority_accuracy == pytest.approx(np.bincount(y, weights).max() / weights.sum())
    assert run.n_unpredicted == run.predictions.mask.sum() > delay


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"]])
def test_the_later_of_two_classes_is_positive_whichever_comes_first(labels):
    X, y = stream("bayes", 200, 2)
    y, model = np.array(labels)[y - 49], GaussianNB()
    run = prequential(model, X, y, metrics=METRICS, keep_probabilities=True)
    assert run.pos_label == "b"
    assert_close(run.scores, expected(run, model.classes_, y, np.ones(200)))


def test_a_late_class_can_be_the_positive_one():
    X, y = stream("bayes", 400, 3)
    model = GaussianNB()
    run = prequential(
        model, X, y, window=100, metrics=METRICS, pos_label=48, keep_probabilities=True
    )
    assert_close(run.scores, expected(run, model.classes_, y, np.ones(400), positive=48))
    assert run.curve.loc[0, ["roc_auc", "f1", "precision", "recall"]].isna().all()


def test_a_class_that_was_only_announced_has_a_column_and_can_be_positive():
    model = GaussianNB().partial_fit([[0]], ["a"], classes=["a", "b"])
    run = prequential(model, [[1], [2]], ["a", "a"], metrics="f1", keep_probabilities=True)
    assert (run.probabilities.tolist(), run.pos_label) == ([[1, 0], [1, 0]], "b")
    assert np.isnan(run.scores["f1"])


@pytest.mark.parametrize("name", ["bayes", "divboost", "bagging"])
@pytest.mark.parametrize("delay", [0, 2])
def test_kept_probabilities_are_those_given_before_each_row_is_learned(name, delay):
    X, y = stream(name, 60, 3)
    y[:6], weights = 50, np.ones(60)
    y[2], weights[2] = 49, 0
    model, other = make(name), make(name)
    run = prequential(model, X, y, delay=delay, sample_weight=weights, keep_probabilities=True)
    for i, row in enumerate(run.probabilities):
        given = other.predict_proba_one(X[i])
        wanted = [given.get(label, 0 if given else np.nan) for label in model.classes_]
        np.testing.assert_allclose(row, wanted, rtol=1e-12)
        if i >= delay:
            other.learn_one(X[i - delay], y[i - delay], weights[i - delay])
    winners = model.classes_[run.probabilities[delay + 1 :].argmax(axis=1)]
    assert winners.tolist() == run.predictions.compressed().tolist()


def test_log_loss_skips_unpredicted_rows_and_is_bounded_for_a_new_class():
    run = prequential(GaussianNB(), [[0], [1], [9]], list("aab"), window=1, metrics="log_loss")
    np.testing.assert_allclose(run.curve["log_loss"], [np.nan, 0, 36.04], atol=0.01)
    assert run.scores["log_loss"] == pytest.approx(18.02, abs=0.01)
    assert run.probabilities is None


def test_with_no_prediction_at_all_every_metric_is_nan():
    X, y = stream("bayes", 20)
    run = prequential(GaussianNB(), X, y, delay=50, metrics=METRICS, keep_probabilities=True)
    assert run.n_unpredicted == 20
    assert np.isnan([*run.scores.values(), *run.probabilities.ravel()]).all()


@pytest.mark.parametrize(("n_classes", "positive"), [(2, None), (12, None), (12, 42)])
@pytest.mark.parametrize("size", [1, 37])
def test_no_bit_depends_on_how_the_stream_is_cut(n_classes, positive, size):
    X, y = stream("bayes", 300, n_classes)
    weights = np.r_[0, 0, some_weights(298)]
    options = {"window": 70, "delay": 3, "metrics": METRICS, "pos_label": positive}
    options |= {"keep_probabilities": True, "keep_predictions": False}
    whole = prequential(GaussianNB(), X, y, sample_weight=weights, **options)
    chunks = ([a[i : i + size] for a in (X, y, weights)] for i in range(0, 300, size))
    cut = prequential(GaussianNB(), chunks, **options)
    assert (cut.scores, cut.predictions) == (whole.scores, None)
    pd.testing.assert_frame_equal(cut.curve, whole.curve, check_exact=True)
    np.testing.assert_array_equal(cut.probabilities, whole.probabilities)


def test_metrics_change_nothing_else():
    X, y = stream("divboost-diverse")
    plain, judged = make("divboost-diverse"), make("divboost-diverse")
    options = {"window": 50, "holdout": (X[:9], y[:9])}
    before = prequential(plain, X, y, **options)
    after = prequential(judged, X, y, metrics=METRICS, **options)
    pd.testing.assert_frame_equal(after.curve.drop(columns=list(METRICS)), before.curve)
    assert (before.scores, answers(plain, X)) == ({}, answers(judged, X))


def test_memory_does_not_grow_with_the_rows():
    X, y = stream("bayes", 5000)

    def peak(n_chunks):
        tracemalloc.start()
        options = {"window": 10**9, "metrics": METRICS, "keep_predictions": False}
        prequential(GaussianNB(), [(X, y)] * n_chunks, **options)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(1)
    assert peak(40) < peak(4) + 180_000  # under a byte for each further row


def test_the_kernels_match_their_twins():
    rng = np.random.default_rng(0)
    y, predictions = rng.integers(3, size=90, dtype="i4"), rng.integers(-1, 3, 90, dtype="i4")
    logits = rng.choice([0, 0.002, 1, 30, 300], (90, 1)) * rng.uniform(-2, 2, (90, 3))
    given = np.exp(logits - logits.max(axis=1, keepdims=True))
    rows = (y, some_weights(90), predictions, given / given.sum(axis=1, keepdims=True))
    sums, total = np.zeros((3, 3, kernels.N_SUMS)), np.zeros((3, kernels.N_SUMS))
    bins, touched = np.zeros((4, kernels.N_BINS, 2)), np.zeros((4, kernels.N_BINS // 64), bool)
    histograms = kernels.Histograms(bins, touched, bins.copy())
    kernels.add_sums(10, 40, *rows, sums)
    kernels.add_ranks(10, 40, *rows, histograms, sums)
    kernels.finish_ranks(histograms, sums[2], total)
    for k in range(3):
        for found, window in zip(sums, [slice(30), slice(30, 70), slice(70, 90)], strict=True):
            own = [part[window] for part in rows]
            assert found[k] == pytest.approx([*twin.class_sums(*own, k), twin.class_auc(*own, k)])
        assert total[k, kernels.AUC] == pytest.approx(twin.class_auc(*rows, k))


@pytest.mark.parametrize(("center", "spread"), [(0, 1), (-7, 0.2), (-200, 50), (20, 4)])
def test_roc_auc_is_close_even_for_extreme_probabilities(center, spread):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=20_000, dtype="i4")
    given = 1 / (1 + np.exp(-center - spread * (y + rng.normal(size=len(y)))))
    metrics, book = Metrics(["roc_auc"], 1000, None), {0: 0, 1: 1}
    metrics.add(y, np.zeros(0), y, np.c_[1 - given, given], book)
    found = metrics.finish(book, [0, 1])[0]["roc_auc"]
    assert found == pytest.approx(sk.roc_auc_score(y, given), abs=5e-4)


@pytest.mark.parametrize("name", ["divboost", "replace", "previous"])
def test_a_log_loss_of_hard_votes_is_warned_of(name):
    X, y = stream(name, 30)
    with pytest.warns(UserWarning, match='voting="soft", or use OnlineStacking') as caught:
        prequential(make(name), X, y, metrics="log_loss")
    assert caught[0].filename == __file__
    prequential(make(name), X, y, metrics=["f1", "brier"])  # any warning is an error here


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"metrics": ["logloss"]}, ValueError, "did you mean 'log_loss'"),
        ({"metrics": ["f1", "accuracy"]}, ValueError, "accuracy is always given"),
        ({"metrics": sk.f1_score}, ValueError, "a metric must be one of"),
        ({"metrics": "f1", "pos_label": "50"}, ValueError, "'50' is not among the labels"),
        ({"metrics": "f1", "pos_label": [50]}, TypeError, "one label"),
        ({"metrics": "brier", "pos_label": 50}, ValueError, "needs one of the metrics"),
        ({"keep_probabilities": "no"}, TypeError, "True or False"),
    ],
)
def test_bad_options_are_refused_before_anything_is_learned(options, error, cause):
    model = GaussianNB()
    with pytest.raises(error, match=cause):
        prequential(model, *stream("bayes"), **options)
    assert pickle.dumps(model) == pickle.dumps(GaussianNB())


def test_a_positive_class_that_no_chunk_brings_is_warned_of():
    with pytest.warns(UserWarning, match="7 is not among the labels"):
        run = prequential(GaussianNB(), [stream("bayes")], metrics=["f1", "brier"], pos_label=7)
    assert np.isnan(run.scores["f1"])
    assert run.scores["brier"] > 0


def test_a_result_can_be_built_with_the_first_arguments_alone():
    curve = pd.DataFrame({"row": [2], "accuracy": [0.5]})
    run = PrequentialResult(2, 0.5, 0.0, 0.5, 0.0, np.zeros(0, int), None, curve)
    assert (run.scores, run.probabilities) == ({}, None)


def test_the_plot_has_the_majority_or_the_columns_asked_for():
    from matplotlib.figure import Figure

    run = prequential(GaussianNB(), *stream("bayes"), window=50, metrics="f1")
    lines = {line.get_label(): line for line in run.plot(Figure().add_subplot()).lines}
    assert list(lines["Majority class"].get_ydata()) == [run.majority_accuracy] * 2
    (line,) = run.plot(Figure().add_subplot(), columns="f1").lines
    assert (line.get_label(), list(line.get_ydata())) == ("F1", run.curve["f1"].tolist())
    with pytest.raises(ValueError, match="brier"):
        run.plot(columns="brier")
