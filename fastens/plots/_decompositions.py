"""The figure of the bias-variance-diversity decomposition."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastens.plots._studies import _require
from fastens.plots._style import in_any_script, legend, line, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_TERMS = {
    "loss": "Ensemble loss",
    "bias": "Members' bias",
    "variance": "Members' variance",
    "diversity": "Diversity",
}


@in_any_script
def bias_variance(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot an ensemble's loss, bias, variance and diversity against its size.

    Parameters
    ----------
    table : pandas.DataFrame
        The table of `fastens.decompositions.bias_variance_curve`: ``n_members``, ``loss``,
        ``bias``, ``variance`` and ``diversity``.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _require(table, ["n_members", *_TERMS])
    table = table.sort_values("n_members")
    ax, lines = prepare(ax), []
    for i, (term, label) in enumerate(_TERMS.items()):
        lines += ax.plot(table["n_members"], table[term], label=label, **line(i, len(table)))
    legend(ax, lines, list(_TERMS.values()))
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Members", ylabel="Loss = bias + variance - diversity")
    return ax
