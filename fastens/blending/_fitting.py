"""Fit other libraries' models, on all rows or in folds."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import delayed
from sklearn.utils.validation import check_is_fitted

from fastens.measures._members import Member, decoder
from fastens.measures._outputs import output_of
from fastens_kernels.arrays import Array, Floats


class TrainingData:
    """The training rows, and how a model learns from some of them."""

    def __init__(self, X: Any, y: Array, weights: Floats | None, classes: Array | None) -> None:
        self.X, self.y, self.weights, self.classes = X, y, weights, classes

    def fit_member(self, model: Any, rows: Array | None) -> Member:
        """Return a copy of a model that has learned these rows, or all; or a frozen model."""
        if isinstance(model, FrozenEstimator):
            check_is_fitted(model := model.estimator)
            if self.classes is None:
                return Member(model)
            return Member(model, None, decoder(model, self.classes, on_positions=False))
        X, y, weights = self.X, self.y, self.weights
        if rows is not None:
            X, y = _safe_indexing(X, rows), y[rows]
            weights = None if weights is None else weights[rows]
        # XGBoost takes no labels but 0, 1, ..., with none left out.
        seen, y = (None, y) if self.classes is None else np.unique(y, return_inverse=True)
        options = {} if weights is None else {"sample_weight": weights}
        return Member(clone(model).fit(X, y, **options), None, seen)

    def out_of_fold(
        self, models: dict[Any, Any], split: Callable[[], list[tuple[Array, Array]]], parallel: Any
    ) -> dict[Any, Floats]:
        """Return each model's output for each row, from a copy that has not learned that row."""
        unfitted = [name for name in models if not isinstance(models[name], FrozenEstimator)]
        tasks: list[tuple[Any, Any]] = list(product(unfitted, split())) if unfitted else []
        tasks += [(name, (None, slice(None))) for name in models if name not in unfitted]

        def answer(model: Any, train: Array | None, test: Any) -> Floats:
            member = self.fit_member(model, train)
            return output_of(member, _safe_indexing(self.X, test), self.classes)

        shape = (len(self.y),) if self.classes is None else (len(self.y), len(self.classes))
        outputs = {name: np.empty(shape) for name in models}
        answers = parallel(delayed(answer)(models[name], *rows) for name, rows in tasks)
        for (name, (_, test)), output in zip(tasks, answers, strict=True):
            outputs[name][test] = output
        return outputs
