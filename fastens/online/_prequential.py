"""Test-then-train evaluation."""

from __future__ import annotations

import math
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_bool, check_int, refuse_class
from fastens._core.labels import Codebook, class_array, show_labels
from fastens._core.schema import Schema
from fastens._core.threads import split
from fastens._engine.inputs import read_labels
from fastens._engine.online import OnlineClassifier
from fastens._engine.rows import Rows, every_row
from fastens.online._metrics import OF_ONE_CLASS, OF_PROBABILITIES, Metrics, check_metrics
from fastens.online._probabilities import (
    HardVotesWarning,
    by_sorted_class,
    settle_lone_class,
    votes_hard,
)
from fastens.online._scoring import MemberScores, Scores
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.stream import LEARN, PREDICT, Script

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_ROWS_AT_A_TIME = 1 << 15
_CELLS_AT_A_TIME = 1 << 20  # rows times classes, where each pair takes memory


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
        ``n_members``; ``holdout_accuracy`` at its end, if there is a hold-out set; and each of
        the `metrics`.
    majority_accuracy : float
        The share of the most common class: the accuracy of always predicting it.
    n_unpredicted : int
        The number of rows that got no prediction, because the model knew no label yet.
    scores : dict
        Each of the `metrics`, over all the rows that got a prediction.
    pos_label : label or None
        The class that ROC AUC, F1, precision and recall are for; None if they are averages.
    probabilities : ndarray or None
        If kept, each row's probability of each of ``model.classes_``; NaN with no prediction.
    members : dict of str to DataFrame
        For an `OnlineStacking`, each member's curve by its name: ``row``, ``accuracy``,
        ``prequential_accuracy`` and its mean ``weight``.
    """

    n_samples: int
    accuracy: float
    kappa: float
    no_change_accuracy: float
    kappa_temporal: float
    drifts: NDArray[np.int64] = field(repr=False)
    predictions: np.ma.MaskedArray[Any, Any] | None = field(repr=False)
    curve: DataFrame = field(repr=False)
    majority_accuracy: float = math.nan
    n_unpredicted: int = 0
    scores: dict[str, float] = field(default_factory=dict)
    pos_label: Any = field(default=None, repr=False)
    probabilities: Floats | None = field(default=None, repr=False)
    members: dict[str, DataFrame] = field(default_factory=dict, repr=False)

    def plot(self, ax: Axes | None = None, *, columns: str | Sequence[str] | None = None) -> Axes:
        """Draw accuracy, margin and diversity along the stream, or other `columns` of the curve."""
        from fastens import plots

        majority = self.majority_accuracy if columns is None else math.nan
        return plots.stream(self.curve, self.drifts, ax, columns=columns, majority=majority)


def prequential(
    model: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    window: int = 1000,
    delay: int = 0,
    holdout: tuple[ArrayLike, ArrayLike] | None = None,
    keep_predictions: bool = True,
    sample_weight: ArrayLike | None = None,
    metrics: str | Iterable[str] | None = None,
    pos_label: Any = None,
    keep_probabilities: bool = False,
) -> PrequentialResult:
    """Predict each row of a stream, and then learn it. The model is trained in place.

    Parameters
    ----------
    model : online model
        Any of `fastens.online`'s models or `fastens.learners`' incremental learners. One that has
        learned before goes on from there.
    X : array-like of shape (n_samples, n_features), or iterable of (X, y)
        The rows, as an array, a table or a list of dicts; or, without `y`, chunks of the stream,
        each (X, y) or (X, y, sample_weight). Their sizes make no difference.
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
    sample_weight : array-like of shape (n_samples,), optional
        How many rows each one counts as, both in learning and in every score. A row of weight 0 is
        predicted, and otherwise leaves no trace.
    metrics : str or sequence of str, optional
        Any of "log_loss", "brier", "roc_auc", "f1", "precision", "recall" and "balanced_accuracy",
        for the result's `scores` and `curve`. They are scikit-learn's, on the rows that got a
        prediction, but ROC AUC is taken from a fine histogram. A class that the model has not
        learned has probability 0, for which a row's log-loss is 36.04.
    pos_label : label, optional
        The class that ROC AUC, F1, precision and recall are for. By default it is the later of two
        classes in sorted order; of more, each is taken against the rest, and they are averaged.
    keep_probabilities : bool
        Keep every row's probabilities, which takes 8 bytes for each row and class.

    Returns
    -------
    PrequentialResult

    Examples
    --------
    >>> from fastens.learners import GaussianNB
    >>> run = prequential(GaussianNB(), [[0], [9], [1], [8]], ["a", "b", "a", "b"])
    >>> run.predictions.tolist(), run.accuracy
    ([None, 'a', 'a', 'b'], 0.5)
    >>> prequential(GaussianNB(), [[0], [9], [1], [8]], [0, 1, 0, 1], metrics="recall").scores
    {'recall': 0.5}
    """
    refuse_class("model", model)
    if not isinstance(model, OnlineClassifier):
        raise TypeError(f"model must be one of fastens's online models, got {model!r}")
    window, delay = check_int("window", window, 1), check_int("delay", delay, 0)
    keep = check_bool("keep_predictions", keep_predictions)
    keep_probabilities = check_bool("keep_probabilities", keep_probabilities)
    names = check_metrics(metrics)
    _check_pos_label(pos_label, names)
    judge = Metrics(names, window, pos_label) if names else None
    run = _Run(model, window, delay, holdout, judge, keep, keep_probabilities)
    if "log_loss" in names and votes_hard(model):
        warnings.warn(
            "this model's probabilities are shares of a hard vote, often exactly 0 or 1, so its "
            'log_loss means little: give the ensemble voting="soft", or use OnlineStacking',
            HardVotesWarning,
            stacklevel=2,
        )
    try:
        for chunk in _chunks(X, y, sample_weight):
            with model._learning(*chunk, settle=False) as rows:
                run.read_holdout()  # a bad one is refused before anything is learned
                if y is not None and (cause := _lacks(model, pos_label)):
                    raise ValueError(cause)
                for start, stop in split(len(rows.y), run.rows_at_a_time()):
                    run.feed(rows.take(slice(start, stop)))
        result = run.finish()
        if cause := _lacks(model, pos_label):  # of chunks this is known only now: spare the run
            warnings.warn(f"{cause}, so its scores are NaN", stacklevel=2)
        return result
    finally:
        model._settle()


def _check_pos_label(pos_label: Any, metrics: Sequence[str]) -> None:
    if pos_label is not None and not OF_ONE_CLASS.intersection(metrics):
        raise ValueError("a positive class needs one of the metrics roc_auc, f1, precision, recall")
    if not isinstance(pos_label, Hashable):
        raise TypeError(f"pos_label must be one label, got {pos_label!r}")


def _lacks(model: Any, pos_label: Any) -> str | None:
    """Say so if the positive class is none that the model has read, or was told of."""
    if pos_label is None or pos_label in (labels := {*model._book, *model._declared}):
        return None
    return f"the positive class {pos_label!r} is not among the labels {show_labels(labels)}"


def _chunks(X: Any, y: Any, sample_weight: Any) -> Iterator[tuple[Any, ...]]:
    if y is not None:
        yield X, y, sample_weight
        return
    if hasattr(X, "shape") or not isinstance(X, Iterable):
        raise TypeError("give y as well as X, or an iterable of (X, y) chunks alone")
    if sample_weight is not None:
        raise TypeError("give the weights of chunks in each, as (X, y, sample_weight)")
    for chunk in X:
        if not isinstance(chunk, tuple | list) or len(chunk) not in (2, 3) or not np.ndim(chunk[1]):
            raise TypeError("each chunk must be a pair (X, y) of rows and their labels")
        if len(chunk[1]) or not isinstance(chunk[0], Sized) or len(chunk[0]):
            yield tuple(chunk)


class _Run:
    """Turns rows into scripts, and the scripts' reports into scores."""

    def __init__(
        self,
        model: Any,
        window: int,
        delay: int,
        holdout: Any,
        metrics: Metrics | None,
        keep_predictions: bool,
        keep_probabilities: bool,
    ) -> None:
        self.model, self.window, self.delay, self.holdout = model, window, delay, holdout
        if holdout is not None and not (isinstance(holdout, tuple | list) and len(holdout) == 2):
            raise TypeError("holdout must be a pair (X, y)")
        self.known: tuple[Schema, int] | None = None  # when the hold-out set was last coded
        self.scores, self.holdout_accuracy = Scores(window, delay), list[float]()
        self.waiting: Rows | None = None
        self.metrics, self.keep_predictions = metrics, keep_predictions
        self.predictions: list[Codes] = []
        self.probabilities: list[Floats] | None = [] if keep_probabilities else None
        self.needs_probabilities = keep_probabilities or bool(
            metrics and OF_PROBABILITIES.intersection(metrics.names)
        )
        self.drifts: list[Floats] = []
        self.members: MemberScores | None = None
        self.start = model._machine.time if hasattr(model, "_machine") else 0

    def rows_at_a_time(self) -> int:
        if self.metrics is None and self.probabilities is None:
            return _ROWS_AT_A_TIME
        return min(_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // max(len(self.model._book), 1))

    def feed(self, rows: Rows) -> None:
        """Test and train on some rows, pausing for the hold-out set at the end of each window."""
        while self.holdout is not None and len(rows.y) >= (
            rest := self.window - self.scores.n_rows % self.window
        ):
            self._play(rows.take(slice(rest)))
            self._test_holdout()
            rows = rows.take(slice(rest, None))
        if len(rows.y):
            self._play(rows)

    def _play(self, rows: Rows) -> None:
        script, tests = self._script(rows)
        n_seen, book = self.model._machine.n_seen, self.model._book
        names = self.model._machine.member_names
        outputs = self.model._play(
            script, margins=True, probabilities=self.needs_probabilities, members=bool(names)
        )
        predictions = outputs.predictions[tests]
        if names:
            self.members = self.members or MemberScores(names, self.window)
            votes = np.where(predictions[:, None] < 0, -1, outputs.votes[tests])
            self.members.add(rows.y, rows.weights, votes, outputs.weights[tests])
        self.scores.add(rows.y, rows.weights, predictions, outputs.margins[:, tests])
        self.drifts.append(outputs.alarms[:, 1])
        probabilities = np.zeros((0, 0))
        if self.needs_probabilities:
            settle_lone_class(outputs.probabilities, script, n_seen)
            probabilities = np.ascontiguousarray(outputs.probabilities[tests, : max(len(book), 1)])
        if self.metrics is not None:
            self.metrics.add(rows.y, rows.weights, predictions, probabilities, book)
        if self.probabilities is not None:
            self.probabilities.append(probabilities)
        if self.keep_predictions or self.probabilities is not None:
            self.predictions.append(predictions)

    def _script(self, rows: Rows) -> tuple[Script, Any]:
        """Return the events of these rows, and which of them are predictions."""
        if not self.delay:
            return rows.script(PREDICT | LEARN), slice(None)
        n_new = len(rows.y)
        rows = rows if self.waiting is None else _joined(self.waiting, rows)
        new = np.arange(len(rows.y) - n_new, len(rows.y))
        order = np.column_stack([new, new - self.delay]).ravel()
        actions = np.tile(np.array([PREDICT, LEARN], np.uint8), n_new)[order >= 0]
        self.waiting = Rows._make(part.copy() for part in rows.take(slice(-self.delay, None)))
        return Script(*rows, order[order >= 0], actions), actions == PREDICT

    def read_holdout(self) -> None:
        """Code the hold-out set, unless the model's schema and classes are as they were."""
        model = self.model
        known = (model._schema, len(model._book))
        if self.holdout is None or known == self.known:
            return
        rows = model._encode(self.holdout[0])
        self.holdout_codes = read_labels(self.holdout[1], len(rows), model._book)[0]
        self.holdout_script, self.known = every_row(rows, None, PREDICT), known

    def _test_holdout(self) -> None:
        predicted = self.model._play(self.holdout_script).predictions
        self.holdout_accuracy.append(float(np.mean(predicted == self.holdout_codes)))

    def finish(self) -> PrequentialResult:
        if not self.scores.n_rows:
            raise ValueError("the stream has no rows")
        with self.model._machine.lock:
            if self.holdout is not None and self.scores.n_rows % self.window:
                self._test_holdout()
            if self.waiting is not None:
                self.drifts.append(self.model._play(self.waiting.script(LEARN)).alarms[:, 1])
        totals, curve, predictions = self.scores.totals(), self.scores.curve(), None
        if self.holdout is not None:
            curve["holdout_accuracy"] = self.holdout_accuracy
        if self.members is not None:
            totals["members"] = self.members.curves(curve["row"])
        if self.metrics is not None:
            book = self.model._book
            classes = Codebook("y", dict.fromkeys([*book, *self.model._declared])).sorted()
            totals["scores"], columns = self.metrics.finish(book, classes)
            totals["pos_label"] = self.metrics.positive(classes)
            curve = curve.assign(**columns)
        if self.probabilities is not None:
            codes = np.concatenate(self.predictions)
            totals["probabilities"] = by_sorted_class(self.probabilities, codes, self.model)
        if self.keep_predictions:
            codes = np.concatenate(self.predictions)
            labels = class_array(list(self.model._book)).take(codes)
            predictions = np.ma.array(labels, mask=codes < 0)
        drifts = np.concatenate(self.drifts).astype(np.int64) - self.start
        return PrequentialResult(**totals, drifts=drifts, predictions=predictions, curve=curve)


def _joined(earlier: Rows, later: Rows) -> Rows:
    """Return two sets of rows as one. The later may have more keys, and either may have weights."""
    if earlier.weights.size and not earlier.weights.any():  # their keys may have been forgotten
        earlier = earlier._replace(X=np.full((len(earlier.y), later.X.shape[1]), np.nan))
    n_late = later.X.shape[1] - earlier.X.shape[1]
    X = np.pad(earlier.X, [(0, 0), (0, n_late)], constant_values=np.nan) if n_late else earlier.X
    weights = [r.weights if r.weights.size else np.ones(len(r.y)) for r in (earlier, later)]
    return Rows(np.concatenate([X, later.X]), np.r_[earlier.y, later.y], np.concatenate(weights))
