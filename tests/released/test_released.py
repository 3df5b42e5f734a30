"""What was released still works, and still gives the same results."""

import json

import pytest

from fastens import bounds, online
from fastens.cli._app import app
from fastens.learners import MLP, GaussianNB, HoeffdingTree
from tests.released import interface, results
from tests.released.record import HERE

RELEASES = sorted(path.parent.name for path in HERE.glob("*/interface.json"))


def recorded(release, part):
    return json.loads((HERE / release / f"{part}.json").read_text("utf-8"))


RESULTS = {release: recorded(release, "results") for release in RELEASES}


def losses(release="0.1.0"):
    pytest.importorskip("river")
    return list(interface.losses(recorded(release, "interface"), interface.describe()))


@pytest.mark.parametrize("release", RELEASES)
def test_the_interface_has_lost_nothing(release):
    assert losses(release) == []


@pytest.mark.parametrize(("release", "name"), [(r, name) for r in RELEASES for name in RESULTS[r]])
def test_the_results_are_the_same(release, name):
    assert list(results.changes(name, RESULTS[release][name], results.computed(name))) == []


def test_losses_in_the_code_are_seen(monkeypatch):
    kept = [each for each in app.registered_commands if each.callback.__name__ != "info"]
    monkeypatch.setattr(app, "registered_commands", kept)
    monkeypatch.setattr(bounds, "__all__", set(bounds.__all__) - {"minimum_margin"})
    monkeypatch.setitem(online.prequential.__kwdefaults__, "window", 500)
    monkeypatch.delattr(online.PrequentialResult, "plot")
    assert losses() == [
        "$ fastens info is gone",
        "fastens.bounds.minimum_margin is gone",
        "fastens.online.PrequentialResult.plot is gone",
        "fastens.online.prequential: window has lost its default, 1000",
    ]


@pytest.mark.parametrize(
    ("later", "loss"),
    [
        (lambda a, b=1, new=0, *, c=2, newer=0: 0, None),
        (lambda a=0, b=1, c=2, **more: 0, None),
        (lambda a, b=1: 0, "f: c is gone"),
        (lambda a, new=0, b=1, *, c=2: 0, "f: b has moved"),
        (lambda a, *, b=1, c=2: 0, "f: b has moved"),
        (lambda a, b, *, c=2: 0, "f: b has lost its default, 1"),
        (lambda a, b=1, *, c=3: 0, "f: c has lost its default, 2"),
        (lambda a, b=1, *, c=2, new: 0, "f: new is new and required"),
        (property(), "f is no longer used in the same way"),
    ],
)
def test_only_additions_pass(later, loss):
    old = {"f": interface.arguments(lambda a, b=1, *, c=2: 0)}
    new = {"f": interface.arguments(later), "g": None}
    assert list(interface.losses(old, new)) == ([loss] if loss else [])


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("bayes", GaussianNB(var_smoothing=0.01)),
        ("tree", HoeffdingTree(grace_period=51, delta=0.01, tie_threshold=0.15)),
        ("divboost", online.OnlineDivBoost(MLP(learning_rate=0.101))),
    ],
)
def test_a_slightly_different_model_is_seen(name, changed):
    found = dict(results.flattened(results.of_stream(changed, results.waves)))
    name = f"stream-{name}-waves"
    assert list(results.changes(name, RESULTS["0.1.0"][name], found))


def test_only_rounding_passes():
    old = {"curve.accuracy": [0.8], "weights": [1500.0, float("nan")], "drifts_": [70]}

    def changes(**new):
        return len(list(results.changes("stream", old, old | new)))

    assert changes(weights=[1500.1, float("nan")], added=[1], **{"curve.accuracy": [0.802]}) == 0
    assert changes(weights=[1510.0, float("nan")], drifts_=[71], **{"curve.accuracy": [0.81]}) == 3
    assert changes(weights=[1500.0, 0.0], drifts_=[70, 70]) == 2
