"""Small multiples of a sweep."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens.plots._stream_studies import _panels
from fastens.plots._style import in_any_script, literal, prepare, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_MOST_COLUMNS = 4
_LONGEST_NAME = 28
_LONGEST_SIDE = 40  # inches
_SLANT: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}


@in_any_script
def correlations(
    table: DataFrame, keys: Sequence[str], ax: Axes | None = None, *, resize: bool = False
) -> Axes:
    """Plot each measure's ``corr`` and its interval along the grid's first key that varies.

    Each value of the other `keys` gets a panel. A new figure is sized to fit; with `resize`,
    so is that of `ax`.
    """
    varied = [key for key in keys if table[key].nunique() > 1] or list(keys[:1])
    along = next((key for key in varied if key != "data"), "data")
    others = [key for key in keys if key != along and (key in varied or key == "data")]
    parts = list(table.groupby(others, sort=False)) if others else [((), table)]
    n_columns = _n_columns(len(parts), table[others[-1]].nunique() if len(others) > 1 else 0)
    ticks, measures = list(table[along].unique()), list(table["measure"].unique())
    is_ordered = table[along].dtype.kind in "iuf"
    ticks = sorted(ticks) if is_ordered else ticks
    width = max(2.6 if others else 4.5, 0.4 * len(ticks))
    labels = [_short(tick) for tick in ticks]
    slant = _SLANT if len("".join(labels)) > 8 * width else {}
    height = 2.5 + 0.045 * max(map(len, labels)) * bool(slant)
    panels = _grid(ax, len(parts), n_columns, (width, height), resize, margin=1.8)

    handles = {}
    for i, (panel, (values, part)) in enumerate(zip(panels, parts, strict=True)):
        panel.axhline(0, color="0.5", linewidth=0.8)
        for name, rows in part.groupby("measure", sort=False):
            k = measures.index(name)
            x = np.array([ticks.index(value) for value in rows[along]])
            corr, low, high = rows[["corr", "low", "high"]].to_numpy()[x.argsort()].T
            apart = (k - (len(measures) - 1) / 2) * min(0.06, 0.5 / len(measures))
            style = series(k) if is_ordered else series(k, linestyle="")
            whiskers = np.abs([corr - low, high - corr])
            handles[name] = panel.errorbar(np.sort(x) + apart, corr, whiskers, **style)[0]
        names = [
            _short(v) if k == "data" else f"{k} = {_short(v)}"
            for k, v in zip(others, values, strict=True)
        ]
        panel.set_title("\n".join(names), fontsize="medium")
        panel.set_xticks(range(len(ticks)), labels, **slant)
        panel.set_xlim(-0.5, len(ticks) - 0.5)
        panel.set_xlabel(literal(along) if i >= len(parts) - n_columns else "")
        panel.set_ylabel("" if i % n_columns else "Correlation with test error")
    limits = np.array([panel.get_ylim() for panel in panels])
    for panel in panels:
        panel.set_ylim(limits.min(), limits.max())
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": "small"}
    panels[n_columns - 1].legend(
        handles.values(), map(_short, handles), frameon=False, ncols=-(-len(handles) // 10), **place
    )
    return panels[0]


@in_any_script
def side_by_side(
    plots: Sequence[tuple[str, Callable[[Axes], Axes]]],
    ax: Axes | None = None,
    *,
    resize: bool = False,
) -> Axes:
    """Give each of some titled plots a panel, which it may divide further."""
    panels = _grid(ax, len(plots), math.ceil(math.sqrt(len(plots))), (6, 4.2), resize)
    for panel, (title, plot) in zip(panels, plots, strict=True):
        plot(panel)
        lines = [", ".join(map(_short, title.split(", "))), panel.get_title()]
        panel.set_title("\n".join(filter(None, lines)), fontsize="medium")
    return panels[0]


def _n_columns(n_panels: int, n_last: int) -> int:
    """Give the last key's values a column each if that fits, and otherwise fill rows evenly."""
    if 1 < n_last <= _MOST_COLUMNS:
        return n_last
    most = max(_MOST_COLUMNS, math.isqrt(n_panels))
    return math.ceil(n_panels / math.ceil(n_panels / most))


def _grid(
    ax: Axes | None,
    n_panels: int,
    n_columns: int,
    inches: tuple[float, float],
    resize: bool,
    margin: float = 0,
) -> list[Axes]:
    n_rows, first = math.ceil(n_panels / n_columns), prepare(ax)
    if (resize or ax is None) and (figure := first.get_figure(root=True)):
        size = np.array([n_columns * inches[0] + margin, n_rows * inches[1] + 0.6])
        figure.set_size_inches(*size.clip(max=_LONGEST_SIDE))
    return _panels(first, n_rows, n_columns, n_panels)


def _short(value: object) -> str:
    """Cut the middle out of a long name: paths and estimators differ at their ends."""
    text, half = str(value), _LONGEST_NAME // 2
    return literal(text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}")
