import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble as sk
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fastens import Votes
from fastens.pruning import PrunedEnsemble

X, CODES = make_classification(160, 6, n_informative=4, n_classes=3, random_state=0)
Y = CODES % 2 + 1  # {1, 2}: a member's 1 could be a label or a position
TREE = DecisionTreeClassifier(max_depth=2, random_state=0)
FOREST = sk.RandomForestClassifier(5, random_state=0)
VOTERS = [("tree", TREE), ("gone", "drop"), ("bayes", GaussianNB()), ("ridge", RidgeClassifier())]
# Each of these predicts by a hard vote, or by probabilities that are all 0 or 1.
ENSEMBLES = {
    "forest": FOREST,
    "extra": sk.ExtraTreesClassifier(5, random_state=0),
    "bagging": sk.BaggingClassifier(RidgeClassifier(), 5, bootstrap_features=True, random_state=0),
    "subspaces": sk.BaggingClassifier(n_estimators=5, max_features=3, random_state=0),
    "adaboost": sk.AdaBoostClassifier(n_estimators=7, random_state=0),
    "voting": sk.VotingClassifier(VOTERS, weights=[2, 9, 3, 4]),
    "pipeline": make_pipeline(StandardScaler(), "passthrough", FOREST),
    "search": GridSearchCV(make_pipeline(StandardScaler(), FOREST), {}, cv=2),
}


@pytest.mark.parametrize("name", ENSEMBLES)
@pytest.mark.parametrize("y", [Y, np.array(["c", "a", "b"])[CODES]], ids=["1-2", "strings"])
@pytest.mark.parametrize("X", [X, pd.DataFrame(X, columns=list("abcdef"))], ids=["array", "frame"])
def test_the_vote_is_the_ensembles_prediction(name, X, y):
    model = clone(ENSEMBLES[name]).fit(X[:100], y[:100])
    margins = Votes.from_estimator(model, X, y).margins()
    decided = margins != 0
    assert decided.mean() > 0.8
    assert_array_equal(margins[decided] > 0, (model.predict(X) == y)[decided])


def test_voting_gives_names_and_weights_without_the_dropped():
    votes = Votes.from_estimator(clone(ENSEMBLES["voting"]).fit(X, Y), X, Y)
    assert votes.member_names == ["tree", "bayes", "ridge"]
    assert_allclose(votes.weights, np.array([2, 3, 4]) / 9)


def test_frozen_models():
    tree, forest = clone(TREE).fit(X, Y), clone(FOREST).fit(X, Y)
    voting = sk.VotingClassifier([("a", FrozenEstimator(tree)), ("b", TREE)], voting="soft")
    votes = Votes.from_estimator(voting.fit(X, Y), X, Y)
    assert_array_equal(votes.predictions.T, [tree.predict(X)] * 2)
    assert Votes.from_estimator(FrozenEstimator(forest), X, Y).n_members == 5


def test_adaboost_that_stops_early():
    y = X[:, 0] > 0
    votes = Votes.from_estimator(sk.AdaBoostClassifier(n_estimators=9).fit(X, y), X, y)
    assert (votes.n_members, votes.error) == (1, 0)


@pytest.mark.parametrize("X", [sparse.csr_array(X), np.where(X > 2, np.nan, X), X.tolist()])
def test_input_that_the_forest_takes(X):
    forest = clone(FOREST).fit(X, Y)
    assert Votes.from_estimator(forest, X, Y).error == pytest.approx(1 - forest.score(X, Y))


def test_lists_and_dicts_of_models():
    models = {"tree": clone(TREE).fit(X, Y), "bayes": GaussianNB().fit(X, Y)}
    expected = np.transpose([model.predict(X) for model in models.values()])
    assert_array_equal(Votes.from_estimator(list(models.values()), X, Y).predictions, expected)
    for named in models, list(models.items()):
        assert Votes.from_estimator(named, X, Y).member_names == ["tree", "bayes"]
    with pytest.raises(ValueError, match=r"numbers.*strings"):
        Votes.from_estimator([models["tree"], GaussianNB().fit(X, Y.astype(str))], X, Y)


def test_a_model_with_predict_members():
    class Thresholds:
        estimator_weights_ = (3, -1)

        def predict_members(self, X):
            return np.where(X[:, :2] > 0, 2, 1)

    votes = Votes.from_estimator(Thresholds(), X, Y)
    assert_array_equal(votes.predictions, Thresholds().predict_members(X))
    assert_allclose(votes.weights, [0.75, -0.25])


def test_rows_that_all_get_wrong_are_no_mix_up_if_the_model_knows_their_label():
    model = sk.BaggingClassifier(n_estimators=3, bootstrap=False).fit(X, Y)
    assert Votes.from_estimator(model, X[:1], 3 - Y[:1]).error == 1
    with pytest.raises(ValueError, match="nothing in common"):
        Votes.from_estimator(model, X, Y + 5)


def test_columns_in_another_order_are_refused():
    frame = pd.DataFrame(X, columns=list("abcdef"))
    with pytest.raises(ValueError, match="feature names"):
        Votes.from_estimator(clone(FOREST).fit(frame, Y), frame[list("fedcba")], Y)


@pytest.mark.parametrize("model", [*ENSEMBLES.values(), [TREE]])
def test_unfitted_models(model):
    with pytest.raises(NotFittedError):
        Votes.from_estimator(model, X, Y)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: sk.GradientBoostingClassifier(n_estimators=2).fit(X, Y), TypeError, "gradient"),
        (sk.HistGradientBoostingClassifier, TypeError, "gradient"),
        (lambda: sk.RandomForestRegressor(2).fit(X, Y), TypeError, "regressor"),
        (lambda: [LinearRegression().fit(X, Y)], TypeError, "regressor"),
        (lambda: clone(TREE).fit(X, Y), TypeError, "not a voting ensemble"),
        (lambda: ["tree"], TypeError, "predict method"),
        (list, ValueError, "no members"),
        (lambda: clone(FOREST).fit(X, np.c_[Y, Y]), ValueError, "2 outputs"),
        (lambda: GridSearchCV(FOREST, {}, cv=2, refit=False).fit(X, Y), ValueError, "refit=True"),
    ],
)
def test_what_has_no_votes(make, error, message):
    with pytest.raises(error, match=message):
        Votes.from_estimator(make(), X, Y)


def test_weights_that_are_all_zero_count_as_equal():
    class NeverBeatChance:
        estimator_weights_ = np.zeros(3)

        def predict_members(self, X):
            return np.array([[0, 0, 1], [0, 0, 1]])

    votes = Votes.from_estimator(NeverBeatChance(), None, [0, 1])
    assert_allclose(votes.margins(), [1 / 3, -1 / 3])

    boosted = sk.AdaBoostClassifier(n_estimators=4, random_state=0).fit(X, Y)
    boosted.estimator_weights_[:] = 0
    assert_array_equal(Votes.from_estimator(boosted, X, Y).weights, [0.25] * 4)


CODINGS = [(-1, 1), (1, 2), (0, 1), (False, True), ("a", "b"), (1, 2, 3), (-1, 0, 1)]
WRAPPERS = {
    "pruned": PrunedEnsemble,
    "frozen": FrozenEstimator,
    "pipeline": lambda model: make_pipeline("passthrough", FrozenEstimator(model)),
    "search": lambda model: GridSearchCV(PrunedEnsemble(model), {}, cv=2, scoring=lambda *_: 0),
}
PARENTS = {
    "voting": lambda model: sk.VotingClassifier([("a", model), ("b", TREE)]),
    "stacking": lambda model: sk.StackingClassifier([("a", model), ("b", TREE)], cv=2),
    "bagging": lambda model: sk.BaggingClassifier(model, 2, random_state=0),
}


@pytest.mark.filterwarnings("ignore:.*sample_weight")
@pytest.mark.parametrize("classes", CODINGS, ids=str)
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("parent", PARENTS)
def test_a_member_that_was_not_refitted_keeps_its_labels(parent, wrapper, classes):
    y = np.array(classes)[CODES % len(classes)]
    fixed = clone(FOREST).fit(X, y)
    model = PARENTS[parent](WRAPPERS[wrapper](fixed)).fit(X, y)
    predictions = Votes.from_estimator(model, X, y).predictions
    assert_array_equal(predictions[:, 0], fixed.predict(X))
    if parent != "bagging":
        assert_array_equal(predictions[:, 1], clone(TREE).fit(X, y).predict(X))
    if parent != "stacking":
        assert_array_equal(PrunedEnsemble(model, [0]).predict(X), fixed.predict(X))


def test_a_frozen_member_that_knows_only_positions_or_some_classes():
    y = CODES + 1
    of_positions, of_two = clone(TREE).fit(X, CODES), PrunedEnsemble([clone(TREE).fit(X, Y)])
    voting = sk.VotingClassifier([("a", FrozenEstimator(of_positions)), ("b", of_two)]).fit(X, y)
    expected = [of_positions.predict(X) + 1, of_two.predict(X)]
    assert_array_equal(Votes.from_estimator(voting, X, y).predictions.T, expected)


def test_a_stack_of_prefitted_models():
    models = {"tree": clone(TREE).fit(X, Y), "bayes": GaussianNB().fit(X, Y)}
    stack = sk.StackingClassifier(list(models.items()), cv="prefit").fit(X, Y)
    votes = Votes.from_estimator(stack, X, Y)
    assert votes.member_names == list(models)
    assert_array_equal(votes.predictions, Votes.from_estimator(models, X, Y).predictions)
    with pytest.raises(TypeError, match="cannot be taken out"):
        PrunedEnsemble(stack, [0])


@pytest.mark.parametrize("classes", CODINGS, ids=str)
@pytest.mark.parametrize(
    "options", [{}, {"use_clones": False}, {"use_clones": False, "fit_base_estimators": False}]
)
def test_mlxtend_s_vote(options, classes):
    vote = pytest.importorskip("mlxtend.classifier").EnsembleVoteClassifier
    y = np.array(classes)[CODES % len(classes)]
    models = [clone(model).fit(X, y) for model in (TREE, GaussianNB(), RidgeClassifier())]
    expected = np.transpose([model.predict(X) for model in models])
    model = vote(models, weights=[2, 3, 4], **options)
    with pytest.raises(NotFittedError):
        Votes.from_estimator(model, X, y)
    votes = Votes.from_estimator(model.fit(X, y), X, y)
    assert_array_equal(votes.predictions, expected)
    assert_array_equal(votes.margins() > 0, model.predict(X) == y)
    assert_allclose(votes.weights, np.array([2, 3, 4]) / 9)
    assert votes.member_names == ["decisiontreeclassifier", "gaussiannb", "ridgeclassifier"]
    assert_array_equal(PrunedEnsemble(model, [2, 0]).predict(X), expected[:, 2])
