"""Copies of other libraries' estimators, whose draws follow from our seeds."""

from typing import Any

import numpy as np


def seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    """Return an unfitted copy, with a seed from `rng` for each ``random_state`` within it."""
    from sklearn.base import clone

    model = clone(estimator)
    names = [name for name in sorted(model.get_params()) if name.endswith("random_state")]
    model.set_params(**{name: int(rng.integers(2**31)) for name in names})
    return model
