"""The look that all figures share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec

from fastens._core.fonts import fit_fonts

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# From Okabe and Ito, "Color Universal Design", without the yellow, which is faint on white.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"
_DASHES = ("-", "--", ":")

P = ParamSpec("P")


def in_any_script(plot: Callable[P, Axes]) -> Callable[P, Axes]:
    """Make a plot find fonts for its names: on its `ax`, and on any panel that it adds."""

    @functools.wraps(plot)
    def fitted(*args: P.args, **kwargs: P.kwargs) -> Axes:
        given = inspect.signature(plot).bind_partial(*args, **kwargs).arguments.get("ax")
        others = set() if given is None else set(given.figure.axes) - {given}
        ax = plot(*args, **kwargs)
        fit_fonts(panel for panel in ax.figure.axes if panel not in others)
        return ax

    return fitted


def prepare(ax: Axes | None) -> Axes:
    """Style the axes. Only without any is pyplot used, so that ``plt.show()`` finds them."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    return ax


def series(i: int, **changes: Any) -> dict[str, Any]:
    """Return the style of line `i`, which never differs from another by color alone."""
    return {
        "color": _COLORS[i % len(_COLORS)],
        "marker": _MARKERS[i % len(_MARKERS)],
        "linestyle": _DASHES[i // len(_MARKERS) % len(_DASHES)],
        "markersize": 5,
        **changes,
    }


def line(i: int, n_points: int) -> dict[str, Any]:
    """Return the style of a line of many points, of which only a few get a marker."""
    return series(i, markevery=max(1, n_points // 10), markersize=4, linewidth=1.3)


def literal(text: object) -> str:
    """Keep a name from being read as mathematics."""
    return str(text).replace("$", r"\$")


def legend(
    ax: Axes, handles: Sequence[Artist], labels: Sequence[str], *, below: bool = False
) -> None:
    """Add a legend: below the axes if asked, or beside them if it would hide the data."""
    names = [literal(label) for label in labels]
    if below and names:
        place: dict[str, Any] = {"bbox_to_anchor": (0.5, 0), "borderaxespad": 4, "ncols": 3}
        ax.legend(handles, names, frameon=False, fontsize="small", loc="upper center", **place)
    elif len(names) > 5:
        ax.legend(
            handles, names, frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1)
        )
    elif names:
        ax.legend(handles, names, frameon=False)
