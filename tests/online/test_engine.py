"""Threads, the arena of leaves, and growth that Ctrl-C cuts short."""

import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from sklearn.base import clone

import fastens
from fastens import datasets
from fastens._engine import parallel
from fastens._engine.machine import Machine
from fastens.drift import ADWIN, Scheduled
from fastens.ensembles import Bagging
from fastens.learners import MLP, GaussianNB, HoeffdingTree
from fastens.online import (
    AceBoost,
    AdaptiveDivBoost,
    OnlineBagging,
    ResetOnDrift,
    WithPreviousLabel,
    prequential,
)
from tests.online.models import (
    EAGER,
    MODELS,
    NERVOUS,
    answers,
    make,
    mixed_stream,
    restored,
    stream,
)
from tests.reference.stream import Stream

TREES = OnlineBagging(ResetOnDrift(EAGER, detector=NERVOUS, standby=True), 9, random_state=0)


@pytest.mark.parametrize(
    "model",
    [TREES, clone(TREES).set_params(voting="soft"), MODELS["bagging"], MODELS["bagged-resets"]],
    ids=str,
)
@pytest.mark.parametrize("delay", [0, 11])
def test_threads_give_the_same_bits(model, delay):
    frame, y, _ = mixed_stream("tree", 3000, 5)
    options = {"delay": delay, "sample_weight": np.arange(3000) % 4 / 2, "window": 400}
    alone, shared = (clone(model).set_params(random_state=0, n_jobs=n) for n in (None, 3))
    expected, found = (prequential(m, frame, y, **options) for m in (alone, shared))
    assert found.predictions.tolist() == expected.predictions.tolist()
    assert found.curve.equals(expected.curve)
    assert answers(shared, frame) == answers(alone, frame)


def test_threads_are_used_also_under_the_previous_label(monkeypatch):
    names, play = set(), parallel.play_members
    monkeypatch.setattr(
        parallel, "play_members", lambda *given: (names.add(threading.get_ident()), play(*given))
    )
    X, y = stream("tree", 2000)
    model = WithPreviousLabel(clone(TREES), max_classes=3)
    expected = answers(model.fit(X, y), X)
    assert not names
    assert answers(model.set_params(estimator__n_jobs=2).fit(X, y), X) == expected
    assert names - {threading.get_ident()}


def test_ctrl_c_leaves_the_members_in_step(monkeypatch):
    X, y = stream("tree", 3000)
    model, submit, calls = clone(TREES).set_params(n_jobs=2), parallel.ThreadPoolExecutor.submit, []

    def interrupt(pool, function, *given):
        task = submit(pool, function, *given)
        calls.append(function.__name__)
        if calls.count("play_block") == 2 and function.__name__ == "play_block":
            raise KeyboardInterrupt
        return task

    monkeypatch.setattr(parallel.ThreadPoolExecutor, "submit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit(X, y)
    assert 0 < (done := model.n_samples_seen_) < 3000
    assert answers(model.partial_fit(X[done:], y[done:]), X) == answers(clone(TREES).fit(X, y), X)


def test_memory_follows_the_leaves_alive():
    X, y = datasets.make_checkerboard(40_000, random_state=0)
    model = ResetOnDrift(EAGER, detector=Scheduled(30_000), standby=True, random_state=0)
    grown = model.partial_fit(X[:30_000], y[:30_000])._machine.snapshot().arrays
    assert grown["model.n_leaves"].max() > 100
    assert len(grown["model.leaves.moments"]) == grown["model.n_leaves"].sum()
    room = len(model._machine.bank.members.leaves.records)
    assert room < 2.2 * grown["model.n_leaves"].sum()
    model.partial_fit(X[30_000:], y[30_000:])  # the new tree grows in the slots of the old
    assert len(model._machine.bank.members.leaves.records) == room


def test_trees_are_copied_within_their_arena():
    X, y = stream("tree", 600)
    model = AdaptiveDivBoost(EAGER, 3, detector=Scheduled(period=97), random_state=0)
    found, twin = prequential(model, X, y).predictions.tolist(), Stream(model, 5, 0)
    for x, label, predicted in zip(X, y, found, strict=True):
        assert twin.predict(x) == predicted
        twin.learn(x, label)


@pytest.mark.parametrize("way", ["pickle", "file", "neither"])
def test_ctrl_c_while_a_model_is_full_loses_nothing(way, monkeypatch, tmp_path):
    X, y = datasets.make_checkerboard(6000, random_state=0)
    model, grow = clone(EAGER), Machine.grow_if_full

    def interrupt(machine):
        if machine.layout.arrays["n_leaves"].item() == 16:
            raise KeyboardInterrupt
        grow(machine)

    with monkeypatch.context() as patch:
        patch.setattr(Machine, "grow_if_full", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.partial_fit(X, y)
    if way == "file":
        fastens.save(model, tmp_path / "model")
    model = {"pickle": restored, "file": lambda _: fastens.load(tmp_path / "model")}.get(
        way, lambda m: m
    )(model)
    done = model.n_samples_seen_
    model.learn_one(X[done], y[done])
    assert model.n_samples_seen_ == done + 1
    model.partial_fit(X[done + 1 :], y[done + 1 :])
    assert model.n_leaves_ == clone(EAGER).partial_fit(X, y).n_leaves_ > 16


def test_a_full_model_is_known_by_its_arrays():
    """Version 0.1.0 could save a tree that had filled its table, without the flag that said so."""
    X, y = datasets.make_checkerboard(6000, random_state=0)
    model = clone(EAGER).set_params(max_leaves=16).partial_fit(X[:3000], y[:3000])
    model._machine.blueprint.max_leaves = 4096
    assert restored(model).partial_fit(X[3000:], y[3000:]).n_leaves_ > 16


def test_a_batch_ensemble_predicts_without_building_its_members_again():
    X, y = datasets.make_checkerboard(6000, random_state=0)
    model = Bagging(EAGER, 20, random_state=0).fit(X, y)
    model.predict(X[:1])
    tracemalloc.start()
    model.predict(X[:1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(pickle.dumps(model)) / 10


def test_the_previous_label_shows_its_models_drifts():
    X, y = stream("aceboost")
    model = WithPreviousLabel(make("aceboost"), max_classes=3)
    drifts = prequential(model, X, y).drifts.tolist()
    assert model.drifts_.tolist() == model.drift_report_["position"].tolist() == drifts != []
    assert not hasattr(WithPreviousLabel(GaussianNB()).fit(X, y), "drifts_")


@pytest.mark.parametrize(
    ("model", "advice"),
    [(AceBoost(detector=ADWIN), r"write ADWIN\(\)"), (OnlineBagging(MLP), r"write MLP\(\)")],
)
def test_a_class_in_place_of_an_instance(model, advice):
    with pytest.raises(TypeError, match=advice):
        prequential(model, [[0], [1]], [0, 1])
    with pytest.raises(TypeError, match=r"write HoeffdingTree\(\)"):
        prequential(HoeffdingTree, [[0], [1]], [0, 1])
