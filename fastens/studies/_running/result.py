"""What every study returns."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.checks import check_choice, check_int
from fastens._core.latex import to_latex
from fastens.studies._conclusions import conclude

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fastens.studies._findings import Findings
    from fastens.studies._running.study import Study
    from fastens.studies._running.summary import Records
    from fastens.studies._running.totals import StoredBlocks, Totals


class StudyResult:
    """The outcome of a study. Studies make these; there is no need to construct one.

    Attributes
    ----------
    name : str
        The name of the study.
    n_replicates : int
        How many replicates were asked for.
    n_finished : int
        How many the table and the records hold. It is fewer only for a shard, or for a folder
        that was loaded before its study had finished.
    seed : int
        Pass it as `random_state` to get the same records again.
    parameters : dict
        All else that decided the records, except the data.
    """

    _folder_holds_more = False  # then its report, if it has one, is not of this result

    def __init__(
        self, study: Study, n_replicates: int, totals: Totals, blocks: Iterable[Records]
    ) -> None:
        self.name = study.name
        self.n_replicates = n_replicates
        self.n_finished = totals.n_finished
        self.seed = study.seed
        self.parameters = dict(study.parameters)
        self._study = study
        self._own = totals
        self._blocks = blocks

    @property
    def _totals(self) -> Totals:
        return self._own

    @property
    def complete(self) -> bool:
        """Whether every replicate is there."""
        return self.n_finished == self.n_replicates

    @cached_property
    def table(self) -> DataFrame:
        """The study's table, with a row for each group of records."""
        return self._totals.table()

    @cached_property
    def records(self) -> DataFrame:
        """What each replicate measured, in order; the column ``replicate`` has its number.

        A study with a folder reads them from there, when they are first asked for.
        """
        import pandas as pd

        blocks = list(self._blocks)
        names = self._study.visible(blocks[0]) if blocks else ()
        columns = {name: np.concatenate([block[name] for block in blocks]) for name in names}
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def _findings(self) -> Findings | None:
        return self._study.findings(self._totals.summary, self._blocks)

    def _findings_for(self, attribute: str) -> Findings:
        if self._findings is None:
            raise AttributeError(
                f"only the generalization study has {attribute}; the results of the {self.name} "
                "study are in .table"
            )
        return self._findings

    @cached_property
    def summary(self) -> DataFrame:
        """For the generalization study: how each measure goes with the test error.

        A row for each measure, over ensembles of equal training error: Pearson's ``corr``, its 95%
        interval from ``low`` to ``high``, ``spearman``, and ``corr_given_margins``, which is what
        remains once the margins' mean and variance are known.

        Notes
        -----
        A correlation is NaN with fewer than three ensembles, or if the measure or the test error
        does not vary. A replicate whose measure is NaN is left out for that measure. All replicates
        share one data set, so the figures speak of that data set alone.

        Ranks, and the widening of the interval, use the first 100,000 replicates. A folder from
        version 0.1.0 holds no margins, so ``corr_given_margins`` uses only the blocks added since.
        """
        return self._findings_for("summary").frame()

    @cached_property
    def _answer(self) -> str | None:
        return self._study.conclude(self._blocks) if self._totals.n_finished else None

    @property
    def conclusion(self) -> str:
        """The answer in plain sentences: for generalization, noise, adaptation and detection."""
        if self._findings is not None:
            return " ".join(conclude(self._findings.measures))
        if self._answer is None:
            raise AttributeError(
                f"the {self.name} study has no conclusion; its results are in .table"
                if self.n_finished
                else "there is no conclusion: no replicate is finished"
            )
        return self._answer

    @property
    def measure_correlations(self) -> DataFrame:
        """For the generalization study: the measures' rank correlations with each other.

        They are taken among ensembles of equal training error. Alike measures stand side by side.
        """
        return self._findings_for("measure_correlations").likeness.table

    @property
    def measure_clusters(self) -> list[list[str]]:
        """For the generalization study: the measures in groups that correlate by 0.9 or more."""
        return self._findings_for("measure_clusters").likeness.clusters

    def plot_measures(self, ax: Axes | None = None) -> Axes:
        """Draw the sizes of `measure_correlations` as a heat map.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from fastens import plots

        table, label = self.measure_correlations, "Size of the rank correlation"
        return plots.pairwise(table.abs(), ax, names=list(table.columns), label=label)

    def to_latex(self, which: str = "table") -> str:
        """Return a table as a LaTeX ``tabular``, for the package booktabs.

        Parameters
        ----------
        which : {"table", "summary", "measure_correlations"}
            The attribute to write.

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
        check_choice("which", which, ["table", "summary", "measure_correlations"])
        table = getattr(self, which)
        if which != "table":
            return to_latex(table.reset_index(allow_duplicates=True), n_keys=1)
        return to_latex(table, n_keys=len(self._study.group_by))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the table.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        if not self.n_finished:
            raise ValueError("there is nothing to plot: no replicate is finished")
        return self._study.plot(self.table, ax)

    def replicate(self, i: int) -> Any:
        """Rebuild one replicate, for a closer look.

        Parameters
        ----------
        i : int
            Its number, from 0.

        Returns
        -------
        object
            Each study says what it gives.
        """
        if not self._study.has_data:
            raise ValueError(
                "a study's folder holds no data to rebuild a replicate from; call the study again "
                "with the same out, which computes only what is missing"
            )
        return self._study.replicate(check_int("the replicate", i, 0, self.n_replicates - 1))

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, max_rows=30, float_format="{:.4g}".format)
        share = "" if self.complete else f"{self.n_finished:,} of "
        return (
            f"Study {self.name}: {share}{self.n_replicates:,} replicates, seed {self.seed}\n{table}"
        )


class ShardResult(StudyResult):
    """The blocks that an unfinished study had when one of its shards ended.

    They are counted by their names, and read only for the table or the records. Any that then
    prove damaged are left out, and taken off `n_finished`.
    """

    def __init__(self, study: Study, n_stored: int, stored: StoredBlocks, own: Totals) -> None:
        super().__init__(study, stored.n_replicates, own, stored)
        self._stored, self.n_finished = stored, n_stored

    @cached_property
    def _totals(self) -> Totals:
        totals, self._blocks = self._stored.summarize(self._study)
        self.n_finished = totals.n_finished
        return totals

    @cached_property
    def records(self) -> DataFrame:
        """What each replicate in the table measured."""
        self._totals  # noqa: B018  # finds which blocks are sound
        return super().records
