"""What the generalization study makes of its records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastens.studies._running.study import Study
from fastens.studies._running.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class CorrelationStudy(Study):
    """Correlates measures with test error, among ensembles of equal training error."""

    group_by = ("train_error",)
    against = "test_error"
    hidden = ("_margin_mean", "_margin_variance")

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
