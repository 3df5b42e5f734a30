"""SAMKNeighbors, in memories so small that every step of it happens often."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import fastens
from fastens.ensembles import Bagging
from fastens.learners import SAMKNeighbors
from fastens.online import AdaptiveDivBoost, prequential
from tests.online.models import NERVOUS, answers, restored
from tests.reference.stream import Stream
from tests.saving.test_damage import members_of, rewrite

SMALL = SAMKNeighbors(3, max_rows=90, min_short_term=8, random_state=0)
STEPS = {"short", "long", "both", "cleaned", "shrunk", "refused", "corrected", "cut", "compressed"}


def drifting(n_rows=900, seed=0):
    """Three noisy classes, which rotate twice and come back. Features 3 and 4 are codes."""
    rng, time = np.random.default_rng(seed), np.arange(n_rows)
    place = rng.integers(3, size=n_rows)
    X = np.c_[1.5 * np.eye(3)[place] + rng.normal(size=(n_rows, 3)) / 2, place, time // 100]
    X[:, 3] += rng.integers(2, size=n_rows)
    X[:, 2:][rng.random((n_rows, 3)) < 0.05] = np.nan
    return X, (place + (time // 220) % 3) % 3


def as_frame(X):
    frame = pd.DataFrame(X, columns=list("abcde"))
    for name in "de":
        frame[name] = [None if np.isnan(code) else f"level {code:.0f}" for code in frame[name]]
    return frame


def check_twin(model, X, y, *, weights=None, categorical=False):
    """Compare every prediction of the stream, and return the twin."""
    model, rows = clone(model), as_frame(X) if categorical else X
    run = prequential(model, rows, y, sample_weight=weights)
    twin, expected = Stream(model, X.shape[1], model.seed_, {3: 4, 4: 9} if categorical else {}), []
    for x, label, weight in zip(X, y, np.ones(len(y)) if weights is None else weights, strict=True):
        expected.append(twin.predict(x))
        twin.learn(x, label, weight)
    assert run.predictions.tolist() == expected
    shares = [twin.proba(x) for x in X[::5]]
    np.testing.assert_allclose(model.predict_proba(rows[::5]), shares, atol=1e-3)
    return twin


def steps_taken(*arguments, **options):
    return {step for step, count in check_twin(*arguments, **options).model.events.items() if count}


@pytest.mark.parametrize("standardize", [False, True])
def test_the_twin_on_numbers(standardize):
    model = clone(SMALL).set_params(standardize=standardize)
    assert steps_taken(model, *drifting()) == STEPS


def test_the_twin_on_categories_and_weights():
    X, y = drifting(seed=1)
    weights = np.random.default_rng(0).choice([0, 0.3, 1, 2.5], len(y), p=[0.1, 0.3, 0.3, 0.3])
    assert steps_taken(SMALL, X, y, weights=weights, categorical=True) == STEPS


def test_the_twin_on_memories_of_several_tiles():
    model = SAMKNeighbors(max_rows=330, min_short_term=20, long_term_share=0.6, random_state=1)
    assert steps_taken(model, *drifting(seed=2)) >= STEPS - {"cut"}


@pytest.mark.parametrize(
    "settings",
    [
        {"long_term_share": 0},
        {"long_term_share": 0.999},
        {"n_neighbors": 1, "max_rows": 1},
        {"n_neighbors": 1, "max_rows": 16, "min_short_term": 2},
        {"min_short_term": 1000},
    ],
    ids=str,
)
def test_the_twin_at_the_limits(settings):
    assert "compressed" in steps_taken(clone(SMALL).set_params(**settings), *drifting(300))


def test_duplicates_and_classes_of_one_row_do_not_defeat_the_compression():
    X, y = drifting(300)
    assert "compressed" in steps_taken(SMALL, np.eye(5)[y + np.arange(300) % 2 * (y == 2)], y)
    assert check_twin(SMALL, X[:150], np.arange(150)).model.events["compressed"] == 60


def test_a_copy_goes_on_like_its_source():
    model = AdaptiveDivBoost(SMALL, 3, detector=NERVOUS, random_state=0)
    assert check_twin(model, *drifting(500)).drifts


def test_shrinking_gets_over_an_abrupt_drift():
    X = np.random.default_rng(0).uniform(-1, 1, (1300, 2))
    y = (X[:, 0] > 0) ^ (np.arange(1300) >= 1000)
    adjusting, fixed = (
        (prequential(SAMKNeighbors(min_short_term=size), X, y).predictions == y)[1100:].mean()
        for size in (50, 5000)
    )
    assert adjusting > 0.9
    assert fixed < 0.5


def test_pauses_and_late_keys_change_nothing():
    X, y = drifting()
    rows = as_frame(X).to_dict("records")
    rows[:400] = [{key: row[key] for key in "abd"} for row in rows[:400]]
    whole, paused = clone(SMALL).partial_fit(rows, y), clone(SMALL)
    for start in range(0, len(y), 7):
        paused = restored(paused.partial_fit(rows[start : start + 7], y[start : start + 7]))
    assert answers(paused, rows) == answers(whole, rows)


def test_the_seed_decides_the_centroids():
    X, y = drifting(200)
    first, again, other = (
        answers(clone(SMALL).set_params(random_state=seed, max_rows=40).fit(X, y), X)
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_memory_is_bounded():
    (X, y), model = drifting(5000), clone(SMALL)
    size = len(pickle.dumps(model.partial_fit(X[:200], y[:200])))
    assert len(pickle.dumps(model.partial_fit(X[200:], y[200:]))) < size + 20


def test_a_bagged_member_ignores_the_features_outside_its_subspace():
    X, y = drifting(200)
    X = np.nan_to_num(X)
    model = Bagging(SMALL, n_estimators=4, max_features=2, random_state=0).fit(X, y)
    for member, votes in zip(model.estimators_, model.predict_members(X).T, strict=True):
        assert member.predict(X).tolist() == votes.tolist()
        shares = member.predict_proba(X)
        moved = [member.predict_proba(X + 9 * step) for step in np.eye(5)]
        assert sum(not np.array_equal(shares, other) for other in moved) == 2


def damaged(path, array, value):
    fastens.save(clone(SMALL).fit(*drifting(300)), path)
    members, key = members_of(path), f"state/{array}.npy"
    rewrite(path, members, key, np.full_like(np.load(io.BytesIO(members[key])), value))
    return path


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("first", -1),
        ("first", 101),
        ("end", 101),
        ("end", 10**6),
        ("labels", 3),
        ("labels", -1),
        ("row_weights", -1),
        ("gone", 1),
    ],
)
def test_a_damaged_index_is_refused(array, value, tmp_path):
    with pytest.raises(ValueError, match="out of range"):
        fastens.load(damaged(tmp_path / "model", array, value))


@pytest.mark.parametrize(
    ("array", "value"),
    [("rows", 3e38), ("row_weights", 0), ("hits", 7), ("suffix_hits", 1), ("ignored", 1)],
)
def test_other_damage_does_no_harm(array, value, tmp_path):
    (X, y), model = drifting(300), fastens.load(damaged(tmp_path / "model", array, value))
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    np.testing.assert_allclose(model.partial_fit(X, y).predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", 50),
        ("max_rows", 0),
        ("max_rows", 2.5),
        ("min_short_term", 5),
        ("long_term_share", 1),
        ("long_term_share", -0.1),
        ("standardize", "yes"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        SAMKNeighbors(**{name: value}).fit([[0], [1]], [0, 1])
