"""The metrics that `prequential` is asked for, in memory that grows only with the windows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fastens._core.checks import check_choice
from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.online.metrics import (
    AUC,
    BLOCK,
    HITS,
    LOG_LOSS,
    N_BINS,
    N_SUMS,
    PREDICTED,
    SQUARED_ERROR,
    TRUE,
    Histograms,
    add_ranks,
    add_sums,
    finish_ranks,
)

METRICS = ("log_loss", "brier", "roc_auc", "f1", "precision", "recall", "balanced_accuracy")
OF_PROBABILITIES = frozenset({"log_loss", "brier", "roc_auc"})
OF_ONE_CLASS = frozenset({"roc_auc", "f1", "precision", "recall"})

_EVERY_CLASS, _NO_CLASS = slice(None), slice(0)


def check_metrics(metrics: Any) -> tuple[str, ...]:
    """Return the distinct names of none, one or several metrics."""
    if metrics is None:
        return ()
    names = metrics if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]
    return tuple(dict.fromkeys(map(_check_metric, names)))


def _check_metric(name: Any) -> str:
    if isinstance(name, str) and name in ("accuracy", "kappa", "kappa_temporal"):
        raise ValueError(f"{name} is always given: leave it out of the metrics")
    return check_choice("a metric", name, METRICS)


class Metrics:
    """Some metrics, by window and in all. Classes are coded in the order in which they were met.

    Which class is positive, if any, may not be known until the stream ends. So unless `pos_label`
    names it, each window is scored for the average of all classes and for each of the first two.
    """

    def __init__(self, names: Sequence[str], window: int, pos_label: Any) -> None:
        self.names, self._window, self._pos_label = names, window, pos_label
        self._filled = 0  # rows in the unfinished window
        self._open, self._total = np.zeros((0, N_SUMS)), np.zeros((0, N_SUMS))
        bins, blocks = (1, N_BINS, 2), (1, N_BINS // BLOCK)
        self._histograms = Histograms(np.zeros(bins), np.zeros(blocks, bool), np.zeros(bins))
        self._windows: list[Floats] = []  # each (views, metrics, windows)

    def add(
        self,
        y: Codes,
        weights: Floats,
        predictions: Codes,
        probabilities: Floats,
        book: dict[Any, int],
    ) -> None:
        """Score the next rows. Any probabilities have a column for each class in the `book`."""
        self._make_room(max(len(book), 1))
        n_ended, filled = divmod(self._filled + len(y), self._window)
        sums = np.zeros((n_ended + 1, *self._open.shape))
        sums[0] = self._open
        rows = (self._filled, self._window, y, weights, predictions, probabilities)
        add_sums(*rows, sums)
        if "roc_auc" in self.names:
            add_ranks(*rows, self._histograms, sums)
        self._filled, self._open = filled, sums[-1].copy()
        if n_ended:
            self._total = _in_order(np.concatenate([[self._total], sums[:-1]]), axis=0)
            self._windows.append(self._score(sums[:-1], book))

    def _make_room(self, n_classes: int) -> None:
        n_new = n_classes - len(self._total)
        if not n_new:
            return
        self._open, self._total = (
            np.pad(a, [(0, n_new), (0, 0)]) for a in (self._open, self._total)
        )
        if "roc_auc" in self.names:
            sources = np.minimum(np.arange(n_classes + 1), n_classes - n_new)
            self._histograms = Histograms._make(part[sources] for part in self._histograms)

    def _score(self, sums: Floats, book: dict[Any, int]) -> Floats:
        if self._pos_label is None:
            views = [_EVERY_CLASS, slice(0, 1), slice(1, 2), _NO_CLASS]
        else:
            code = book.get(self._pos_label)
            views = [_NO_CLASS if code is None else slice(code, code + 1)]
        with np.errstate(invalid="ignore"):
            return np.array([[_metric(name, sums, view) for name in self.names] for view in views])

    def positive(self, classes: Sequence[Any]) -> Any:
        """Return the positive one of the sorted classes, or None."""
        if self._pos_label is not None:
            return self._pos_label
        return classes[1] if len(classes) == 2 and OF_ONE_CLASS.intersection(self.names) else None

    def finish(
        self, book: dict[Any, int], classes: Sequence[Any]
    ) -> tuple[dict[str, float], dict[str, Floats]]:
        """Return each metric over the whole stream, and in each window.

        The sorted `classes` take in any that the model was told of, and has not met.
        """
        total = self._total + self._open
        if "roc_auc" in self.names:
            finish_ranks(self._histograms, self._open, total)
        last = np.array([self._open, total] if self._filled else [total])
        views = np.concatenate([*self._windows, self._score(last, book)], axis=2)
        if self._pos_label is not None or len(classes) > 2:
            view = 0
        else:
            view = 1 + book.get(self.positive(classes), 2)  # the last view is of no class
        columns = dict(zip(self.names, views[view], strict=True))
        if "brier" in columns and len(classes) <= 2:  # by custom, only one class's error counts
            columns["brier"] /= 2
        totals = {name: float(column[-1]) for name, column in columns.items()}
        return totals, {name: column[:-1] for name, column in columns.items()}


def _metric(name: str, sums: Floats, positive: slice) -> Floats:
    """Return a metric for each window. One `OF_ONE_CLASS` is averaged over the `positive` ones."""
    sums = sums[:, positive] if name in OF_ONE_CLASS else sums
    true, predicted, hits = sums[..., TRUE], sums[..., PREDICTED], sums[..., HITS]
    if name in ("log_loss", "brier"):
        losses = sums[..., LOG_LOSS if name == "log_loss" else SQUARED_ERROR]
        return _in_order(losses) / _in_order(true)
    if name == "roc_auc":
        return _mean(sums[..., AUC], ~np.isnan(sums[..., AUC]))
    if name == "balanced_accuracy":
        return _mean(hits / true, true > 0)
    out_of = {"precision": predicted, "recall": true, "f1": (true + predicted) / 2}[name]
    return _mean(np.nan_to_num(hits / out_of), true + predicted > 0)


def _mean(values: Floats, counted: Array) -> Floats:
    mean: Floats = _in_order(np.where(counted, values, 0.0)) / counted.sum(axis=1)
    return mean


def _in_order(values: Floats, axis: int = 1) -> Floats:
    """Sum from first to last. NumPy's own order depends on the length, and so on the chunks."""
    if not values.shape[axis]:
        return np.zeros(len(values))
    total: Floats = values.cumsum(axis).take(-1, axis)
    return total
