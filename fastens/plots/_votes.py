"""Figures of one ensemble's votes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens.plots._style import in_any_script, legend, line, literal, prepare, series

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_NAMES = 40  # along a heat map's side
_MOST_NUMBERS = 10  # likewise, for its cells to show their values
_NAME_LENGTH = 24


@in_any_script
def margin_distribution(
    margins: ArrayLike | Mapping[str, ArrayLike],
    ax: Axes | None = None,
    *,
    sample_weight: ArrayLike | Mapping[str, ArrayLike] | None = None,
) -> Axes:
    """Plot the cumulative distribution of margins. Its height at 0 is the vote's error.

    Parameters
    ----------
    margins : array-like of shape (n_samples,), or mapping of str to them
        As from `fastens.Votes.margins`; or several ensembles' margins, by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    sample_weight : array-like of shape (n_samples,), or mapping of str to them, optional
        The rows' weights, as from `fastens.Votes.sample_weight`: for all curves, or for each.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    curves = _curves("margins", margins)
    steps = [_cumulative(name, values, sample_weight) for name, values in curves.items()]
    ax, lines = prepare(ax), []
    ax.axvline(0, color="0.5", linewidth=0.8)
    for i, (levels, shares) in enumerate(steps):
        x = np.r_[min(levels[0], -1), levels, max(levels[-1], 1)]
        y = np.r_[0, shares, 1]
        lines += ax.step(x, y, where="post", **line(i, len(x)))
    if isinstance(margins, Mapping):
        legend(ax, lines, list(curves))
    ax.set(xlabel="Margin", ylabel="Share of rows at or below")
    return ax


@in_any_script
def kappa_error(
    kappa: ArrayLike, error: ArrayLike, ax: Axes | None = None, *, chosen: ArrayLike | None = None
) -> Axes:
    """Plot a point for each pair of members. Diverse and accurate pairs lie at the lower left.

    Parameters
    ----------
    kappa, error : array-like of shape (n_pairs,)
        As from `fastens.pruning.kappa_error`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    chosen : array-like of bool, shape (n_pairs,), optional
        The pairs to set apart.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    x, y = _vector("kappa", kappa), _vector("error", error)
    apart = np.zeros(len(x), bool) if chosen is None else _vector("chosen", chosen) != 0
    if not len(x) == len(y) == len(apart):
        raise ValueError("kappa, error and chosen must have one value for each pair")
    ax, (size, alpha) = prepare(ax), (6, 0.9) if len(x) < 200 else (3, 0.5)
    style = series(0, linestyle="", markersize=size, markeredgewidth=0, alpha=alpha)
    points = ax.plot(x[~apart], y[~apart], **style)
    if chosen is not None:
        points += ax.plot(x[apart], y[apart], **series(1, linestyle="", markersize=size))
        legend(ax, points, ["other pairs", "both chosen"], below=True)
    ax.set(xlabel="Kappa of the pair (low is diverse)", ylabel="Mean error of the pair")
    return ax


@in_any_script
def pairwise(
    table: ArrayLike,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    label: str = "",
) -> Axes:
    """Plot a pairwise measure as a heat map. The diagonal and undefined pairs are blank.

    Parameters
    ----------
    table : array-like of shape (n_members, n_members)
        As from `fastens.Votes.pairwise`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    names : sequence of str, optional
        The members' names, shown for up to 40 members.
    label : str
        The measure's name, for the color bar.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    values = np.array(table, dtype=np.float64)
    if values.ndim != 2 or not 0 < len(values) == values.shape[1]:
        raise ValueError(f"table must be square and not empty, got shape {values.shape}")
    size = len(values)
    shown = [str(name) for name in (range(size) if names is None else names)]
    if len(shown) != size:
        raise ValueError(f"got {len(shown)} names for {size} members")
    np.fill_diagonal(values, np.nan)

    ax = prepare(ax)
    ax.grid(visible=False)
    image = ax.imshow(values, cmap="cividis", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=literal(label))
    if size <= _MOST_NAMES:
        shown = [literal(_shorten(name)) for name in shown]
        font, angle = ("medium", 45) if size <= _MOST_NAMES // 2 else ("x-small", 90)
        slant: dict[str, Any] = {"rotation": angle, "rotation_mode": "anchor", "va": "center"}
        ax.set_xticks(range(size), shown, fontsize=font, ha="right", **slant)
        ax.set_yticks(range(size), shown, fontsize=font)
    else:
        ax.set(xlabel="Member", ylabel="Member")
    if size <= _MOST_NUMBERS:
        middle = np.mean(image.get_clim())
        for j, k in np.argwhere(np.isfinite(values)):
            color = "white" if values[j, k] < middle else "black"
            ax.text(k, j, f"{values[j, k]:.2f}", color=color, ha="center", va="center", size=8)
    return ax


@in_any_script
def error_by_size(
    errors: ArrayLike | Mapping[str, ArrayLike],
    ax: Axes | None = None,
    *,
    chosen: int | None = None,
) -> Axes:
    """Plot the error of the vote of the first 1, 2, ... members.

    Parameters
    ----------
    errors : array-like of shape (n_members,), or mapping of str to them
        As from `fastens.pruning.error_by_size`; or several such curves, by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    chosen : int, optional
        A size to mark.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    curves = _curves("errors", errors)
    ax = prepare(ax)
    lines: dict[str, Artist] = {}
    for i, (name, values) in enumerate(curves.items()):
        (lines[name],) = ax.plot(np.arange(1, len(values) + 1), values, **line(i, len(values)))
    if not isinstance(errors, Mapping):
        lines.clear()
    if chosen is not None:
        lines[f"{chosen} chosen"] = ax.axvline(chosen, color="0.3", linestyle=":")
    legend(ax, list(lines.values()), list(lines))
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Members", ylabel="Error of the vote")
    return ax


def _cumulative(
    name: str, values: NDArray[np.float64], sample_weight: Any
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a curve's distinct values, and the share of the rows at or below each."""
    if isinstance(sample_weight, Mapping):
        if name not in sample_weight:
            raise ValueError(f"sample_weight has no entry for {name!r}")
        sample_weight = sample_weight[name]
    weights = (
        np.ones(len(values)) if sample_weight is None else _vector("sample_weight", sample_weight)
    )
    if len(weights) != len(values) or weights.min() < 0 or not weights.any():
        raise ValueError(
            "sample_weight must have a weight for each margin, none negative and not all zero"
        )
    levels, places = np.unique(values[weights > 0], return_inverse=True)
    sums = np.bincount(places, weights[weights > 0]).cumsum()
    return levels, sums / sums[-1]


def _curves(
    name: str, given: ArrayLike | Mapping[str, ArrayLike]
) -> dict[str, NDArray[np.float64]]:
    named = given if isinstance(given, Mapping) else {name: given}
    return {key: _vector(name, values) for key, values in named.items()}


def _vector(name: str, values: ArrayLike) -> NDArray[np.float64]:
    vector = np.asarray(values)
    if vector.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be numbers, got {values!r:.60}")
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise ValueError(f"{name} must be a flat list of finite numbers, and not empty")
    return vector.astype(np.float64)


def _shorten(name: str) -> str:
    """Cut out the middle, as names often differ only at their ends."""
    half = _NAME_LENGTH // 2
    return name if len(name) <= _NAME_LENGTH else f"{name[:half]}…{name[1 - half :]}"
