"""Saved trees and hyperplanes with categories and missing values, whole, damaged and old."""

import io
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from fastens import load, save
from fastens.ensembles import AdaBoost, Bagging
from fastens.learners import DecisionStump, DecisionTree, RandomLinear
from tests.learners.frames import table
from tests.learners.helpers import answers
from tests.saving.test_damage import members_of, rewrite
from tests.stored.make import HERE

FRAME, Y = table(0, 200, n_classes=3)
NEW = table(1, 200, n_levels=7, gaps=0.3)[0]
MODELS = {
    "tree": DecisionTree(),
    "stumps": AdaBoost(),
    "forest": Bagging(n_estimators=3, n_jobs=2, random_state=0),
    "planes": Bagging(RandomLinear(), 4, max_features=3, random_state=0),
    "unscaled": RandomLinear(standardize=False, random_state=0),
    "nested": Bagging(AdaBoost(n_estimators=3), 3, max_features=3, random_state=0),
}


def change(path, name, edit):
    members, key = members_of(path), f"state/{name}.npy"
    array = np.load(io.BytesIO(members[key]))
    edit(array)
    rewrite(path, members, key, array)


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_answers_alike(name, path):
    save(model := clone(MODELS[name]).fit(FRAME, Y), path)
    loaded = load(path)
    assert answers(loaded, NEW) == answers(model, NEW)
    if hasattr(model, "estimators_"):
        assert answers(loaded.estimators_[-1], NEW) == answers(model.estimators_[-1], NEW)


def test_thresholds_that_are_not_finite_come_back(path):
    X = [["a", 1], ["b", 1], ["a", None], ["b", None]]
    save(model := DecisionTree().fit(X, [0, 1, 2, 2]), path)
    assert_array_equal(load(path).nodes_["threshold"], [np.inf, np.nan, 0, 0, 0])
    assert load(path).left_categories_ == model.left_categories_ == {1: ["a"]}


@pytest.mark.parametrize(
    ("name", "array", "values"),
    [
        ("tree", "nodes.threshold", [np.nan, np.inf]),
        ("tree", "weights", [np.nan, np.inf, 1e308, 0, -1]),
        ("tree", "codes", [-1, 3, 2**31 - 1]),
        ("tree", "starts", [-1, 0, 2**62]),
        ("planes", "coefficients", [np.nan, np.inf]),
        ("planes", "mean", [np.nan, np.inf]),
        ("planes", "scale", [np.nan, 0, -np.inf]),
    ],
)
def test_damage_is_refused(name, array, values, path):
    model = clone(MODELS[name]).fit(FRAME, Y)
    for value in values:
        save(model, path)
        change(path, array, lambda found, value=value: np.put(found, -1, value))
        with pytest.raises(ValueError, match=f"damaged.*{array}"):
            load(path)


def test_a_level_of_another_column_is_refused(path):
    save(DecisionStump().fit([["a", "c"], ["b", "c"]], [0, 1]), path)
    change(path, "codes", lambda codes: np.put(codes, 0, 1))  # the level of "c"
    with pytest.raises(ValueError, match=r"damaged.*codes"):
        load(path)


def test_an_old_tree_sends_missing_values_to_its_heavier_sides():
    old = HERE / "models-1/batch-tree.fastens"
    masses = np.load(io.BytesIO(members_of(old)["state/class_weights.npy"])).sum(axis=1)
    model = load(old)
    left = model.nodes_["left"]
    expected = (model.nodes_["feature"] >= 0) & (masses[left] > masses[left + 1])
    assert expected.any()
    assert_array_equal(model.missing_left_, expected)


@pytest.mark.parametrize(
    ("array", "value"), [("class_weights", np.nan), ("class_weights", -1), ("nodes.left", 10**6)]
)
def test_damage_to_an_old_tree_is_refused(array, value, path):
    shutil.copy(HERE / "models-1/batch-tree.fastens", path)
    change(path, array, lambda found: np.put(found, 0, value))
    with pytest.raises(ValueError, match=r"damaged: the array"):
        load(path)
