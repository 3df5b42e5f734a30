"""Grouped means, intervals and correlations that merge block by block.

Rows and summaries are pooled by the same formula, from Chan, Golub and LeVeque, "Updating
formulae and a pairwise algorithm for computing sample variances": a row is a sample of one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame

Floats: TypeAlias = NDArray[np.float64]
Records: TypeAlias = dict[str, NDArray[Any]]

_ROUNDING = 1e-13  # a spread below this share of the values is no variation


class _Grouping(NamedTuple):
    """Items sorted by their keys: group g is ``order[starts[g]:][:sizes[g]]``."""

    keys: Records
    order: NDArray[np.intp]
    starts: NDArray[np.intp]
    sizes: NDArray[np.intp]

    def sort(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.take(self.order, axis=-1)

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Floats) -> Floats:
        return values.repeat(self.sizes, axis=-1)


def _group(keys: Records, n_items: int) -> _Grouping:
    codes = []
    for key in keys.values():
        levels = np.unique(key)
        # Narrow codes get NumPy's radix sort.
        codes.append(levels.searchsorted(key).astype(np.min_scalar_type(len(levels))))
    order = np.lexsort(codes[::-1]) if codes else np.arange(n_items)
    is_first = np.zeros(n_items, dtype=bool)
    is_first[:1] = True
    for code in codes:
        is_first[1:] |= np.diff(code[order]) != 0
    starts = np.flatnonzero(is_first)
    first = {name: key[order[starts]] for name, key in keys.items()}
    return _Grouping(first, order, starts, np.diff(starts, append=n_items))


class _Moments(NamedTuple):
    """Of some variables in each group, over the rows where none is NaN."""

    n: Floats  # (groups,)
    mean: Floats  # (variables, groups); NaN where n is 0
    scatter: Floats  # (variables, variables, groups): sums of products of deviations

    def first(self, count: int) -> _Moments:
        return _Moments(self.n, self.mean[:count], self.scatter[:count, :count])

    def within(self) -> tuple[int, Floats]:
        size = np.nansum(self.n * self.mean**2, axis=-1)
        scatter = self.scatter.sum(axis=-1)
        varies = scatter.diagonal() > _ROUNDING**2 * size
        freedom = int(self.n.sum()) - int(np.count_nonzero(self.n))
        return freedom, np.where(np.outer(varies, varies), scatter, 0)


def _pool(groups: _Grouping, n: Floats, mean: Floats) -> _Moments:
    """Pool sorted samples, leaving out the scatter within each."""
    total = groups.sum(n)
    with np.errstate(invalid="ignore", over="ignore"):
        # Measured from one of its own values, a constant has a scatter of exactly zero.
        pivot = np.fmax.reduceat(mean, groups.starts, axis=-1)
        deviation = mean - groups.spread(pivot)
        empty = np.flatnonzero(n == 0)
        deviation[:, empty] = 0
        shift = groups.sum(n * deviation) / total
        deviation -= groups.spread(shift)
        deviation[:, empty] = 0
        scatter, weighted = np.empty((len(mean), *shift.shape)), n * deviation
        for i, j in combinations_with_replacement(range(len(mean)), 2):
            scatter[i, j] = scatter[j, i] = groups.sum(weighted[i] * deviation[j])
    return _Moments(total, pivot + shift, scatter)


def _pool_rows(groups: _Grouping, *variables: Floats) -> _Moments:
    values = np.stack(variables)
    missing = np.isnan(values).any(axis=0)
    values[:, np.flatnonzero(missing)] = np.nan
    return _pool(groups, np.subtract(1.0, missing), values)


def _pool_moments(groups: _Grouping, a: _Moments, b: _Moments) -> _Moments:
    n, mean, within = (groups.sort(np.concatenate(p, axis=-1)) for p in zip(a, b, strict=True))
    pooled = _pool(groups, n, mean)
    return pooled._replace(scatter=pooled.scatter + groups.sum(within))


@dataclass(frozen=True)
class Summary:
    """What a table needs from any number of records, in the space of one row per group.

    Every result is an array with one entry for each row of `groups`. NaN is skipped, column
    by column. Merging in a fixed order gives the same bits, whoever made the parts.

    Attributes
    ----------
    count : ndarray of int
        The number of rows in each group.
    keys : dict of ndarray
        The values that name each group, sorted.
    """

    count: NDArray[np.intp]
    keys: Records
    _alone: dict[str, _Moments]
    _paired: dict[str, _Moments]
    _joint: dict[str, _Moments]

    @classmethod
    def of(
        cls,
        records: Records,
        group_by: Sequence[str] = (),
        against: str | None = None,
        given: Sequence[Floats] = (),
    ) -> Summary:
        """Summarize the numeric columns of one block, except ``replicate`` and the keys.

        `given` holds the variables that a partial correlation with `against` is to allow for.
        """
        groups = _group({name: records[name] for name in group_by}, len(records["replicate"]))
        columns = {
            name: groups.sort(column).astype(np.float64, copy=False)
            for name, column in records.items()
            if column.dtype.kind in "biuf" and name not in ("replicate", *group_by)
        }
        given = [groups.sort(variable) for variable in given]

        def pool(wider: _Moments | None, *variables: Floats) -> _Moments:
            """Take the moments from those of more variables, if these left out no row."""
            if wider is not None and wider.n.sum() == len(groups.order):
                return wider.first(len(variables))
            return _pool_rows(groups, *variables)

        alone, paired, joint = {}, {}, {}
        for name, column in columns.items():
            if against is not None and name != against:
                if given:
                    joint[name] = _pool_rows(groups, column, columns[against], *given)
                paired[name] = pool(joint.get(name), column, columns[against])
            alone[name] = pool(paired.get(name), column)
        return cls(groups.sizes, groups.keys, alone, paired, joint)

    def merge(self, other: Summary) -> Summary:
        """Return the summary of both summaries' records."""
        count = np.concatenate([self.count, other.count])
        keys = {name: np.concatenate([key, other.keys[name]]) for name, key in self.keys.items()}
        groups = _group(keys, len(count))

        def pool(ours: dict[str, _Moments], theirs: dict[str, _Moments]) -> dict[str, _Moments]:
            return {name: _pool_moments(groups, ours[name], theirs[name]) for name in ours}

        return Summary(
            groups.sum(groups.sort(count)),
            groups.keys,
            pool(self._alone, other._alone),
            pool(self._paired, other._paired),
            pool(self._joint, other._joint),
        )

    @property
    def columns(self) -> list[str]:
        """The names of the summarized columns."""
        return list(self._alone)

    @property
    def groups(self) -> DataFrame:
        """A new frame of the groups' keys, sorted. With no keys it has one row."""
        import pandas as pd

        return pd.DataFrame(self.keys, index=pd.RangeIndex(len(self.count)))

    def mean(self, column: str) -> Floats:
        """Return the column's mean."""
        return np.array(self._alone[column].mean[0])

    def interval(self, column: str) -> tuple[Floats, Floats]:
        """Return the ends of Student's 95% interval for the mean; NaN under two rows."""
        from scipy.special import stdtrit

        n, mean, scatter = self._alone[column]
        freedom = np.where(n > 1, n - 1, np.nan)
        half = stdtrit(freedom, 0.975) * np.sqrt(scatter[0, 0] / freedom / n)
        return mean[0] - half, mean[0] + half

    def pearson(self, column: str) -> Floats:
        """Return Pearson's r with the column `against`.

        It is NaN where either column is constant, or there are under three rows.
        """
        n, _, scatter = self._paired[column]
        scale = np.sqrt(scatter[0, 0]) * np.sqrt(scatter[1, 1])
        r: Floats = scatter[0, 1] / np.where((n > 2) & (scale > 0), scale, np.nan)
        return r.clip(-1, 1)

    def correlation(self, column: str) -> tuple[Floats, Floats]:
        """Return `pearson`, and its two-sided p-value."""
        from scipy.special import betainc

        r = self.pearson(column)
        return r, betainc(self._paired[column].n / 2 - 1, 0.5, (1 - r) * (1 + r))

    def is_significant(self, column: str, level: float) -> NDArray[np.bool_]:
        """Tell where the p-value of `correlation` is below `level`.

        SciPy is slow to import, and needed only for a close call: the normal deviate that matches
        Student's t lies between two bounds (Wallace, "Bounds on normal approximations to Student's
        and the chi-square distributions").
        """
        r, freedom = self.pearson(column), self._paired[column].n - 2
        with np.errstate(divide="ignore"):
            evidence = -np.log1p(-r * r)
        critical = NormalDist().inv_cdf(level / 2) ** 2
        surely: NDArray[np.bool_] = (freedom - 0.5) * evidence > critical
        if np.array_equal(surely, freedom * evidence > critical):
            return surely
        return self.correlation(column)[1] < level

    def within(self, column: str, *, given: bool = False) -> tuple[int, Floats]:
        """Pool all groups' deviations from their own means: degrees of freedom, sums of products.

        The variables are the column, `against` and, if asked for, those that were `given`.
        """
        return (self._joint if given else self._paired)[column].within()


def split_by(key: NDArray[Any]) -> list[NDArray[np.intp]]:
    """Return the positions of each distinct value."""
    groups = _group({"key": key}, len(key))
    return np.split(groups.order, groups.starts[1:])
