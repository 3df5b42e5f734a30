"""Every model against its twin, row by row."""

import numpy as np
import pytest

from fastens.online import prequential
from tests.online.models import each_model, make, mixed_stream, stream
from tests.reference.stream import Stream


@each_model
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_model_matches_its_twin(name, n_classes):
    (X, y), model = stream(name, n_classes=n_classes), make(name)
    run = prequential(model, X, y)
    twin, expected = Stream(model, X.shape[1], model.seed_), []
    for x, label in zip(X, y, strict=True):
        expected.append(twin.predict(x))
        twin.learn(x, label)

    assert run.predictions.tolist() == expected
    assert run.drifts.tolist() == twin.drifts
    assert twin.drifts or not hasattr(model, "detector")
    shares = [twin.proba(x) for x in X[::10]]
    np.testing.assert_allclose(model.predict_proba(X[::10]), shares, atol=1e-3)
    if getattr(twin.model, "after", False):  # DDD's voters are then whole ensembles
        assert len(model.estimator_weights_) == 3
    elif hasattr(ensemble := getattr(twin.model, "main", twin.model), "alpha"):
        weights = ensemble.voting_weights(n_classes)
        found = model.estimator_weights_
        np.testing.assert_allclose(found[found != 0], weights[weights != 0], rtol=1e-9)


@each_model
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_model_matches_its_twin_on_categories_and_weights(name, n_classes):
    (frame, y, X), model = mixed_stream(name, n_classes=n_classes), make(name)
    rng = np.random.default_rng(1)
    weights = rng.uniform(0.2, 2.5, len(y)) * (rng.random(len(y)) > 0.1)
    run = prequential(model, frame, y, sample_weight=weights)
    twin, expected = Stream(model, X.shape[1], model.seed_, {1: 7, 3: 7}), []
    for x, label, weight in zip(X, y, weights, strict=True):
        expected.append(twin.predict(x))
        twin.learn(x, label, weight)

    assert run.predictions.tolist() == expected
    shares = [twin.proba(x) for x in X[::10]]
    np.testing.assert_allclose(model.predict_proba(frame[::10]), shares, atol=1e-3)
