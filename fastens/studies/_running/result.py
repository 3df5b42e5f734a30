"""What every study returns."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.checks import check_int

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fastens.studies._running.study import Study
    from fastens.studies._running.summary import Records
    from fastens.studies._running.totals import StoredBlocks, Totals


class StudyResult:
    """The outcome of a study. Studies make these; there is no need to construct one.

    Attributes
    ----------
    table : pandas.DataFrame
        The study's summary. A shard of an unfinished study makes it when it is first asked for.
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

    def __init__(
        self,
        study: Study,
        n_replicates: int,
        n_finished: int,
        table: DataFrame | None,
        blocks: Iterable[Records],
    ) -> None:
        if table is not None:  # or else a subclass makes it
            self.table = table
        self.name = study.name
        self.n_replicates = n_replicates
        self.n_finished = n_finished
        self.seed = study.seed
        self.parameters = dict(study.parameters)
        self._study = study
        self._blocks = blocks

    @property
    def complete(self) -> bool:
        """Whether every replicate is there."""
        return self.n_finished == self.n_replicates

    @cached_property
    def records(self) -> DataFrame:
        """What each replicate measured, in order; the column ``replicate`` has its number.

        A study with a folder reads them from there, when they are first asked for.
        """
        import pandas as pd

        blocks = list(self._blocks)
        names = [name for name in blocks[0] if name not in self._study.hidden] if blocks else ()
        columns = {name: np.concatenate([block[name] for block in blocks]) for name in names}
        return pd.DataFrame(columns, copy=False)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the table.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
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
        super().__init__(study, stored.n_replicates, n_stored, None, stored)
        self._stored, self._own = stored, own

    @cached_property
    def _totals(self) -> Totals:
        totals, self._blocks = self._stored.summarize(self._study)
        self.n_finished = totals.n_finished
        return totals

    @cached_property
    def table(self) -> DataFrame:  # type: ignore[override]
        """The summary of every shard's blocks."""
        return self._totals.table()

    @cached_property
    def records(self) -> DataFrame:
        """What each replicate in the table measured."""
        self._totals  # noqa: B018  # finds which blocks are sound
        return super().records
