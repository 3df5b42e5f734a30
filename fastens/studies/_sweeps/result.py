"""What a sweep returns."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_choice
from fastens._core.latex import to_latex
from fastens.plots import _sweeps as figures
from fastens.studies._conclusions import conclude_sweep
from fastens.studies._findings import COLUMNS
from fastens.studies._running.result import StudyResult
from fastens.studies._sweeps.comparison import Comparison, compare
from fastens.studies._sweeps.plan import Labels, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class SweepResult:
    """The outcome of `sweep`.

    Attributes
    ----------
    name : str
        The name of the study.
    keys : list of str
        The first columns of the table: ``data``, if there are data sets, and the grid's keys.
    results : dict of tuple to StudyResult
        Each study, by its values of `keys`. A loaded sweep lacks those that have not begun.
    n_replicates : int
        How many replicates were asked for, over all studies.
    n_finished : int
        How many of them are there.
    seed : int
        Pass it as `random_state` to get the same records again.
    """

    _folder_holds_more = False  # then its report, if it has one, is not of this result

    def __init__(
        self,
        name: str,
        seed: int,
        keys: list[str],
        results: dict[tuple[Any, ...], StudyResult],
        n_replicates: int,
    ) -> None:
        self.name, self.seed, self.keys = name, seed, keys
        self.results, self.n_replicates = results, n_replicates

    @property
    def n_finished(self) -> int:
        """How many replicates the studies hold."""
        return sum(result.n_finished for result in self.results.values())

    @property
    def complete(self) -> bool:
        """Whether every replicate of every study is there."""
        return self.n_finished == self.n_replicates

    @cached_property
    def table(self) -> DataFrame:
        """The studies' tables, one below another, after the columns `keys`.

        Of the generalization study it takes the summary, with a row for each ``measure``.
        """
        import pandas as pd

        tables = [self._rows(labels, result) for labels, result in self._studies()]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    @property
    def conclusion(self) -> str:
        """Each study's conclusion; for generalization, how often more diverse means better."""
        if not self._correlates:
            return " ".join(f"{title(place)}: {r.conclusion}" for place, r in self._studies())
        findings = (result._findings_for("conclusion") for _, result in self._studies())
        return " ".join(conclude_sweep([found.measures for found in findings]))

    def compare(
        self, between: str | Iterable[str] | None = None, value: str | None = None
    ) -> Comparison:
        """Test whether settings differ across the data sets, by Friedman's and Wilcoxon's tests.

        Parameters
        ----------
        between : str or iterable of str, optional
            The columns of `table` whose values are the settings. By default the grid's keys, or
            without a grid the study's first column, such as ``measure`` or ``model``. The other
            columns that name a row each get tests of their own.
        value : str, optional
            The column to compare; by default ``corr``, or the first mean. Between measures, the
            sign is reversed for those that are high when diverse, so that all read like ``q``.

        Returns
        -------
        Comparison
            With the tables ``friedman`` and ``wilcoxon``, ``notes``, and ``to_latex()``.

        Notes
        -----
        Each data set is one observation, and one that lacks a value is left out of that test.
        Friedman's test asks whether three or more settings differ. Wilcoxon's asks it of each pair,
        and ``p_holm`` is corrected for the number of pairs. One pair needs six data sets to reach p
        < 0.05, and three pairs need seven.
        """
        table = self.table
        if "data" not in table or table["data"].nunique() < 2:
            raise ValueError("too few data sets: the tests need two, and six to find a difference")
        keys = [key for key in self._row_keys if key != "data"]
        varied = self._varied()
        if between is None:
            between = [key for key in varied if key in self.keys] or varied[:1]
        names = [between] if isinstance(between, str) else list(dict.fromkeys(between))
        if not names:
            raise ValueError("there is nothing to compare: each data set has only one setting")
        names = [check_choice("between", name, keys) for name in names]
        numbers = [name for name in table.select_dtypes("number").columns if name not in keys]
        usual = (name for name in numbers if name == "corr" or name.startswith("mean_"))
        value = check_choice("value", next(usual, "count") if value is None else value, numbers)
        notes = []
        if self._correlates and "measure" in names and (rising := self._rising()).any():
            table, measures = _reversed(table, rising), table["measure"][rising].unique()
            notes.append(
                f"Signs are reversed for {', '.join(measures)}, so that negative always means: "
                "more diverse, worse test error."
            )
        # A key that only follows the data set, as half of its rows does, splits nothing.
        within = [k for k in keys if k not in names and (k in varied or table[k].nunique() == 1)]
        return compare(table, value, names, within, notes)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the table as small multiples.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The space to divide into panels; by default a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The first panel. Its ``figure`` has them all.
        """
        return self._draw(ax, resize=False)

    def _draw(self, ax: Axes | None, resize: bool) -> Axes:
        if not (studies := self._studies()):
            raise ValueError("there is nothing to plot: no replicate is finished")
        if self._correlates:
            return figures.correlations(self.table, self.keys, ax, resize=resize)
        plots = [(title(labels), result.plot) for labels, result in studies]
        return figures.side_by_side(plots, ax, resize=resize)

    def to_latex(self) -> str:
        """Return the table as a LaTeX ``tabular``, for the package booktabs.

        Returns
        -------
        str
            The LaTeX source.

        Notes
        -----
        Names are escaped, numbers are rounded, and a small p-value reads "< 0.001". Names outside
        the Latin script need an engine such as LuaLaTeX. A table with many keys or measures is
        wider than a page, so wrap it in ``resizebox``, from the package graphicx.
        """
        return to_latex(self.table, len(self._row_keys))

    def _studies(self) -> list[tuple[Labels, StudyResult]]:
        """Return the studies that hold any replicate."""
        return [
            (dict(zip(self.keys, place, strict=True)), result)
            for place, result in self.results.items()
            if result._totals.n_finished
        ]

    @property
    def _correlates(self) -> bool:
        return any(result._findings is not None for result in self.results.values())

    @property
    def _row_keys(self) -> list[str]:
        """The columns that name a row of the table."""
        own = [key for result in self.results.values() for key in result._study.group_by]
        own = ["measure"] if self._correlates else [*own, *(f"study_{key}" for key in own)]
        return [name for name in self.table if name in (*self.keys, *own)]

    def _varied(self) -> list[str]:
        """Return the columns that name a row, and take several values for one data set."""
        by_data = self.table.groupby("data")
        return [key for key in self._row_keys if by_data[key].nunique().max() > 1]

    def _rows(self, labels: Labels, result: StudyResult) -> DataFrame:
        rows = result.table.copy() if result._findings is None else result.summary.reset_index()
        for position, (key, label) in enumerate(labels.items()):
            if key in rows and (rows[key] == label).all():
                del rows[key]
            rows = rows.rename(columns={key: f"study_{key}"})
            rows.insert(position, key, label)
        return rows

    def _rising(self) -> NDArray[np.bool_]:
        """Tell which rows of the table are of a measure that is high when members are diverse."""
        studies = (result._findings_for("compare").measures for _, result in self._studies())
        return np.array([bool(found.high_is_diverse) for measures in studies for found in measures])

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, max_rows=30, float_format="{:.4g}".format)
        share = "" if self.complete else f"{self.n_finished:,} of "
        size = f"{share}{self.n_replicates:,} replicates"
        return f"Sweep of {self.name}: {size}, seed {self.seed}\n{table}"


def _reversed(table: DataFrame, rows: NDArray[np.bool_]) -> DataFrame:
    """Return a table in which some rows' correlations have the other sign."""
    mirrored = -table[COLUMNS].rename(columns={"low": "high", "high": "low"})
    return table.assign(**{name: table[name].mask(rows, mirrored[name]) for name in COLUMNS})
