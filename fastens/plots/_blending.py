"""The figure of a blend."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastens.plots._studies import _require
from fastens.plots._style import in_any_script, legend, line, literal, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_LINES = {"score": "On the rows that chose it", "cv_score": "On held-out rows"}


@in_any_script
def blend_path(table: DataFrame, metric: str = "Score", ax: Axes | None = None) -> Axes:
    """Plot a blend's score against its number of members.

    Parameters
    ----------
    table : pandas.DataFrame
        The ``path`` of a `fastens.blending.BlendResult`: ``n_members``, ``score`` and, if there
        is one, ``cv_score``.
    metric : str, default="Score"
        The label of the vertical axis.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _require(table, ["n_members", "score"])
    ax, lines = prepare(ax), []
    shown = {column: label for column, label in _LINES.items() if column in table}
    for i, (column, label) in enumerate(shown.items()):
        lines += ax.plot(table["n_members"], table[column], label=label, **line(i, len(table)))
    legend(ax, lines, list(shown.values()))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set(xlabel="Members", ylabel=literal(metric))
    return ax
