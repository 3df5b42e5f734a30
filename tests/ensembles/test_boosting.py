"""AdaBoost against its twin and scikit-learn, and the inputs that break boosting."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from fastens import Votes
from fastens.ensembles import AdaBoost, AnyBoost, DivBoost
from fastens.learners import DecisionStump, DecisionTree, GaussianNB, RandomLinear
from tests.learners.frames import table
from tests.learners.helpers import answers, sample, uneven
from tests.reference import trees

LOSSES = ["exponential", "polynomial", "quadratic", "gaussian", "sigmoid"]
BOOSTERS = [AdaBoost, *(partial(AnyBoost, loss=loss) for loss in LOSSES)]
each_booster = pytest.mark.parametrize("booster", BOOSTERS, ids=["adaboost", *LOSSES])
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weights", [None, uneven(0)], ids=["even", "uneven"])
@pytest.mark.parametrize(
    ("learner", "twin"),
    [(DecisionStump(), trees.stump), (DecisionTree(max_depth=2), partial(trees.cart, max_depth=2))],
)
def test_twin(learner, twin, weights, n_classes):
    X, y = sample(3, n_classes=n_classes, decimals=1)
    model = AdaBoost(learner, 10).fit(X, y, weights)
    members, alphas = trees.adaboost(X, y, 10, twin, weights)
    assert [trees.from_nodes(member.nodes_) for member in model.estimators_] == members
    assert_allclose(model.estimator_weights_, alphas)
    votes = np.eye(n_classes)[[trees.predict(member, X) for member in members]]
    assert_allclose(model.predict_proba(X), np.average(votes, axis=0, weights=alphas))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", ["numbers", "text", "text and gaps"])
def test_on_many_rows_each_error_is_that_of_the_members_predictions(kind, n_classes):
    X, y = table(0, 5000, n_classes, gaps=0.15 * ("gaps" in kind))
    X = X[["size", "age"]] if kind == "numbers" else X
    model = AdaBoost(DecisionStump(), 30).fit(X, y)
    weights, errors = np.ones(len(y)), []
    for wrong in y != model.predict_members(X).T:
        errors.append(np.average(wrong, weights=weights))
        weights[wrong] *= (1 / errors[-1] - 1) * (n_classes - 1)
    assert len(errors) == 30
    assert_allclose(model.estimator_errors_, errors)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("learner", [DecisionTree, DecisionTreeClassifier])
def test_scikit_learn(learner, n_classes):
    X, y = sample(0, 300, n_classes=n_classes, decimals=3)
    weights = uneven(0, 300) + 1
    ours = AdaBoost(learner(max_depth=1), 20).fit(X, y, weights)
    theirs = AdaBoostClassifier(n_estimators=20, random_state=0).fit(X, y, weights)
    assert_allclose(ours.estimator_errors_, theirs.estimator_errors_)
    assert_allclose(ours.estimator_weights_ * (1 + (n_classes == 2)), theirs.estimator_weights_)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("weights", [None, uneven(0)], ids=["even", "uneven"])
def test_the_exponential_loss_is_adaboost(weights):
    X, y = sample()
    ada, general = (kind(None, 40).fit(X, y, weights) for kind in (AdaBoost, AnyBoost))
    assert_array_equal(general.estimator_weights_, ada.estimator_weights_)
    assert answers(general, X) == answers(ada, X)


def test_divboost_is_the_quadratic_loss_and_nears_its_target():
    X, y = sample()
    preset = DivBoost(n_estimators=500, target_margin=0.7).fit(X, y)
    general = AnyBoost(n_estimators=500, loss="quadratic", target_margin=0.7).fit(X, y)
    assert_array_equal(preset.estimator_weights_, general.estimator_weights_)
    margins = np.where(preset.predict_members(X) == y[:, None], 1, -1) @ preset.estimator_weights_
    assert_allclose(margins, 0.7, atol=0.15)


def test_a_member_worse_than_chance_votes_the_other_way():
    X, y = sample()
    model = AdaBoost(RandomLinear(), 50, random_state=0).fit(X, y)
    assert_array_equal(model.estimator_weights_ < 0, model.estimator_errors_ > 0.5)
    assert model.estimator_weights_.min() < 0
    assert_array_equal(
        model.predict(X), (2 * model.predict_members(X) - 1) @ model.estimator_weights_ > 0
    )


@each_booster
def test_separable_data(booster):
    X, y = np.arange(6)[:, None], [0, 0, 0, 1, 1, 1]
    model = booster().fit(X, y)
    assert model.stop_reason_ in {"perfect_member", "minimum"}
    assert len(model.estimators_) == len(model.estimator_weights_) == 1
    assert 0 < model.estimator_weights_[0] < np.inf
    assert model.estimator_errors_.tolist() == [0]
    assert model.predict(X).tolist() == y


@each_booster
def test_xor_with_stumps(booster):
    model = booster().fit(*XOR)
    assert model.stop_reason_ == "n_estimators"
    assert model.estimator_weights_.tolist() == [0] * len(model.estimators_)
    assert model.estimator_errors_.tolist() == [0.5] * 15
    assert model.score(*XOR) == 0.5
    assert Votes.from_estimator(model, *XOR).error == 0.5


def test_samme_stops_at_chance():
    X, y = np.zeros((6, 1)), [0, 1, 2] * 2
    model = AdaBoost().fit(X, y)
    assert model.stop_reason_ == "no_better_than_chance"
    assert model.estimator_weights_.tolist() == [0]
    assert model.predict_proba(X).tolist() == [[1, 0, 0]] * 6


def test_a_late_perfect_member_outvotes_the_rest():
    X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    model = AdaBoost(RandomLinear(), 100, random_state=1).fit(X, y)
    *earlier, last = abs(model.estimator_weights_)
    assert model.stop_reason_ == "perfect_member"
    assert 0 < sum(earlier) < last
    assert model.predict(X).tolist() == y


@each_booster
def test_five_thousand_rounds(booster):
    X, y = sample(0, 200)
    model = booster(n_estimators=5000).fit(X, y)
    assert len(model.estimator_weights_) == 5000
    assert np.isfinite(model.estimator_weights_).all()
    assert ((model.estimator_errors_ > 0) & (model.estimator_errors_ < 0.5 + 1e-9)).all()
    assert model.score(X, y) >= model.estimators_[0].score(X, y)


def test_long_runs_fit_the_rows():
    X, y = sample(0, 200)
    assert AdaBoost(n_estimators=5000).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("weights", [[1, 1], [1, np.nan, 1], [1, -1, 1]])
def test_unusable_voting_weights_are_refused(weights):
    X, y = sample(n_classes=3)
    model = AdaBoost(n_estimators=3).fit(X, y)
    model.estimator_weights_ = weights
    with pytest.raises(ValueError, match=r"3 finite weights|negative only"):
        model.predict(X)


def test_a_counting_member_gets_weights_of_mean_one():
    X, y = sample()
    first, second = AdaBoost(GaussianNB(), 2).fit(X, y).estimators_
    wrong = first.predict(X) != y
    weights = np.where(wrong, 0.5 / wrong.mean(), 0.5 / (1 - wrong.mean()))
    assert_allclose(first.predict_proba(X), GaussianNB().fit(X, y).predict_proba(X))
    assert_allclose(second.predict_proba(X), GaussianNB().fit(X, y, weights).predict_proba(X))


@pytest.mark.parametrize("booster", [AnyBoost, DivBoost])
def test_a_loss_needs_two_classes(booster):
    with pytest.raises(ValueError, match="needs two classes, and y has 3"):
        booster().fit(*sample(n_classes=3))
