"""Figures of models on a stream."""

from __future__ import annotations

from collections.abc import Mapping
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


@in_any_script
def stream(curve: DataFrame, drifts: ArrayLike = (), ax: Axes | None = None) -> Axes:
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

    Returns
    -------
    matplotlib.axes.Axes
    """
    _require(curve, ["row", "accuracy"])

    ax = prepare(ax)
    lines: list[Artist] = []
    for i, (column, label) in enumerate(_LABELS.items()):
        if column in curve and curve[column].notna().any():
            lines += ax.plot(curve["row"], curve[column], label=label, **line(i, len(curve)))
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

    Returns
    -------
    matplotlib.axes.Axes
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
    legend(ax, lines, list(curves), below=True)
    ax.set(xlabel="Row", ylabel=_LABELS.get(column, literal(column)))
    return ax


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
