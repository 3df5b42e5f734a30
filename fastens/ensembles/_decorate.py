"""DECORATE: diversity from artificial rows whose labels oppose the ensemble."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._core.checks import check_float, check_int
from fastens._core.values import LARGEST_VALUE
from fastens._engine.inputs import Training
from fastens.ensembles._base import SoftEnsemble
from fastens.ensembles._varied import fit_one, generator, joined, known_means, summed_probabilities
from fastens.learners import DecisionTree
from fastens_kernels.arrays import Codes, Floats

_MOST_ARTIFICIAL = 100  # rows for each real one
_LEAST_PROBABILITY = 1e-100  # stands for 0, which has no inverse


class Decorate(SoftEnsemble):
    """Members that also learn artificial rows, labelled against the ensemble so far.

    The first member learns the sample alone. Each trial then draws new rows, one feature at a
    time: a number from a Gaussian with the feature's mean and variance, and a category by its
    frequency plus one. A row gets each class with a chance in inverse proportion to the ensemble's
    probability. A member learns the real and the new rows, and is kept unless it raises the
    ensemble's error on the real ones. The members' probabilities are averaged.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: ``DecisionTree(min_samples_split=10)`` by
        default. One without probabilities gives 1 to the class it predicts.
    n_estimators : int
        The most members that are kept.
    artificial_size : float
        The artificial rows of a trial, as a multiple of the real ones, up to 100. Each has the
        mean weight of those.
    max_values : int
        A feature of numbers is drawn as categories are if it has at most this many values, with
        two rows for each on average. The paper has no such rule, which 0 turns off. Without it a
        tree tells a Gaussian from a 0/1 column at once, and the artificial rows change little.
    max_trials : int, optional
        The most members to try, the first included. By default there are 10 for every 3 wanted.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimator_weights_ : ndarray of shape (n_members,)
        All ones, since the members vote equally.
    stop_reason_ : str
        ``"n_estimators"``, or ``"max_trials"`` if fewer members were kept.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    It follows Weka's version, but for `max_values`. On noisy data with few features, its members
    can disagree less than the full trees of `Bagging` do.

    References
    ----------
    Melville and Mooney, "Constructing diverse classifier ensembles using artificial training
    examples", 2003.

    Examples
    --------
    >>> from fastens.ensembles import Decorate
    >>> X, y = [["cat", 4], ["dog", 30], ["cat", None], ["dog", 25]] * 5, ["meow", "woof"] * 10
    >>> model = Decorate(random_state=0).fit(X, y)
    >>> model.predict([["dog", 30]]).tolist(), model.stop_reason_
    (['woof'], 'n_estimators')
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        artificial_size: float = 1.0,
        max_values: int = 20,
        max_trials: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.artificial_size = artificial_size
        self.max_values = max_values
        self.max_trials = max_trials
        self.random_state = random_state

    def _template(self) -> Any:
        return DecisionTree(min_samples_split=10) if self.estimator is None else self.estimator

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        size = check_float("artificial_size", self.artificial_size, 0, exclusive=True)
        n_new = max(1, int(check_float("artificial_size", size, 0, _MOST_ARTIFICIAL) * len(data.y)))
        n_trials = 10 * n_members // 3
        if self.max_trials is not None:
            n_trials = check_int("max_trials", self.max_trials, 1)
        source = _Marginals(data, check_int("max_values", self.max_values, 0))
        met, n_classes = np.unique(data.y), len(data.classes)
        weights = np.append(data.weights, np.full(n_new, data.weights.mean()))

        def error(sums: Floats) -> float:
            return float(data.weights[sums.argmax(axis=1) != data.y].sum())

        members = fit_one(self._template(), data, 0)
        sums = summed_probabilities(members, data.X, n_classes)
        for trial in range(1, n_trials):
            if members.n_members == n_members:
                break
            X = source.draw(n_new, rng := generator(data, trial))
            y = met[_oppose(summed_probabilities(members, X, n_classes)[:, met], rng)]
            mixed = data._replace(X=np.vstack([data.X, X]), y=np.append(data.y, y), weights=weights)
            candidate = fit_one(self._template(), mixed, trial)
            enlarged = sums + summed_probabilities(candidate, data.X, n_classes)
            if error(enlarged) <= error(sums):
                members, sums = joined([members, candidate]), enlarged
        return {
            "_members": members,
            "estimator_weights_": np.ones(members.n_members),
            "stop_reason_": "n_estimators" if members.n_members == n_members else "max_trials",
        }


class _Marginals:
    """Each feature's distribution by itself."""

    def __init__(self, data: Training, max_values: int) -> None:
        X, weights = data.X, data.weights
        self.means = known_means(X, weights)
        self.deviations = np.sqrt(known_means((X - self.means) ** 2, weights))
        self.discrete = {}
        for j, is_known in enumerate(~np.isnan(X.T)):
            values, places = np.unique(X[is_known, j], return_inverse=True)
            if not len(values):
                self.means[j] = np.nan
            elif j in data.schema.owners or len(values) <= min(max_values, len(places) // 2):
                counts = np.bincount(places, weights[is_known]) + 1
                self.discrete[j] = values, counts / counts.sum()

    def draw(self, n_rows: int, rng: np.random.Generator) -> Floats:
        X = self.means + self.deviations * rng.standard_normal((n_rows, len(self.means)))
        for j, (values, shares) in self.discrete.items():
            X[:, j] = rng.choice(values, n_rows, p=shares)
        return X.clip(-LARGEST_VALUE, LARGEST_VALUE, out=X)


def _oppose(probabilities: Floats, rng: np.random.Generator) -> Codes:
    """Draw a class for each row, with chances in inverse proportion to its probabilities."""
    bounds = np.cumsum(1 / np.maximum(probabilities, _LEAST_PROBABILITY), axis=1)
    drawn = rng.random((len(bounds), 1)) * bounds[:, -1:]
    return np.asarray((bounds[:, :-1] <= drawn).sum(axis=1), np.int32)
