"""Figures of the stream studies' tables. Bands and whiskers are 95% intervals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fastens.plots._studies import _require, _whiskers
from fastens.plots._style import in_any_script, legend, line, literal, prepare, series

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from pandas import DataFrame

_ABS_MARGIN = "Mean absolute margin (low is diverse)"
_LABEL_GAP = 0.07  # of absolute margin, between points that get a label


@in_any_script
def margins(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the cumulative distribution of test margins, for each target margin.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.margins`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _require(table, ["target", "margin", *_estimate("share")])
    ax = prepare(ax)
    lines = _bands(ax, table, "target", "margin", "share")
    legend(ax, list(lines.values()), [f"target {target:g}" for target in lines])
    ax.locator_params(axis="x", nbins=5)
    ax.set(xlabel="Test margin", ylabel="Share of margins at or below")
    return ax


@in_any_script
def tradeoff(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot accuracy against diversity; or, given several training sizes, diversity against those.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.tradeoff`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. Several panels share out its space.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    _require(table, ["model", "value", "n_train", *_estimate("accuracy"), *_estimate("abs_margin")])
    parts = list(table.groupby("model", sort=False))
    if table["n_train"].nunique() > 1:
        panels = _panels(ax, 1, len(parts))
        for panel, (model, part) in zip(panels, parts, strict=True):
            by_value = _bands(panel, part, "value", "n_train", "abs_margin")
            panel.set(title=model, xlabel="Rows learned", ylim=(0, 1))
        panels[0].set(ylabel=_ABS_MARGIN)
        legend(panels[-1], list(by_value.values()), [f"value {value:g}" for value in by_value])
        return panels[0]

    ax, lines = prepare(ax), []
    for i, (_, part) in enumerate(parts):
        x, y, style = part["mean_abs_margin"], part["mean_accuracy"], series(i, markersize=4)
        whiskers = _whiskers(part, "accuracy"), _whiskers(part, "abs_margin")
        lines.append(ax.errorbar(x, y, *whiskers, elinewidth=0.7, **style)[0])
        labeled = -1.0
        for value, point in zip(part["value"], zip(x, y, strict=True), strict=True):
            if abs(point[0] - labeled) > _LABEL_GAP:
                labeled = point[0]
                place: dict[str, Any] = {
                    "xytext": (4, -13 if i else 7),
                    "textcoords": "offset points",
                }
                ax.annotate(f"{value:g}", point, color=style["color"], fontsize="small", **place)
    legend(ax, lines, [str(model) for model, _ in parts])
    ax.set(xlabel=_ABS_MARGIN, ylabel="Test accuracy")
    return ax


@in_any_script
def adaptation(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each model's accuracy after a change, with a panel for each overlap or severity.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.adaptation`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. Several panels share out its space.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    parts = _by_level(table)
    n_rows = 1 if len(parts) < 4 else 2
    n_columns = -(-len(parts) // n_rows)
    panels = _panels(ax, n_rows, n_columns, len(parts))
    for i, (panel, (title, part)) in enumerate(zip(panels, parts.items(), strict=True)):
        lines = _bands(panel, part, "model", "step", "accuracy")
        panel.set_title(title, fontsize="medium")
        panel.set_xlabel("Rows since the change" if i >= len(parts) - n_columns else "")
        panel.set_ylabel("" if i % n_columns else "Test accuracy")
    panels[0].legend(lines.values(), map(literal, lines), frameon=False, fontsize="x-small")
    return panels[0]


@in_any_script
def detection(table: DataFrame, ax: Axes | None = None, *, change: int | None = None) -> Axes:
    """Plot each model's accuracy over its alarms, side by side for each overlap or severity.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.detection`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. The panels share out its space.
    change : int, optional
        The last step of the old concept, to be marked.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    parts = _by_level(table)
    _require(table, _estimate("alarms"))
    panels = _panels(ax, 2, len(parts))
    for i, (title, part) in enumerate(parts.items()):
        top, bottom = panels[i :: len(parts)]
        lines = _bands(top, part, "model", "step", "accuracy")
        _bands(bottom, part, "model", "step", "alarms")
        top.set_title(title, fontsize="medium")
        top.set_ylabel("" if i else "Test accuracy")
        bottom.set(xlabel="Rows learned", ylabel="" if i else "Mean alarms so far")
    if change is not None:
        for panel in panels:
            panel.axvline(change + 0.5, color="0.5", linewidth=0.8, linestyle=":")
    panels[len(parts)].legend(lines.values(), map(literal, lines), frameon=False, fontsize="small")
    return panels[0]


@in_any_script
def aceboost(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each model's accuracy so far, with a panel for each stream. Stars are the paper's.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.studies.aceboost`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. Several panels share out its space.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    _require(table, ["data", "model", "row", "paper_accuracy", *_estimate("accuracy")])
    if table.empty:
        raise ValueError("table has no rows")
    parts = list(table.groupby("data", sort=False))
    panels, stars = _panels(ax, 1, len(parts)), dict[str, Any]()
    for panel, (data, part) in zip(panels, parts, strict=True):
        lines = _bands(panel, part, "model", "row", "accuracy")
        for i, (_, curve) in enumerate(part.groupby("model", sort=False)):
            if len(known := curve.dropna(subset="paper_accuracy")):
                style = series(i, marker="*", markersize=10, linestyle="")
                (star,) = panel.plot(known["row"], known["paper_accuracy"], **style)
                stars.setdefault("stars: the paper", star)
        panel.set_title(literal(data), fontsize="medium")
        panel.set_xlabel("Rows")
        panel.locator_params(axis="x", nbins=4)
    panels[0].set_ylabel("Accuracy so far")
    lines |= stars
    panels[0].legend(lines.values(), lines, frameon=False, fontsize="small")
    return panels[0]


def _estimate(key: str) -> list[str]:
    return [f"{part}_{key}" for part in ("mean", "low", "high")]


def _by_level(table: DataFrame) -> dict[str, DataFrame]:
    _require(table, ["model", "step", *_estimate("accuracy")])
    level = "severity" if "severity" in table else "overlap"
    _require(table, [level])
    if table.empty:
        raise ValueError("table has no rows")
    return {f"{level.capitalize()} {value}": part for value, part in table.groupby(level)}


def _bands(ax: Axes, table: DataFrame, by: str, x: str, key: str) -> dict[Any, Artist]:
    """Draw a line in a band for each value of the column `by`."""
    lines: dict[Any, Artist] = {}
    for i, (name, part) in enumerate(table.groupby(by, sort=False)):
        style, (mean, low, high) = line(i, len(part)), (part[c] for c in _estimate(key))
        ax.fill_between(part[x], low, high, color=style["color"], alpha=0.15, linewidth=0)
        (lines[name],) = ax.plot(part[x], mean, **style)
    return lines


def _panels(ax: Axes | None, n_rows: int, n_columns: int, n_used: int | None = None) -> list[Axes]:
    """Divide the space of `ax`, which becomes the first panel."""
    ax = prepare(ax)
    if n_rows * n_columns == 1:
        return [ax]
    space = ax.get_subplotspec()
    if space is None:
        raise ValueError("this figure has several panels, so ax must be a subplot")
    grid = space.subgridspec(n_rows, n_columns)
    ax.set_subplotspec(grid[0])
    others = range(1, n_used or n_rows * n_columns)
    return [ax, *(prepare(ax.figure.add_subplot(grid[i])) for i in others)]
