"""Test-then-train evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_bool, check_int
from fastens._core.labels import class_array
from fastens._core.threads import split
from fastens._engine.inputs import read_labels
from fastens._engine.machine import every_row
from fastens._engine.online import OnlineClassifier
from fastens.online._scoring import Scores
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.stream import LEARN, PREDICT, Script

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_ROWS_AT_A_TIME = 1 << 15


@dataclass(frozen=True)
class PrequentialResult:
    """How a model did on a stream.

    Attributes
    ----------
    n_samples : int
        The number of rows.
    accuracy : float
        The share of rows predicted correctly. A row met before any label counts as wrong.
    kappa : float
        Cohen's kappa: the gain over guessing with the model's own class frequencies.
    no_change_accuracy : float
        The accuracy of repeating the latest label that was revealed, where there was one.
    kappa_temporal : float
        The gain over that: (accuracy - no_change_accuracy) / (1 - no_change_accuracy).
    drifts : ndarray of int
        The rows, from 0, on learning which the model detected a drift.
    predictions : masked array or None
        The label predicted for each row, masked where the model knew no label yet.
    curve : DataFrame
        For each window: ``row``, the number of rows so far; its ``accuracy``, and the
        ``prequential_accuracy`` up to there; the means of the hard vote's ``margin`` and
        ``abs_margin``; the members' ``disagreement`` and ``double_fault``; the mean
        ``n_members``; and ``holdout_accuracy`` at its end, if there is a hold-out set.
    """

    n_samples: int
    accuracy: float
    kappa: float
    no_change_accuracy: float
    kappa_temporal: float
    drifts: NDArray[np.int64] = field(repr=False)
    predictions: np.ma.MaskedArray[Any, Any] | None = field(repr=False)
    curve: DataFrame = field(repr=False)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw accuracy, margin and diversity along the stream, with the drifts."""
        from fastens import plots

        return plots.stream(self.curve, self.drifts, ax)


def prequential(
    model: Any,
    X: ArrayLike | Iterable[tuple[ArrayLike, ArrayLike]],
    y: ArrayLike | None = None,
    *,
    window: int = 1000,
    delay: int = 0,
    holdout: tuple[ArrayLike, ArrayLike] | None = None,
    keep_predictions: bool = True,
) -> PrequentialResult:
    """Predict each row of a stream, and then learn it. The model is trained in place.

    Parameters
    ----------
    model : online model
        Any of `fastens.online`'s models or `fastens.learners`' incremental learners. One that has
        learned before goes on from there.
    X : array-like of shape (n_samples, n_features), or iterable of (X, y)
        The rows; or, without `y`, chunks of the stream. Their sizes make no difference.
    y : array-like of shape (n_samples,), optional
        The labels.
    window : int
        The rows in each point of the curve; the last point may have fewer.
    delay : int
        A row is learned only after this many later rows were predicted. Rows that still wait when
        the stream ends are learned then.
    holdout : (X, y), optional
        Rows on which the model is also tested at the end of each window.
    keep_predictions : bool
        If False, memory does not grow with a stream of chunks, but for the curve.

    Returns
    -------
    PrequentialResult

    Examples
    --------
    >>> from fastens.learners import GaussianNB
    >>> run = prequential(GaussianNB(), [[0], [9], [1], [8]], ["a", "b", "a", "b"])
    >>> run.predictions.tolist(), run.accuracy
    ([None, 'a', 'a', 'b'], 0.5)
    """
    if not isinstance(model, OnlineClassifier):
        raise TypeError(f"model must be one of fastens's online models, got {model!r}")
    window, delay = check_int("window", window, 1), check_int("delay", delay, 0)
    run = _Run(model, window, delay, holdout, check_bool("keep_predictions", keep_predictions))
    try:
        for chunk in _chunks(X, y):
            with model._learning(*chunk, settle=False) as (rows, codes):
                run.read_holdout()  # a bad one is refused before anything is learned
                for start, stop in split(len(rows), _ROWS_AT_A_TIME):
                    run.feed(rows[start:stop], codes[start:stop])
        return run.finish()
    finally:
        model._settle()


def _chunks(X: Any, y: Any) -> Iterator[tuple[Any, Any]]:
    if y is not None:
        yield X, y
        return
    if hasattr(X, "shape") or not isinstance(X, Iterable):
        raise TypeError("give y as well as X, or an iterable of (X, y) chunks alone")
    for chunk in X:
        if not isinstance(chunk, tuple | list) or len(chunk) != 2 or np.ndim(chunk[1]) == 0:
            raise TypeError("each chunk must be a pair (X, y) of rows and their labels")
        if len(chunk[1]) or not isinstance(chunk[0], Sized) or len(chunk[0]):
            yield chunk[0], chunk[1]


class _Run:
    """Turns rows into scripts, and the scripts' reports into scores."""

    def __init__(self, model: Any, window: int, delay: int, holdout: Any, keep: bool) -> None:
        self.model, self.window, self.delay, self.holdout = model, window, delay, holdout
        if holdout is not None and not (isinstance(holdout, tuple | list) and len(holdout) == 2):
            raise TypeError("holdout must be a pair (X, y)")
        self.known: tuple[int, int] | None = None  # when the hold-out set was last coded
        self.scores, self.holdout_accuracy = Scores(window, delay), list[float]()
        self.waiting: tuple[Floats, Codes] | None = None
        self.predictions: list[Codes] | None = [] if keep else None
        self.drifts: list[Floats] = []
        self.start = model._machine.time if hasattr(model, "_machine") else 0

    def feed(self, X: Floats, y: Codes) -> None:
        """Test and train on some rows, pausing for the hold-out set at the end of each window."""
        while self.holdout is not None and len(y) >= (
            rest := self.window - self.scores.n_rows % self.window
        ):
            self._play(X[:rest], y[:rest])
            self._test_holdout()
            X, y = X[rest:], y[rest:]
        if len(y):
            self._play(X, y)

    def _play(self, X: Floats, y: Codes) -> None:
        script, tests = self._script(X, y)
        report = self.model._machine.play(script, margins=True)
        predictions = report.predictions[tests]
        self.scores.add(y, predictions, report.margins[:, tests])
        self.drifts.append(report.alarms[:, 1])
        if self.predictions is not None:
            self.predictions.append(predictions)

    def _script(self, X: Floats, y: Codes) -> tuple[Script, Any]:
        """Return the events of these rows, and which of them are predictions."""
        if not self.delay:
            return every_row(X, y, PREDICT | LEARN), slice(None)
        n_new = len(y)
        if self.waiting is not None:
            X, y = np.concatenate([self.waiting[0], X]), np.concatenate([self.waiting[1], y])
        new = np.arange(len(y) - n_new, len(y))
        rows = np.column_stack([new, new - self.delay]).ravel()
        actions = np.tile(np.array([PREDICT, LEARN], np.uint8), n_new)[rows >= 0]
        self.waiting = X[-self.delay :].copy(), y[-self.delay :].copy()
        return Script(X, y, rows[rows >= 0], actions), actions == PREDICT

    def read_holdout(self) -> None:
        """Code the hold-out set, unless the model's categories and classes are as they were."""
        model = self.model
        known = (sum(map(len, model._features.categories)), len(model._book))
        if self.holdout is None or known == self.known:
            return
        X = model._in_order(self.holdout[0])
        rows = model._features.read(X, learn=False)[0]
        model._check_columns(X)
        self.holdout_codes = read_labels(self.holdout[1], len(rows), model._book)[0]
        self.holdout_script, self.known = every_row(rows, None, PREDICT), known

    def _test_holdout(self) -> None:
        predicted = self.model._machine.play(self.holdout_script).predictions
        self.holdout_accuracy.append(float(np.mean(predicted == self.holdout_codes)))

    def finish(self) -> PrequentialResult:
        if not self.scores.n_rows:
            raise ValueError("the stream has no rows")
        with self.model._machine.lock:
            if self.holdout is not None and self.scores.n_rows % self.window:
                self._test_holdout()
            if self.waiting is not None:
                report = self.model._machine.play(every_row(*self.waiting, LEARN))
                self.drifts.append(report.alarms[:, 1])
        curve, predictions = self.scores.curve(), None
        if self.holdout is not None:
            curve["holdout_accuracy"] = self.holdout_accuracy
        if self.predictions is not None:
            codes = np.concatenate(self.predictions)
            predictions = np.ma.array(class_array(list(self.model._book))[codes], mask=codes < 0)
        drifts = np.concatenate(self.drifts).astype(np.int64) - self.start
        return PrequentialResult(
            **self.scores.totals(), drifts=drifts, predictions=predictions, curve=curve
        )
