"""What the generalization study makes of its records."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from fastens.measures import MEASURES
from fastens.studies._findings import Findings
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class CorrelationStudy(Study):
    """Correlates measures with test error, among ensembles of equal training error."""

    group_by = ("train_error",)
    against = "test_error"
    hidden = ("_margin_mean", "_margin_variance")

    @property
    def user_measures(self) -> list[str]:
        return list(self.parameters.get("functions", []))

    def high_is_diverse(self, measure: str) -> bool | None:
        """Tell which way a measure runs. That of a user's function is unknown."""
        if measure in self.user_measures:
            return None
        return measure in MEASURES and MEASURES[measure].high_is_diverse

    def summarize(self, records: Records) -> Summary:
        unknown = np.full(len(records["replicate"]), np.nan)  # in the blocks of version 0.1.0
        mean, variance = (records.get(name, unknown) for name in self.hidden)
        # With the square, the margins' second moment is a linear function of what is given.
        given = mean, mean**2, variance
        return Summary.of(self.visible(records), self.group_by, self.against, given)

    def findings(self, summary: Summary | None, blocks: Iterable[Records]) -> Findings:
        directions = {name: self.high_is_diverse(name) for name in self.parameters["measures"]}
        return Findings(directions, summary, blocks)

    def tabulate(self, summary: Summary) -> DataFrame:
        table = summary.groups
        table["count"] = summary.count
        for name in self.parameters["measures"]:
            table[f"corr_{name}"], table[f"p_{name}"] = summary.correlation(name)
        return table

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.correlations(table, ax)

    def describe(self) -> str:
        return (
            f"Each replicate made an ensemble from {self.parameters['n_train']:,} rows, measured "
            "it on those rows and tested it on others. Among ensembles of equal training error, "
            "the table gives each measure's Pearson correlation with the test error, and its "
            "p-value. The absolute margin and Q are low when members are diverse, so for them a "
            "negative correlation means: more diverse, worse test error."
        )
