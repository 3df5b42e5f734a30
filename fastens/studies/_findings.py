"""How each measure goes with the test error, and with the others, at equal training error.

Pearson's correlations come from sums over all replicates. Ranks, and the fourth moments behind the
intervals' widths, need the records themselves, and so use the first `MOST_RANKED` replicates.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastens.studies._running.summary import Floats, Records, Summary, split_by

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_RANKED = 100_000
ALIKE = 0.9  # the least correlation between two measures of one cluster
COLUMNS = ["corr", "low", "high", "spearman", "corr_given_margins"]

_Z = 1.959963984540054  # 95% of a normal distribution lie within this many deviations
_NOTHING_LEFT = 1e-10  # of a variance, where all else is rounding


class Finding(NamedTuple):
    """One measure's correlations with the test error.

    `all_right` explains a lack of them: no member was wrong on any training row.
    """

    measure: str
    high_is_diverse: bool | None
    corr: float = math.nan
    low: float = math.nan
    high: float = math.nan
    spearman: float = math.nan
    corr_given_margins: float = math.nan
    all_right: bool = False


class Likeness(NamedTuple):
    """The measures' correlations with each other, in the order of their clusters."""

    table: DataFrame
    clusters: list[list[str]]


class Findings:
    """What a generalization study found. Each part is computed when it is first asked for."""

    def __init__(
        self, directions: dict[str, bool | None], summary: Summary | None, blocks: Iterable[Records]
    ) -> None:
        self._directions, self._summary, self._blocks = directions, summary, blocks

    @cached_property
    def measures(self) -> list[Finding]:
        """A finding for each measure."""
        groups = self._first_groups()
        return [self._find(name, groups) for name in self._directions]

    def frame(self) -> DataFrame:
        """Return `measures` as a table."""
        import pandas as pd

        return pd.DataFrame(self.measures).set_index("measure")[COLUMNS]

    @cached_property
    def likeness(self) -> Likeness:
        """The measures, clustered by the sizes of their rank correlations."""
        import pandas as pd
        from scipy.cluster import hierarchy

        groups, names = self._first_groups(), list(self._directions)
        ranks = {name: _joined(_ranks(group[name]) for group in groups) for name in names}
        table = pd.DataFrame(ranks).corr().rename_axis("measure")
        if len(names) == 1:
            return Likeness(table, [names])
        distances = 1 - table.abs().fillna(0).to_numpy()[np.triu_indices(len(names), 1)]
        tree = hierarchy.linkage(distances.clip(min=0), "complete", optimal_ordering=True)
        order, labels = hierarchy.leaves_list(tree), hierarchy.fcluster(tree, 1 - ALIKE, "distance")
        clusters: dict[int, list[str]] = {}
        for i in order:
            clusters.setdefault(labels[i], []).append(names[i])
        return Likeness(table.iloc[order, order], list(clusters.values()))

    @cached_property
    def _all_right(self) -> bool:
        """Whether every training margin is 1. The search ends at the first block with another."""
        means = (block.get("_margin_mean", math.nan) for block in self._blocks)
        return self._summary is not None and all(np.allclose(mean, 1, 1e-12, 0) for mean in means)

    def _first_groups(self) -> list[Records]:
        """Return the records of the first replicates, for each training error."""
        blocks, n_read = [], 0
        for block in self._blocks:
            blocks.append(block)
            n_read += len(block["replicate"])
            if n_read >= MOST_RANKED:
                break
        names = ["train_error", "test_error", *self._directions]
        first = {name: _joined(block[name] for block in blocks)[:MOST_RANKED] for name in names}
        return [
            {name: column[rows] for name, column in first.items()}
            for rows in split_by(first["train_error"])
        ]

    def _find(self, name: str, groups: list[Records]) -> Finding:
        direction = self._directions[name]
        if self._summary is None or math.isnan(corr := _partial(*self._summary.within(name))):
            return Finding(name, direction, all_right=self._all_right)
        pairs = [np.stack([group[name], group["test_error"]]) for group in groups]
        pairs = [pair.compress(~np.isnan(pair[0]), axis=1) for pair in pairs]
        pairs = [pair for pair in pairs if pair.size]
        ranks = [_joined(_ranks(pair[i]) for pair in pairs) for i in (0, 1)]
        return Finding(
            name,
            direction,
            corr,
            *_interval(corr, self._summary.within(name)[0], pairs),
            float(np.clip(np.sum(_unit(ranks[0]) * _unit(ranks[1])), -1, 1)),
            _partial(*self._summary.within(name, given=True)),
        )


def _partial(freedom: int, scatter: Floats) -> float:
    """Correlate the first two variables, less what any others explain of them linearly."""
    whole, left = scatter.diagonal(), scatter
    if not (np.isfinite(scatter).all() and whole[:2].all()):
        return math.nan
    for k in range(2, len(scatter)):
        if left[k, k] > _NOTHING_LEFT * whole[k]:
            left, freedom = left - np.outer(left[k], left[k] / left[k, k]), freedom - 1
    if freedom < 2:
        return math.nan
    if (left.diagonal()[:2] <= _NOTHING_LEFT * whole[:2]).any():
        return 0.0
    return float(np.clip(left[0, 1] / math.sqrt(left[0, 0]) / math.sqrt(left[1, 1]), -1, 1))


def _interval(corr: float, freedom: int, pairs: list[Floats]) -> tuple[float, float]:
    """Return Fisher's 95% interval, widened by as much as a robust standard error exceeds his.

    His assumes one normal distribution, but the groups' spreads differ, and tails may be heavy.
    """
    if freedom <= 2:
        return -1.0, 1.0
    if abs(corr) == 1:
        return corr, corr
    x, y = (_unit(_joined(pair[i] - pair[i].mean() for pair in pairs)) for i in (0, 1))
    r = np.sum(x * y)
    influence = x * y - r / 2 * (x * x + y * y)
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = (len(x) - len(pairs)) * np.sum(influence**2) / (1 - r * r) ** 2
    half = _Z * math.sqrt(np.fmax(excess, 1) / (freedom - 2))
    return math.tanh(math.atanh(corr) - half), math.tanh(math.atanh(corr) + half)


def _ranks(values: Floats) -> Floats:
    """Rank from -1/2 to 1/2, so that groups of any size can be pooled. Ties share; NaN stays."""
    known, ranks = ~np.isnan(values), np.full(len(values), np.nan)
    _, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    ranks[known] = ((counts.cumsum() - counts / 2) / len(places) - 0.5)[places]
    return ranks


def _unit(deviations: Floats) -> Floats:
    return deviations / (math.sqrt(np.sum(deviations**2)) or math.nan)


def _joined(parts: Iterable[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *parts])
