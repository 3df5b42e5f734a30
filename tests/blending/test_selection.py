"""The weights and scores of a blend, against the twin and scikit-learn's metrics."""

import itertools
import signal
import threading

import numpy as np
import pytest
from sklearn import metrics

from fastens import blend
from fastens.blending import _trials
from tests.blending.members import CASES, classifiers, problem, regressors
from tests.reference import blending as twin

each_metric = pytest.mark.parametrize(("metric", "n_classes"), CASES)


@each_metric
@pytest.mark.parametrize("seed", range(4))
def test_weights_equal_the_twins(metric, n_classes, seed):
    P, y = problem(metric, n_classes, n_rows=101 + seed, seed=seed)
    w = np.random.default_rng(seed).exponential(size=len(y)) if seed % 2 else None
    cap = 3 if seed > 1 else None
    result = blend(P, y, metric, 30, cap, cv=None, sample_weight=w)
    np.testing.assert_allclose(result.weights, twin.select(metric, P, y, 30, w, cap), atol=1e-15)
    loss = twin.loss(metric, y, result.predict(P), w)
    assert result.score == pytest.approx(1 - loss if metric in ("roc_auc", "accuracy") else loss)


@pytest.mark.parametrize(("metric", "n_classes"), CASES[:8])
def test_hard_votes_with_their_ties_and_zeros(metric, n_classes):
    P, y = classifiers(n_classes=n_classes, n_members=9)
    hard = P.round() if n_classes == 2 else np.eye(n_classes)[P.argmax(axis=2)]
    weights = blend(hard, y, metric, 12, cv=None).weights
    np.testing.assert_allclose(weights, twin.select(metric, hard, y, 12))


@pytest.mark.parametrize("metric", ["log_loss", "roc_auc", "rmse"])
def test_members_too_alike_for_single_precision(metric):
    P, y = classifiers(n_rows=60, n_members=3)
    P = np.repeat(P, 4, axis=1) * (1 - 1e-8 * np.random.default_rng(0).random((60, 12)))
    weights = blend(P, y, metric, 15, cv=None).weights
    np.testing.assert_allclose(weights, twin.select(metric, P, y, 15))


@pytest.mark.parametrize("metric", ["log_loss", "roc_auc"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_bounds_hold_and_rule_most_candidates_out(metric, n_classes, monkeypatch):
    kind, shares = _trials._QUICK[metric], []
    bound = kind._bounds

    def checked(self, *step):
        bounds, losses = bound(self, *step), self._exact(*step)
        assert (bounds + self._tightening(*step) <= losses).all()
        shares.append(np.mean(bounds <= losses.min()))
        return bounds

    monkeypatch.setattr(kind, "_bounds", checked)
    P, y = classifiers(3000, 30, n_classes)
    blend(P, y, metric, 20, cv=None, sample_weight=np.random.default_rng(0).random(3000))
    assert np.mean(shares) < 0.3


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_tightened_bound_on_the_area_is_the_area_where_no_bin_overflows(
    is_weighted, monkeypatch
):
    bound, gaps = _trials._AreaAboveCurve._bounds, []

    def checked(self, *step):
        bounds, losses = bound(self, *step), self._exact(*step)
        gaps.append([losses - bounds, losses - bounds - self._tightening(*step)])
        return bounds

    monkeypatch.setattr(_trials._AreaAboveCurve, "_bounds", checked)
    P, y = classifiers(500, 10)
    w = np.random.default_rng(0).random(500) if is_weighted else None
    blend(P, y, "roc_auc", 5, cv=None, sample_weight=w)
    loose, tight = np.mean(gaps, axis=(0, 2))
    assert 0 <= tight < 1e-6 < 1e-5 < loose


@pytest.mark.parametrize("n_classes", [2, 3])
def test_scores_are_scikit_learns(n_classes):
    P, y = classifiers(n_classes=n_classes)
    peers = {
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "roc_auc": lambda y, p: metrics.roc_auc_score(y, p, multi_class="ovr"),
        "accuracy": lambda y, p: metrics.accuracy_score(y, twin.columns(p).argmax(axis=1)),
    }
    for metric, peer in peers.items():
        result = blend(P, y, metric, cv=None)
        assert result.score == pytest.approx(peer(y, result.predict(P)))
        assert result.table["score"][3] == pytest.approx(peer(y, P[:, 3]))


@each_metric
def test_whole_weights_are_repeated_rows(metric, n_classes):
    P, y = problem(metric, n_classes)
    w = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = blend(P, y, metric, 20, cv=None, sample_weight=w)
    repeated = blend(P.repeat(w, axis=0), y.repeat(w), metric, 20, cv=None)
    np.testing.assert_allclose(weighted.weights, repeated.weights)
    np.testing.assert_allclose(weighted.table["twin_distance"], repeated.table["twin_distance"])


@each_metric
def test_threads_and_chunks_change_nothing(metric, n_classes, monkeypatch):
    P, y = problem(metric, n_classes)
    whole = blend(P, y, metric, 10, cv=2, random_state=0)
    chunked = _trials.Trials._in_chunks
    monkeypatch.setattr(_trials.Trials, "_in_chunks", lambda *args: chunked(*args[:3], 300))
    threaded = blend(P, y, metric, 10, cv=2, random_state=0, n_jobs=2)
    assert threaded.weights.equals(whole.weights)
    assert threaded.cv_score == whole.cv_score


def test_a_users_function_sees_the_labels_and_the_weights():
    P, y = classifiers(n_classes=3)
    w = np.linspace(1, 2, len(y))
    ours = blend(P, y, "log_loss", 4, cv=2, sample_weight=w, random_state=0)
    labels = np.array(["a", "b", "c"])[y]
    theirs = blend(P, labels, metrics.log_loss, 4, cv=2, sample_weight=w, random_state=0)
    assert theirs.weights.equals(ours.weights)
    assert theirs.cv_score == pytest.approx(ours.cv_score)
    assert theirs.decomposition is None


def test_a_users_function_may_be_negative_and_change_its_arguments():
    P, y = regressors()

    def shifted(y, prediction):
        y -= prediction
        return np.abs(y).mean() - 100

    result = blend(P, y, shifted, 20, cv=None)
    assert result.weights.equals(blend(P, y, "mae", 20, cv=None).weights)
    assert result.metric == "shifted"


@each_metric
@pytest.mark.parametrize("n_bags", [1, 3])
def test_a_perfect_member_is_taken_alone(metric, n_classes, n_bags):
    P, y = problem(metric, n_classes)
    P[:, 5] = y if P.ndim == 2 else np.eye(n_classes)[y]
    result = blend(P, y, metric, 10, cv=None, n_bags=n_bags, random_state=0)
    assert result.weights[5] == 1
    assert result.verdict == "Blending does not help: no blend that was tried beats 5 alone."


def test_bags_spread_the_weight_and_overfit_less():
    gains = []
    for seed in range(8):
        P, y = regressors(2040, 100, seed)
        plain, bagged = (
            blend(P[:40], y[:40], "rmse", 30, cv=None, n_bags=n, random_state=0) for n in (1, 10)
        )
        assert (bagged.weights > 0).sum() > (plain.weights > 0).sum()
        assert bagged.weights.sum() == pytest.approx(1)
        errors = [twin.loss("rmse", y[40:], each.predict(P[40:])) for each in (plain, bagged)]
        gains.append(errors[0] - errors[1])
    assert min(gains) > 0
    assert (blend(P, y, "rmse", max_members=4, n_bags=5, cv=2).weights > 0).sum() == 4


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_a_threaded_blend(monkeypatch):
    P, y = classifiers(20_000, 100)
    main, bound, threads = threading.get_ident(), _trials.kernels.bound_log_gains, []

    def interrupting(*arguments):
        threads.append(threading.get_ident())
        if next(calls) == 5:
            signal.pthread_kill(main, signal.SIGINT)
        bound(*arguments)

    calls = itertools.count()
    monkeypatch.setattr(_trials.kernels, "bound_log_gains", interrupting)
    with pytest.raises(KeyboardInterrupt):
        blend(P, y, n_steps=100_000, n_jobs=2)
    assert main not in threads
