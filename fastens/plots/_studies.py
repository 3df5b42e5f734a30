"""Figures of the studies' tables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fastens.plots._style import in_any_script, legend, literal, prepare, series

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from pandas import DataFrame

SIGNIFICANCE = 0.01


@in_any_script
def correlations(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each measure's correlation with test error against training error.

    Points with p < 0.01 are filled and joined. The others, which often rest on a handful of
    ensembles, are hollow.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.generalization`: ``train_error``, and for each measure
        ``corr_<measure>`` and ``p_<measure>``.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    from matplotlib.lines import Line2D

    _require(table, ["train_error"])
    measures = _suffixes(table.columns, "corr_")
    _require(table, [f"p_{measure}" for measure in measures] or ["corr_<measure>"])

    ax = prepare(ax)
    ax.axhline(0, color="0.5", linewidth=0.8)
    x, lines = table["train_error"], []
    for i, measure in enumerate(measures):
        r, significant = table[f"corr_{measure}"], table[f"p_{measure}"] < SIGNIFICANCE
        lines += ax.plot(x, r.where(significant), label=literal(measure), **series(i))
        ax.plot(x, r.mask(significant), **series(i, linestyle="", fillstyle="none"))
    hollow = Line2D([], [], color="0.4", marker="o", markersize=5, linestyle="", fillstyle="none")
    legend(ax, [*lines, hollow], [*measures, f"p ≥ {SIGNIFICANCE}"])
    ax.set(xlabel="Training error", ylabel="Correlation with test error")
    return ax


@in_any_script
def gaps(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each learner's gap to AdaBoost against the loss's degree, with 95% intervals.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.polynomial`: ``learner``, ``degree``, ``mean_gap``,
        ``low_gap`` and ``high_gap``.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _require(table, ["learner", "degree", "mean_gap", "low_gap", "high_gap"])

    ax = prepare(ax)
    ax.axhline(0, color="0.5", linewidth=0.8)
    parts = list(table.groupby("learner"))
    lines = [
        ax.errorbar(part["degree"], part["mean_gap"], _whiskers(part, "gap"), **series(i))[0]
        for i, (_, part) in enumerate(parts)
    ]
    legend(ax, lines, [str(learner) for learner, _ in parts])
    degrees = np.unique(table["degree"])
    ax.set_xscale("log", base=2)
    ax.set_xticks(degrees, [str(degree) for degree in degrees])
    ax.minorticks_off()
    ax.set(xlabel="Degree of the loss", ylabel="Test error less AdaBoost's")
    return ax


@in_any_script
def means(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot means with their 95% intervals.

    The first grouping column runs along the x axis, and any others split the lines. With no
    groups, each mean gets a row of its own.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.run`: the grouping columns, then ``count``, then for each
        key ``mean_<key>``, ``low_<key>`` and ``high_<key>``.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _require(table, ["count"])
    columns = list(table.columns)
    groups = columns[: columns.index("count")]
    keys = _suffixes(columns[len(groups) :], "mean_")
    _require(table, [f"{end}_{key}" for key in keys for end in ("low", "high")])

    ax = prepare(ax)
    if groups:
        _means_by_group(ax, table, groups, keys)
    else:
        for row, key in enumerate(keys):
            ax.errorbar(table[f"mean_{key}"], row, xerr=_whiskers(table, key), **series(0))
        ax.set_yticks(range(len(keys)), [literal(key) for key in keys])
        ax.set(xlabel="Mean and 95% interval", ylim=(max(len(keys), 1) - 0.5, -0.5))
    return ax


def _means_by_group(ax: Axes, table: DataFrame, groups: list[str], keys: list[str]) -> None:
    along, *others = groups
    is_numeric = table[along].dtype.kind in "iuf"
    parts = list(table.groupby(others, dropna=False)) if others else [((), table)]
    lines: list[Artist] = []
    labels = []
    for key in keys:
        for values, part in parts:
            x = part[along] if is_numeric else part[along].map(literal)
            style = series(len(lines)) if is_numeric else series(len(lines), linestyle="")
            lines.append(ax.errorbar(x, part[f"mean_{key}"], _whiskers(part, key), **style)[0])
            labels.append(", ".join([key, *map("{} = {}".format, others, values)]))
    legend(ax, lines, labels)
    ax.set(xlabel=literal(along), ylabel="Mean and 95% interval")


def _whiskers(table: DataFrame, key: str) -> NDArray[np.float64]:
    mean, low, high = (table[f"{part}_{key}"] for part in ("mean", "low", "high"))
    return np.array([mean - low, high - mean], dtype=np.float64)


def _suffixes(columns: Iterable[object], prefix: str) -> list[str]:
    return [name.removeprefix(prefix) for name in map(str, columns) if name.startswith(prefix)]


def _require(table: DataFrame, columns: list[str]) -> None:
    if not hasattr(table, "columns"):
        raise TypeError(
            f"table must be a DataFrame, such as result.table; got {type(table).__name__}"
        )
    for column in columns:
        if column not in table.columns:
            raise ValueError(f"table has no column {column!r}")
