"""Votes, studies and trials hand a table with text to the ensembles of fastens unharmed."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from fastens import Votes
from fastens.decompositions import resample_members
from fastens.ensembles import Bagging
from fastens.learners import DecisionTree
from fastens.pruning import PrunedEnsemble
from tests.studies.test_tables import FORMS, FRAME, Y, estimator_study

members = pytest.mark.parametrize("member", [DecisionTree(), DecisionTreeClassifier()])
forms = pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "dicts", "objects"])


@members
@forms
def test_votes(member, form):
    model = Bagging(member, n_estimators=5, random_state=0).fit(FORMS[form], Y)
    for ensemble in (model, PrunedEnsemble(model), list(model.estimators_)):
        votes = Votes.from_estimator(ensemble, FORMS[form], Y)
        assert_array_equal(votes.predictions, model.predict_members(FORMS[form]))
        assert votes.error < 0.02


@members
@forms
def test_the_generalization_study(member, form):
    model = Bagging(member, n_estimators=5)
    result = estimator_study(FORMS[form], model)
    assert result.records.test_error.max() < 0.05
    assert result.replicate(0).members.n_features_in_ == FRAME.shape[1]


@members
@forms
def test_trials_of_labels_and_of_probabilities(member, form):
    model, table = Bagging(member, n_estimators=3), FORMS[form]
    labels, probabilities = (
        resample_members(
            model, table[:80], Y[:80], table[80:], proba=proba, n_trials=2, random_state=0
        ).predictions
        for proba in (False, True)
    )
    assert np.mean(labels == Y[80:, None]) > 0.95
    assert_array_equal(probabilities.argmax(axis=-1), labels)
