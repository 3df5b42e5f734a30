"""Figures of models on a stream."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fastens.plots._studies import _require
from fastens.plots._style import in_any_script, legend, line, literal, prepare

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from pandas import DataFrame

_LABELS = {
    "accuracy": "Accuracy in the window",
    "prequential_accuracy": "Accuracy so far",
    "holdout_accuracy": "Hold-out accuracy",
    "margin": "Mean margin",
    "disagreement": "Disagreement",
}
_ALL_LABELS = _LABELS | {
    "weight": "Weight",
    "double_fault": "Double fault",
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "roc_auc": "ROC AUC",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "balanced_accuracy": "Balanced accuracy",
}


@in_any_script
def stream(
    curve: DataFrame,
    drifts: ArrayLike = (),
    ax: Axes | None = None,
    *,
    columns: str | Sequence[str] | None = None,
    majority_accuracy: float = math.nan,
) -> Axes:
    """Plot one model's accuracy, margin and diversity along a stream.

    Parameters
    ----------
    curve : pandas.DataFrame
        The curve of `fastens.online.prequential`: ``row`` and ``accuracy``, and any of
        ``prequential_accuracy``, ``holdout_accuracy``, ``margin`` and ``disagreement``.
    drifts : array-like of int
        The rows at which a drift was detected. Each gets a tick along the top.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    columns : str or sequence of str, optional
        The columns to draw instead of those, such as metrics.
    majority_accuracy : float, optional
        The accuracy of always predicting the most common class, to draw as a level line.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    columns = [columns] if isinstance(columns, str) else columns
    _require(curve, ["row", *(["accuracy"] if columns is None else columns)])

    ax = prepare(ax)
    lines: list[Artist] = []
    for i, column in enumerate(_LABELS if columns is None else columns):
        if column in curve and curve[column].notna().any():
            style = line(i, len(curve))
            lines += ax.plot(curve["row"], curve[column], label=_label(column), **style)
    lines += _majority_line(ax, majority_accuracy)
    if np.size(drifts):
        lines.append(_ticks(ax, drifts, 0, "0.3"))
    legend(ax, lines, [str(artist.get_label()) for artist in lines], below=True)
    ax.set(xlabel="Row")
    return ax


@in_any_script
def stream_comparison(
    curves: Mapping[str, DataFrame],
    drifts: Mapping[str, ArrayLike] | None = None,
    ax: Axes | None = None,
    *,
    column: str = "prequential_accuracy",
    majority_accuracy: float = math.nan,
) -> Axes:
    """Compare several models along one stream.

    Parameters
    ----------
    curves : mapping of str to pandas.DataFrame
        Each model's name, and its curve from `fastens.online.prequential`.
    drifts : mapping of str to array-like of int, optional
        The rows at which each model detected a drift. They get ticks along the top.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    column : str
        The column of the curves to draw.
    majority_accuracy : float, optional
        The accuracy of always predicting the most common class, to draw as a level line.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    if not isinstance(curves, Mapping):
        raise TypeError(f"curves must map names to curves, got {type(curves).__name__}")
    for curve in curves.values():
        _require(curve, ["row", column])

    ax = prepare(ax)
    lines: list[Artist] = []
    level = 0
    for i, (name, curve) in enumerate(curves.items()):
        style = line(i, len(curve))
        lines += ax.plot(curve["row"], curve[column], **style)
        if drifts and np.size(drifts.get(name, ())):
            _ticks(ax, drifts[name], level, style["color"])
            level += 1
    baseline = _majority_line(ax, majority_accuracy)
    legend(ax, lines + baseline, [*curves, *(str(b.get_label()) for b in baseline)], below=True)
    ax.set(xlabel="Row", ylabel=literal(_label(column)))
    return ax


def _label(column: str) -> str:
    return _ALL_LABELS.get(column, column)


def _majority_line(ax: Axes, accuracy: float) -> list[Artist]:
    if math.isnan(accuracy):
        return []
    return [ax.axhline(accuracy, color="0.4", linewidth=1, linestyle=":", label="Majority class")]


def _ticks(ax: Axes, rows: ArrayLike, level: int, color: str) -> Artist:
    """Mark rows above the axes, where even thousands of them hide no curve."""
    x = np.ravel(rows)
    return ax.plot(
        x,
        np.full(len(x), 1.02 + 0.03 * level),
        "|",
        color=color,
        label="Drift detected",
        transform=ax.get_xaxis_transform(),
        clip_on=False,
    )[0]
