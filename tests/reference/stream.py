"""The twin of a whole online model, and of the loop that drives it."""

import importlib
import inspect
import pkgutil

import numpy as np

from tests import reference
from tests.reference import learners, online


def twin_class(name):
    """The twin of this name, in whichever module of the package."""
    for module in pkgutil.iter_modules(reference.__path__, "tests.reference."):
        if kind := getattr(importlib.import_module(module.name), name, None):
            return kind
    raise LookupError(f"{name} has no twin in tests/reference")


class Stream:
    """It codes the labels, scales the rows and keeps the time.

    `categorical` gives the number of categories in some columns, whose cells are codes from 0.
    """

    def __init__(self, spec, n_features, seed, categorical=None):
        self.n_features, self.time, self.labels, self.drifts = n_features, 0, [], []
        self.history, self.n_lags, self.width, self.categorical = [], 0, 0, categorical or {}
        if type(spec).__name__ == "WithPreviousLabel":
            self.n_lags, self.width, spec = spec.n_lags, spec.max_classes, spec.estimator
            self.n_features += self.n_lags * self.width
        learner = spec
        while hasattr(learner, "estimator"):
            learner = learner._inner()
        self.scaler = learners.Scaler() if getattr(learner, "standardize", False) else None
        self.ranks = learners.Ranks() if getattr(learner, "standardize", "") == "ranks" else None
        self.model = self.twin(spec).reset(seed)

    def twin(self, spec):
        kind = twin_class(type(spec).__name__)
        if issubclass(kind, online.Twin):
            return kind(spec, self)
        given = spec.get_params() | {"n_features": self.n_features, "categorical": self.categorical}
        given["n_indicators"] = sum(self.categorical.values())
        return kind(**{name: given[name] for name in inspect.signature(kind).parameters})

    def extend(self, x):
        """The row, and then indicators of the latest labels, newest first."""
        indicators = np.zeros((self.n_lags, self.width))
        for lag, code in enumerate(self.history[::-1][: self.n_lags]):
            indicators[lag, code] = 1
        return np.append(x, indicators)

    def see(self, x):
        """A gradient learner sees each category as an indicator: its z-score, up to 1.5."""
        self.raw = self.extend(x)
        if not self.scaler:
            return self.extend(x)
        z = self.scaler.scale(self.extend(x))
        z = self.ranks.blend(self.extend(x), z) if self.ranks else z
        for j, size in self.categorical.items():
            share = np.mean([row[j] == x[j] for row in self.scaler.rows] + [True])
            z[j] = 0
            z = np.append(z, (np.arange(size) == x[j]) * min(np.sqrt((1 - share) / share), 1.5))
        return z

    @property
    def n_classes(self):
        return max(len(self.labels), 2)

    def predict(self, x):
        if not self.labels:
            return None
        return self.labels[min(self.model.vote(self.see(x), self.n_classes), len(self.labels) - 1)]

    def proba(self, x):
        return self.model.proba(self.see(x), self.n_classes)[np.argsort(self.labels)]

    def learn(self, x, label, weight=1):
        if not weight:
            return
        self.weight = weight
        if label not in self.labels:
            self.labels.append(label)
        self.model.learn(self.see(x), self.labels.index(label), weight, self.n_classes)
        if self.scaler:
            self.scaler.learn(self.extend(x))
        if self.ranks:
            self.ranks.learn(self.extend(x))
        self.history.append(self.labels.index(label))
        self.time += 1
