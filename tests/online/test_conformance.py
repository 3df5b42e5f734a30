"""Every model as a scikit-learn classifier."""

import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from fastens import online
from fastens._engine.incremental import IncrementalLearner
from tests.conformance import WEIGHT_EQUIVALENCE, check_conformance
from tests.online.models import MODELS, each_model


@each_model
def test_check_estimator(name):
    # To a tree, a heavy row is one update, so it splits at other moments than on repeats.
    check_conformance(clone(MODELS[name]), *[WEIGHT_EQUIVALENCE] * name.endswith("tree"))


def test_every_model_and_learner_is_listed():
    parts = [part for model in MODELS.values() for part in (model, *model.get_params().values())]
    listed = {type(part).__name__ for part in parts}
    models = {name for name in online.__all__ if hasattr(getattr(online, name), "learn_one")}
    assert {*models, *public_kinds(IncrementalLearner)} - listed == set()


def public_kinds(base):
    for kind in base.__subclasses__():
        yield from [kind.__name__] * (kind.__name__[0] != "_")
        yield from public_kinds(kind)


@pytest.mark.parametrize("name", ["OnlineBagging", "OnlineAdaBoost", "DWM", "ResetOnDrift"])
def test_a_foreign_estimator_is_refused(name):
    with pytest.raises(TypeError, match="fastens's online models"):
        getattr(online, name)(GaussianNB()).fit([[0], [1]], [0, 1])
