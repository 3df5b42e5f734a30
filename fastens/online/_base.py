"""What models that hold other online models share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_choice, check_int, refuse_class
from fastens._core.schema import Schema
from fastens._engine.machine import Machine
from fastens._engine.online import OnlineClassifier
from fastens._engine.rows import every_row
from fastens.drift import DDM
from fastens.drift._base import rule_of
from fastens.learners import MLP, GaussianNB
from fastens.learners._memory import check_window_fits
from fastens_kernels.arrays import Floats
from fastens_kernels.drift.detectors import Rule
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.stream import PREDICT

MAX_MEMBERS = 100_000
MAX_WINDOW = 1_000_000


def check_window(layout: Layout, name: str, value: Any, a_row: int = 0) -> int:
    """Return the rows of a window, each of which takes `a_row` more bytes in this kind of model."""
    n_rows = check_int(name, value, 1, MAX_WINDOW)
    check_window_fits(layout, name, n_rows, 20, 12 + a_row)  # the arrays of `make_windows`
    return n_rows


def check_batches(
    layout: Layout, batch_size: Any, max_batches: Any, a_row: int, most: int | None = None
) -> tuple[int, int]:
    """Return the size and the number of some batches that must fit in one window."""
    size = check_int("batch_size", batch_size, 1, MAX_WINDOW)
    count = check_int("max_batches", max_batches, 1, most)
    if size * count > MAX_WINDOW:
        raise ValueError(
            f"batch_size times max_batches must be at most {MAX_WINDOW:,} rows, "
            f"got {size:,} times {count:,}"
        )
    check_window(layout, "batch_size or max_batches", size * count, a_row)
    return size, count


class Composite(OnlineClassifier):
    """An ensemble of, or a wrapper around, an online `estimator`."""

    estimator: Any

    def _default(self) -> OnlineClassifier:
        return MLP()

    def _inner(self) -> OnlineClassifier:
        inner = self._default() if self.estimator is None else self.estimator
        refuse_class("estimator", inner)
        if not isinstance(inner, OnlineClassifier):
            raise TypeError(
                f"estimator must be one of fastens's online models, such as MLP() or GaussianNB(); "
                f"got {inner!r} of the module {type(inner).__module__}"
            )
        if inner._machine_type is not Machine:
            raise TypeError(
                f"{type(inner).__name__} must be the outermost model: put {type(self).__name__} "
                "among its members instead"
            )
        if inner._lags()[0]:
            raise TypeError(
                "WithPreviousLabel must be the outermost model: wrap it around the rest"
            )
        return inner

    def _learner(self) -> Any:
        return self._inner()._learner()

    def _new_schema(self) -> Schema:
        valid = self.estimator is None or isinstance(self.estimator, OnlineClassifier)
        return self._inner()._new_schema() if valid else super()._new_schema()

    def predict_members(self, X: ArrayLike) -> NDArray[Any]:
        """Return each voting member's class for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
            The labels, as `Votes` takes them.
        """
        with self._locked():
            votes = self._ask(X, members=True).votes
            votes = np.minimum(votes[:, votes[0] >= 0], len(self._book) - 1)
            return self.classes_[self._positions()[votes]]

    @property
    def estimator_weights_(self) -> Floats:
        """The weights with which the members of `predict_members` vote now."""
        check_is_fitted(self)
        with self._machine.lock:
            any_row = every_row(np.full((1, self._schema.n_columns), np.nan), None, PREDICT)
            report = self._machine.play(any_row, members=True)
        weights: Floats = report.weights[0, report.votes[0] >= 0]
        return weights


class Wrapper(Composite):
    """A composite that votes as its one model does, and by default takes its seed."""

    random_state: Any

    def _seed_source(self) -> Any:
        return self._inner()._seed_source() if self.random_state is None else self.random_state

    def _n_voters(self, layout: Layout) -> int:
        return self._inner()._n_voters(layout)


class Ensemble(Composite):
    """A composite of `n_estimators` voting members."""

    n_estimators: int
    voting: str

    def _size(self) -> int:
        return check_int("n_estimators", self.n_estimators, 1, MAX_MEMBERS)

    def _n_voters(self, layout: Layout) -> int:
        return self._size()

    def _is_soft(self) -> bool:
        return check_choice("voting", self.voting, ["hard", "soft"]) == "soft"

    def _build_members(self, layout: Layout, size: int, **needs: bool) -> Any:
        member = self._inner()
        if not member._can_be_member():
            raise TypeError(
                f"a member of {type(self).__name__} must be a learner, alone or in ResetOnDrift; "
                f"got {member!r}"
            )
        return member._build(layout.nested("members", size, **needs))


class Experts(Ensemble):
    """An ensemble whose members come and go, up to `max_estimators`."""

    max_estimators: Any

    def _default(self) -> OnlineClassifier:
        return GaussianNB()

    def _size(self) -> int:
        return check_int("max_estimators", self.max_estimators, 1, MAX_MEMBERS)


class DetectorDriven(Composite):
    """A composite with a drift `detector`."""

    detector: Any

    def _default_detector(self) -> Any:
        return DDM()

    def _rule(self) -> Rule:
        return rule_of(self._default_detector() if self.detector is None else self.detector)

    @property
    def drifts_(self) -> NDArray[np.int64]:
        """The rows, counted from the first that was learned, of the latest 10,000 drifts."""
        check_is_fitted(self)
        return self._machine.drifts[:, 0].astype(np.int64)
