"""Batch estimators on frames with text and gaps, with every kind of member."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fastens.ensembles import AdaBoost, AnyBoost, Bagging, DivBoost
from fastens.learners import DecisionStump, DecisionTree, RandomLinear, _trees
from fastens.learners._trees import TreeMembers
from fastens_kernels.trees.forest import make_forest
from tests.learners.frames import lookup, table
from tests.learners.helpers import answers, uneven


class OwnFit(DecisionStump):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, sample_weight)


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.fitted_ = X
        return self

    def predict(self, X):
        self.asked_ = X
        return np.zeros(len(X), int)


LEARNERS = [DecisionStump(), DecisionTree(), RandomLinear(random_state=0)]
ENSEMBLES = [
    Bagging(max_features=3, random_state=0),
    Bagging(DecisionStump(), random_state=0),
    AdaBoost(random_state=0),
    AdaBoost(DecisionTree(max_depth=2), random_state=0),
    AdaBoost(RandomLinear(), 60, random_state=0),
    AnyBoost(loss="polynomial", random_state=0),
    DivBoost(random_state=0),
    Bagging(AdaBoost(n_estimators=3), 5, max_features=3, random_state=0),
    AdaBoost(OwnFit(), 5, random_state=0),
    Bagging(DecisionTreeClassifier(), 5, max_features=3, random_state=0),
]


def name(model):
    return "".join(repr(model).split())


@pytest.mark.parametrize("model", LEARNERS + ENSEMBLES, ids=name)
def test_a_frame_and_its_dicts_agree_and_an_unknown_category_is_missing(model):
    frame, y = table(1, 600)
    model, new = clone(model).fit(frame[:400], y[:400]), frame[400:]
    assert isinstance(model, RandomLinear) or model.score(new, y[400:]) > 0.65
    by_dicts = clone(model).fit(frame[:400].to_dict("records"), y[:400])
    assert answers(by_dicts, new.to_dict("records")) == answers(model, new)
    assert answers(model, new.assign(town="new")) == answers(model, new.assign(town=None))


@pytest.mark.parametrize("model", ENSEMBLES, ids=name)
def test_estimators_take_the_frame(model):
    frame, y = table(1)
    model, new = clone(model).fit(frame, y), table(2, n_levels=7)[0]
    found = [member.predict(new) for member in model.estimators_]
    assert_array_equal(np.transpose(found), model.predict_members(new))


@pytest.mark.parametrize("model", LEARNERS + ENSEMBLES, ids=name)
def test_the_numbering_of_levels_across_columns_does_not_matter(model, monkeypatch):
    frame, y = table(3)
    expected, schema = answers(model := clone(model).fit(frame, y), frame), model._schema
    books = {1: {}, 3: {}}
    for place, values in enumerate(zip(schema.books[3], schema.books[1], strict=True)):
        books[3][values[0]], books[1][values[1]] = 2 * place, 2 * place + 1
    dealt = replace(schema, books=books, owners=np.array([3, 1] * 5, np.int32))
    monkeypatch.setattr(model, "_new_schema", lambda: dealt)
    assert answers(model.fit(frame, y), frame) == expected
    assert model._schema is dealt


@pytest.mark.parametrize("ensemble", [Bagging, AdaBoost, DivBoost])
def test_a_tree_that_outgrows_its_room_for_subsets_is_fitted_again(ensemble, monkeypatch):
    frame, y = table(0, 600, n_levels=300, gaps=0)
    frame, growths, grow = frame[["town", "job"]], [], TreeMembers._grow
    model = ensemble(DecisionTree(max_depth=2), 4, random_state=0)
    monkeypatch.setattr(TreeMembers, "_grow", lambda self: growths.append(grow(self)))
    found = answers(model.fit(frame, y), frame)
    assert growths

    growths.clear()
    monkeypatch.setattr(_trees, "make_forest", lambda n_trees, *_: make_forest(n_trees, 99, 99))
    assert answers(model.fit(frame, y), frame) == found
    assert not growths


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_random_linear_by_its_definition(n_classes, standardize):
    (frame, y), weights = table(0, n_classes=n_classes), uneven(0, 80) + 1
    model = RandomLinear(standardize=standardize, random_state=1).fit(frame, y, weights)
    scores = np.tile(model.intercept_, (80, 1))
    for j, (column, values) in enumerate(frame.items()):
        known = values.notna().to_numpy()
        if column in model.category_coef_:
            scores[known] += [model.category_coef_[column][value] for value in values[known]]
            assert not model.coef_[:, j].any()
            continue
        mean = np.average(values[known], weights=weights[known])
        x = values.fillna(mean).to_numpy()
        if standardize:
            x = (x - mean) / np.average((x - mean)[known] ** 2, weights=weights[known]) ** 0.5
        scores += np.outer(x, model.coef_[:, j])
    expected = scores[:, 0] > 0 if n_classes == 2 else scores.argmax(axis=1)
    assert len(set(expected)) > 1
    assert_array_equal(model.predict(frame), expected)


def test_random_weights_of_categories_are_uniform_and_keep_to_the_subspace():
    frame, y = lookup(0, 2, 5000, n_levels=2000)
    model = Bagging(RandomLinear(), 6, max_features=1, random_state=0).fit(frame, y)
    assert set(model.subspaces_[:, 1]) == {True, False}
    for member, sees in zip(model.estimators_, model.subspaces_[:, 1], strict=True):
        weights = list(member.category_coef_["code"].values())
        quartiles = np.quantile(weights, [0, 0.25, 0.5, 0.75, 1])
        assert_allclose(quartiles, np.linspace(-1, 1, 5) * sees, atol=0.08)


def test_other_libraries_get_indicators_of_whole_columns():
    frame = pd.DataFrame({"a": ["x", "y", None], "b": [1.5, 2.5, 3.5], "c": ["p", "q", "r"]})
    blocks = [[[1, 0], [0, 1], [0, 0]], [[1.5], [2.5], [3.5]], np.eye(3)]
    model = Bagging(Recorder(), 9, max_features=2, bootstrap=False, random_state=0)
    model.fit(frame, [0, 1, 0]).predict(frame.assign(a=["x", "y", "new"]))
    assert len(np.unique(model.subspaces_, axis=0)) == 3
    for member, features in zip(model.estimators_, model.subspaces_, strict=True):
        expected = np.hstack([blocks[j] for j in np.flatnonzero(features)])
        assert_array_equal(member.model.fitted_, expected)
        assert_array_equal(member.model.asked_, expected)


def test_a_missing_number_is_refused_for_a_member_that_takes_none():
    frame, y = table(gaps=0)
    gappy = frame.assign(age=frame["age"].mask(frame.index == 7))
    model, message = Bagging(LogisticRegression(), 3), "row 7, column 'age'.*LogisticRegression"
    with pytest.raises(ValueError, match=message):
        model.fit(gappy, y, np.arange(80))
    with pytest.raises(ValueError, match=message):
        model.fit(frame, y).predict(gappy)
    with pytest.raises(ValueError, match=r"row 7, column 'age'.*Bagging"):
        AdaBoost(model).fit(gappy, y)


@pytest.mark.parametrize("member", [OwnFit(), AdaBoost(n_estimators=1)], ids=name)
def test_nested_members_get_categories_as_such(member):
    frame, y = lookup(0, 2)
    assert Bagging(member, 3, random_state=0).fit(frame, y).score(frame, y) == 1
