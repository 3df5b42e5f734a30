"""What the shared tests do not reach in the forests: rare events, threads, subspaces and names."""

import numpy as np
import pytest
from sklearn.base import clone

from fastens._engine import parallel
from fastens.learners import GaussianNB, HoeffdingTree, LinearSVM
from fastens.online import (
    AdaptiveRandomForest,
    LeveragingBagging,
    OnlineBagging,
    RandomPatches,
    prequential,
)
from fastens.studies._models import make_model
from fastens_kernels.online.layout import Layout
from tests.online.models import EAGER, JUMPY, answers, make, mixed_stream, stream
from tests.reference.stream import Stream

FORESTS = ["forest", "patches", "leveraging"]


@pytest.mark.parametrize(
    ("model", "events"),
    [
        (make("forest").set_params(max_features=4), {"warning", "swap"}),
        (make("forest").set_params(warning_delta=1e-99), {"reset"}),
        (make("patches"), {"warning", "swap"}),
        (RandomPatches(LinearSVM(C=0.01), 5, random_state=0, **JUMPY), {"warning", "swap"}),
        (make("leveraging").set_params(rate=0.5, voting="hard"), {"reset"}),
    ],
    ids=["swaps", "resets", "patches of trees", "patches of any learner", "leveraging"],
)
def test_members_are_replaced_as_in_the_twin(model, events):
    frame, y, X = mixed_stream("forest", 260, 2)
    found = prequential(model, frame, y).predictions.tolist()
    twin = Stream(model, 5, model.seed_, {1: 7, 3: 7})
    for x, label, predicted in zip(X, y, found, strict=True):
        assert twin.predict(x) == predicted
        twin.learn(x, label)
    assert set(twin.model.events) == events
    n_warnings = twin.model.events.count("warning")
    assert getattr(model, "n_warnings_", 0) == n_warnings
    assert model.n_drifts_ == len(twin.model.events) - n_warnings
    np.testing.assert_allclose(model.estimator_weights_, twin.model.voting_weights(2))


@pytest.mark.parametrize("name", FORESTS)
@pytest.mark.parametrize("delay", [0, 11])
def test_threads_give_the_same_bits(name, delay, monkeypatch):
    monkeypatch.setattr(parallel, "_FEWEST_BETWEEN_REVIEWS", 0)
    frame, y, _ = mixed_stream(name, 3000, 5)
    options = {"delay": delay, "sample_weight": np.arange(2950) % 4 / 2, "window": 400}
    alone, shared = (
        make(name).set_params(n_estimators=9, n_jobs=n).fit(frame[:50], y[:50]) for n in (None, 3)
    )
    expected, found = (prequential(m, frame[50:], y[50:], **options) for m in (alone, shared))
    assert found.predictions.tolist() == expected.predictions.tolist()
    assert found.curve.equals(expected.curve)
    assert answers(shared, frame) == answers(alone, frame)
    assert shared.n_drifts_ == alone.n_drifts_ > 0


def test_a_large_forest_learns_the_same_tree_by_tree_as_row_by_row():
    X, y = stream("forest", 1500)
    whole, pieces = (make("forest").set_params(n_estimators=50) for _ in range(2))
    chunks = zip(np.array_split(X, 30), np.array_split(y, 30), strict=True)
    assert prequential(whole, X, y).curve.equals(prequential(pieces, chunks).curve)
    assert answers(whole, X) == answers(pieces, X)


@pytest.mark.parametrize("name", FORESTS)
def test_shuffled_labels_score_at_chance(name):
    X, y = stream(name, 4000, 2)
    run = prequential(make(name), X, np.random.default_rng(0).permutation(y))
    assert run.accuracy == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("kind", [AdaptiveRandomForest, RandomPatches])
@pytest.mark.parametrize(("max_features", "size"), [(0.6, 12), (0.01, 2), (1, 1), (99, 20)])
def test_a_leaf_has_room_only_for_its_own_features(kind, max_features, size):
    X, y = stream("forest")
    model = kind(n_estimators=2, max_features=max_features).fit(np.tile(X, 4), y)
    assert model._machine.snapshot().arrays["members.learners.leaves.moments"].shape[-1] == size


@pytest.mark.parametrize("learner", [HoeffdingTree(), LinearSVM()], ids=repr)
@pytest.mark.parametrize("values", [(-1.0, 1.0), ("u", "v")])
def test_a_late_key_joins_its_share_of_the_members(learner, values):
    model = RandomPatches(learner, 400, max_features=0.3, random_state=0)
    model.learn_one({"first": 0.0}, 0)
    rows = [{"first": 0.0, "late": value} for value in values]
    votes = model.partial_fit(rows * 20, [0, 1] * 20).predict_members(rows)
    assert np.mean(votes[0] != votes[1]) == pytest.approx(0.3, abs=0.07)


def test_two_banks_of_trees_in_one_layout_grow_apart():
    layout = Layout(1, 3, {})
    with layout.apart("small", 0) as own:
        small = HoeffdingTree(max_leaves=2)._build(own)
    with layout.apart("large", 0) as own:
        large = HoeffdingTree()._build(own)
    small.arena.sizes[0], large.arena.sizes[0] = 2, 16
    assert sorted(grow() for grow in layout.growth.values()) == [2, 32]


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [
        (AdaptiveRandomForest(), "max_features", 0),
        (AdaptiveRandomForest(), "max_features", 1.5),
        (AdaptiveRandomForest(), "max_features", "sqrt"),
        (AdaptiveRandomForest(), "max_features", True),
        (AdaptiveRandomForest(), "grace_period", 0),
        (AdaptiveRandomForest(), "n_estimators", EAGER),
        (AdaptiveRandomForest(), "n_jobs", 0),
        (RandomPatches(), "warning_delta", 1),
        (RandomPatches(), "rate", 0),
        (LeveragingBagging(), "drift_delta", 0),
        (LeveragingBagging(), "voting", "loud"),
    ],
)
def test_a_bad_parameter_is_named(model, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        clone(model).set_params(**{name: value}).fit([[0], [1]], [0, 1])


def test_an_ensemble_cannot_be_a_patch():
    with pytest.raises(TypeError, match="must be a learner"):
        RandomPatches(OnlineBagging()).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("kind", [AdaptiveRandomForest, RandomPatches, LeveragingBagging])
@pytest.mark.parametrize("learner", [None, "hoeffding-tree"])
def test_a_name_gives_the_defaults(kind, learner):
    assert make_model(kind._name, learner).get_params() == kind().get_params()


def test_a_named_forest_with_another_learner():
    assert isinstance(make_model("random-patches", "naive-bayes").estimator, GaussianNB)
    assert repr(make_model("adaptive-random-forest", "mlp")) == "AdaptiveRandomForest()"
