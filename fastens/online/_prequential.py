"""Test-then-train evaluation."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_bool, check_int, refuse_class
from fastens._core.labels import show_labels
from fastens._core.threads import split
from fastens._engine.online import OnlineClassifier
from fastens.online._metrics import OF_ONE_CLASS, Metrics, check_metrics
from fastens.online._probabilities import (
    HardVotesWarning,
    votes_hard,
)
from fastens.online._result import PrequentialResult
from fastens.online._run import PrequentialRun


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
        The labels. Leave them out if `X` gives chunks.
    window : int
        The rows in each point of the curve; the last point may have fewer.
    delay : int
        A row is learned only after this many later rows were predicted. Rows that still wait when
        the stream ends are learned then.
    holdout : (X, y), optional
        Rows on which the model is also tested at the end of each window.
    keep_predictions : bool
        Whether the result holds every row's prediction. If False, memory does not grow with a
        stream of chunks, but for the curve.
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
        Whether it also holds every row's probabilities, which takes 8 bytes for each row and class.

    Returns
    -------
    PrequentialResult
        The scores beside their baselines, the curve along the stream, and the drifts.

    Notes
    -----
    The Brier score is summed over the classes, and halved for two. An average leaves out a class
    that neither occurs nor is predicted, and for ROC AUC any class that lacks positive or negative
    rows; if none is left, it is NaN. Otherwise a precision or a recall of 0/0 counts as 0.

    The metrics keep no rows. ROC AUC sorts the probabilities into 8,192 bins, at 256 KB for each
    class. A bin is 0.001 wide on the logit at a probability of 0.5, and wider further out.

    After Ctrl-C or a bad chunk, the model keeps the ``n_samples_seen_`` rows that it has learned.

    Examples
    --------
    >>> from fastens.learners import GaussianNB
    >>> from fastens.online import prequential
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
    run = PrequentialRun(model, window, delay, holdout, judge, keep, keep_probabilities)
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
