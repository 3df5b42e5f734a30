"""Networks that learn together, each rewarded for differing from the mean."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_float, check_int, resolve_seed
from fastens._core.tables import read_table
from fastens._core.threads import split
from fastens._engine.base import TableModel
from fastens._engine.inputs import Training, read_targets
from fastens.ensembles._base import BatchEnsemble, voting_weights
from fastens.learners import MLP
from fastens_kernels.arrays import Floats
from fastens_kernels.batch.negative_correlation import learn_together, list_outputs, start_networks

_MOST_NETWORKS = 10_000
_WEIGHTS_A_CALL = 1 << 27  # times the rows; about 50 ms
_FEWEST_STEPS = 20_000  # by default: a small sample needs more passes


class _Networks:
    """The parameters, training and outputs that the classifier and the regressor share."""

    _members: Any
    estimator = None

    def __init__(
        self,
        n_estimators: int = 10,
        *,
        penalty: float = 0.5,
        n_hidden: int = 16,
        learning_rate: float | None = None,
        n_epochs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.penalty = penalty
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _template(self) -> MLP:
        return MLP(self.n_hidden)

    def _train(self, members: Any, data: Training, y: Floats) -> None:
        n_members = check_int("n_estimators", self.n_estimators, 1, _MOST_NETWORKS)
        penalty, regresses = check_float("penalty", self.penalty, 0, 1), not len(data.classes)
        rate = 0.02 if regresses else 0.3
        if self.learning_rate is not None:
            rate = check_float("learning_rate", self.learning_rate, 0, 1e6, exclusive=True)
        n_rows, n_epochs = len(y), max(20, -(-_FEWEST_STEPS // len(y)))
        if self.n_epochs is not None:
            n_epochs = check_int("n_epochs", self.n_epochs, 1)

        members.n_classes = len(data.classes)
        X, bank = members._allocate(data, n_members, False).X, members._bank()
        if regresses:  # no step then overshoots, as nothing else bounds a regressor's error
            rate = min(rate, 1 / (self.n_hidden + 1))
        start_networks(bank, data.seed)
        rng, pull = np.random.default_rng(data.seed), np.zeros(bank.n_classes)
        shares = data.weights / data.weights.sum() if np.ptp(data.weights) else None
        for epoch in range(n_epochs):
            rows = (
                rng.permutation(n_rows) if shares is None else rng.choice(n_rows, n_rows, p=shares)
            )
            rates = rate * (1 - (epoch + np.arange(n_rows) / n_rows) / n_epochs)
            for span in _spans(bank, n_rows):
                learn_together(bank, X, y, regresses, penalty, rows[span], rates[span], pull)

    def _outputs(self, rows: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield spans of the rows, with their outputs, (n_members, n_rows, n_classes)."""
        members = self._members
        X, bank = members._prepare(rows), members._bank()
        for span in _spans(bank, len(X)):
            outputs = np.empty((members.n_members, len(X[span]), bank.n_classes))
            with members._lock:  # the bank has scratch
                list_outputs(bank, X[span], not members.n_classes, outputs)
            yield span, outputs


def _spans(bank: Any, n_rows: int) -> Iterator[slice]:
    n_weights = bank.learners.first.size + 8 * bank.learners.second.size
    return (slice(*span) for span in split(n_rows, max(1, _WEIGHTS_A_CALL // n_weights)))


class NegativeCorrelation(_Networks, BatchEnsemble):
    """Neural networks that are trained together to differ, with their probabilities averaged.

    Row by row, they descend their mean Brier score, less `penalty` times their ambiguity, which is
    their variance about their mean. With a higher penalty each errs more, and they differ more.

    Parameters
    ----------
    n_estimators : int
        The number of networks.
    penalty : float
        How much a network is rewarded for differing from the mean: Liu and Yao's lambda. At 0 each
        network learns alone, and at 1 their mean is trained as one model. It is twice the lambda of
        eq. 2.32 in Stapenhurst's thesis.
    n_hidden : int
        The number of tanh units in each network.
    learning_rate : float, optional
        The size of the first step, from which steps shrink evenly to 0. It is 0.3 by default.
    n_epochs : int, optional
        The passes over the rows: by default 20, or enough for 20,000 steps. Rows of unequal weight
        are drawn by their weights.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    estimators_ : list
        A copy of each fitted network.
    n_features_in_ : int
        The number of columns that the model has learned.

    References
    ----------
    Liu and Yao, "Ensemble learning via negative correlation", 1999.

    Examples
    --------
    >>> from fastens.ensembles import NegativeCorrelation
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> NegativeCorrelation(random_state=0).fit(X, y).predict([[1, 0]]).tolist()
    ['differ']
    """

    _is_soft = True

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        self._train(members, data, data.y.astype(np.float64))
        return {"estimator_weights_": np.ones(n_members)}

    def _tally(self, rows: Floats, weights: Floats, tallies: Floats) -> None:
        for span, outputs in self._outputs(rows):
            tallies[span] = (weights[:, None, None] * outputs).sum(axis=0)


class NegativeCorrelationRegressor(_Networks, RegressorMixin, TableModel):
    """Neural networks that are trained together to differ, with their predictions averaged.

    They descend their mean squared error, less `penalty` times their ambiguity, which is their
    variance about their mean. The features and the target are standardized.

    Parameters
    ----------
    n_estimators : int
        The number of networks.
    penalty : float
        How much a network is rewarded for differing from the mean: Liu and Yao's lambda. At 0 each
        network learns alone, and at 1 their mean is trained as one model. It is twice the lambda of
        eq. 2.32 in Stapenhurst's thesis.
    n_hidden : int
        The number of tanh units in each network.
    n_epochs : int, optional
        The passes over the rows: by default 20, or enough for 20,000 steps. Rows of unequal weight
        are drawn by their weights.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    learning_rate : float, optional
        The size of the first step, from which steps shrink evenly to 0. By default it is 0.02, or
        ``1 / (n_hidden + 1)`` if that is less.

    Attributes
    ----------
    estimators_ : list
        A copy of each fitted network.
    n_features_in_ : int
        The number of columns that the model has learned.

    References
    ----------
    Liu and Yao, "Ensemble learning via negative correlation", 1999.

    Examples
    --------
    >>> from fastens.ensembles import NegativeCorrelationRegressor
    >>> X, y = [[x] for x in range(-5, 6)], [x * x for x in range(-5, 6)]
    >>> NegativeCorrelationRegressor(random_state=0).fit(X, y).score(X, y) > 0.95
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the networks afresh.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows: an array, a table or a list of dicts. Text is a category, and NaN is missing.
        y : array-like of shape (n_samples,)
            The numbers to predict.
        sample_weight : array-like of shape (n_samples,), optional
            The rows' weights, by which they are drawn.

        Returns
        -------
        self
            The model itself.
        """
        members, table = self._template()._new_members(), read_table(X)
        targets = read_targets(y, len(table))
        rows, weights, schema, is_kept = self._learn_columns(table, sample_weight)
        targets, seed = targets[is_kept], resolve_seed(self.random_state)
        center = float(np.average(targets, weights=weights))
        scale = float(np.sqrt(np.average((targets - center) ** 2, weights=weights)))
        no_labels = np.zeros(len(rows), np.int32)
        data = Training(rows, no_labels, weights, np.zeros(0), schema, seed, is_kept)
        self._train(members, data, (targets - center) / (scale or 1))
        self._record_columns(table)
        self._members, self._schema, self._units = members, schema, (center, scale)
        self.estimator_, self.seed_ = self._template(), seed
        self.estimator_weights_ = np.ones(members.n_members)
        return self

    @property
    def estimators_(self) -> list[Self]:
        """A copy of each network, as a fitted regressor."""
        check_is_fitted(self)
        networks = [copy.copy(self) for _ in range(self._members.n_members)]
        for i, each in enumerate(networks):
            each._members, each.estimator_weights_ = self._members.take([i]), np.ones(1)
            each.n_estimators = 1
        return networks

    def predict_members(self, X: ArrayLike) -> Floats:
        """Return each network's prediction for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
            A column for each network.
        """
        rows = self._read_rows(X)
        center, scale = self._units
        return center + scale * np.vstack([each[..., 1].T for _, each in self._outputs(rows)])

    def predict(self, X: ArrayLike) -> Floats:
        """Return the networks' mean prediction.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A number for each row.
        """
        outputs = self.predict_members(X)
        weights = voting_weights(self.estimator_weights_, outputs.shape[1])
        return np.asarray(np.average(outputs, 1, weights))
