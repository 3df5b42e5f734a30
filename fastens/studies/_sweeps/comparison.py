"""Rank tests across data sets.

They follow Demsar, "Statistical comparisons of classifiers over multiple data sets".
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.latex import to_latex
from fastens.studies._running.summary import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Comparison:
    """Whether some settings differ across data sets, as `SweepResult.compare` returns it.

    Attributes
    ----------
    friedman : pandas.DataFrame
        Friedman's test of all the settings: ``n_data``, ``statistic`` and ``p``. It needs three
        settings, and is NaN for two.
    wilcoxon : pandas.DataFrame
        Wilcoxon's signed-rank test of each pair, ``first`` and ``second``: ``n_data``, the
        ``median_difference`` of the first less the second, ``p``, and ``p_holm``, which is
        corrected for the number of pairs.
    notes : tuple of str
        Sentences on what was compared, and on whether there are too few data sets.
    """

    friedman: DataFrame
    wilcoxon: DataFrame
    notes: tuple[str, ...]

    def to_latex(self) -> str:
        """Return both tables as LaTeX, for the package booktabs."""
        tables = self.friedman, self.wilcoxon
        return "\n".join(to_latex(table, list(table).index("n_data")) for table in tables)

    def __repr__(self) -> str:
        tables = self.friedman, self.wilcoxon
        texts = [
            t.to_string(index=False, max_rows=30, float_format="{:.4g}".format) for t in tables
        ]
        return "\n".join([*self.notes, "Friedman:", texts[0], "Wilcoxon:", texts[1]])


def compare(
    table: DataFrame, value: str, between: list[str], within: list[str], notes: list[str]
) -> Comparison:
    """Test the settings in the columns `between`, apart for each value of the columns `within`."""
    import pandas as pd

    friedman: list[dict[Any, Any]] = []
    wilcoxon, most_pairs = [], 0
    for key, part in table.groupby(within, sort=False) if within else [((), table)]:
        settings = [", ".join(map(str, row)) for row in part[between].itertuples(index=False)]
        index = pd.MultiIndex.from_arrays([part["data"], settings])
        wide = part[value].set_axis(index).unstack()[list(dict.fromkeys(settings))].dropna()
        if min(wide.shape) >= 2:
            place = dict(zip(within, key, strict=True))
            friedman.append(place | _friedman(wide.to_numpy()))
            wilcoxon += [place | pair for pair in _wilcoxon(wide)]
            most_pairs = max(most_pairs, wide.shape[1] * (wide.shape[1] - 1) // 2)
    if not friedman:
        raise ValueError(
            f"there is nothing to compare: no two data sets have {value} for the same two or more "
            f"values of {' and '.join(between)}"
        )
    notes = [f"The tests compare {value} between values of {' and '.join(between)}.", *notes]
    n_data = min(row["n_data"] for row in friedman)
    # At best all n data sets agree, which has a chance of 2 in 2 ** n.
    needed = int(np.log2(2 * most_pairs / LEVEL)) + 1
    if n_data < needed:
        rough = ", and Friedman's p is only a rough one" if most_pairs > 1 else ""
        notes.append(
            f"{n_data} data sets are too few: no pair can reach a corrected p under {LEVEL} with "
            f"fewer than {needed}{rough}."
        )
    return Comparison(pd.DataFrame(friedman), pd.DataFrame(wilcoxon), tuple(notes))


def _friedman(values: Floats) -> dict[str, Any]:
    from scipy.stats import friedmanchisquare

    if values.shape[1] < 3:
        statistic, p = np.nan, np.nan
    elif not np.ptp(values, axis=1).any():
        statistic, p = 0.0, 1.0
    else:
        statistic, p = friedmanchisquare(*values.T)
    return {"n_data": len(values), "statistic": statistic, "p": p}


def _wilcoxon(wide: DataFrame) -> list[dict[str, Any]]:
    from scipy.stats import wilcoxon

    rows = []
    for first, second in combinations(wide.columns, 2):
        gaps = (wide[first] - wide[second]).to_numpy()
        p = float(wilcoxon(gaps).pvalue) if gaps.any() else 1.0
        pair = {"first": first, "second": second, "n_data": len(gaps)}
        rows.append(pair | {"median_difference": np.median(gaps), "p": p})
    corrected = holm(np.array([row["p"] for row in rows]))
    return [row | {"p_holm": p} for row, p in zip(rows, corrected, strict=True)]


def holm(p: Floats) -> Floats:
    """Return Holm's corrected p-values, which SciPy lacks."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)
