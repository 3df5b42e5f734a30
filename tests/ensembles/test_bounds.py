"""Every learner and every ensemble once, on awkward shapes, for the run that checks bounds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from fastens.ensembles import AdaBoost, AnyBoost, ArcGV, Bagging, RotationForest
from fastens.learners import DecisionStump, DecisionTree, RandomLinear
from tests.learners.frames import table
from tests.learners.helpers import LEARNERS, sample

MODELS = [
    *(Bagging(learner, 20, max_features=0.7) for learner in LEARNERS),
    Bagging(DecisionTree(max_depth=2), bootstrap=False),
    AdaBoost(DecisionStump()),
    AnyBoost(DecisionStump(), loss="polynomial"),
    ArcGV(DecisionStump(), 9, resample=True),
    RotationForest(DecisionTree(), 3),
]
SHAPES = [(1, 1, 1), (2, 1, 2), (7, 3, 3), (32, 4, 2), (33, 8, 5), (65, 9, 2)]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: "".join(repr(model).split()))
def test_awkward_shapes(model):
    model = clone(model).set_params(random_state=0)
    for n_rows, n_features, n_classes in SHAPES:
        X, y = sample(0, n_rows, n_features, n_classes, decimals=0)
        y = y % 2 if isinstance(model, AnyBoost) else y
        for weights in None, np.geomspace(1e-200, 1e3, n_rows):
            model.fit(X, y, weights)
            unseen = np.r_[X, X + 50, X * 1e90]
            assert np.isin(model.predict_members(unseen), y).all()
            assert_allclose(model.predict_proba(unseen).sum(axis=1), 1)
            if isinstance(model.estimator, DecisionStump | DecisionTree):
                assert_allclose(model.estimators_[-1].predict_proba(unseen).sum(axis=1), 1)


def test_a_boosted_stump_of_many_rows_can_split_off_the_first_or_the_last():
    X = np.arange(4099.0)[:, None]
    for lone in 0, 4098:
        y = X[:, 0] == lone
        assert AdaBoost(DecisionStump()).fit(X, y).estimator_errors_.tolist() == [0]


TABLE_MODELS = [
    Bagging(DecisionStump(), 9, max_features=2),
    Bagging(DecisionTree(), 9, max_features=3, n_jobs=2),
    Bagging(DecisionTree(max_depth=2), 2, bootstrap=False),
    Bagging(RandomLinear(), 5, max_features=3, n_jobs=2),
    AdaBoost(DecisionTree(max_depth=3)),
]


@pytest.mark.parametrize("model", TABLE_MODELS, ids=lambda model: "".join(repr(model).split()))
@pytest.mark.parametrize("gaps", [0, 0.3, 0.9, 1e9])
def test_awkward_tables(model, gaps):
    model = clone(model).set_params(random_state=0)
    for n_rows, n_classes, n_levels in [(1, 1, 1), (2, 2, 2), (9, 9, 1), (33, 2, 99), (99, 40, 30)]:
        frame, y = table(0, n_rows, n_classes, n_levels, gaps)
        unseen = table(1, 50, n_levels=n_levels + 2)[0]
        for weights in None, np.geomspace(1e-200, 1e3, n_rows):
            model.fit(frame, y, weights)
            assert np.isin(model.predict_members(unseen), y).all()
            if not isinstance(model.estimator, RandomLinear):
                assert_allclose(model.estimators_[-1].predict_proba(unseen).sum(axis=1), 1)
