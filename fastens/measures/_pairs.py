"""Tables with an entry for each pair of members."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens.measures._inputs import check_pair_limit
from fastens_kernels.arrays import Floats, Ints, Words, padded
from fastens_kernels.bits import empty_pairs
from fastens_kernels.measures.counts import Counts, weigh_pairs
from fastens_kernels.measures.pairs import coefficient_table
from fastens_kernels.measures.statistics import PAIRWISE

PAIR_MEASURES = (*PAIRWISE, "disagreement", "hamann", "double_fault")


class Contingency(NamedTuple):
    """Counts of rows for each pair of members; ``n10[j, k]`` has j right and k wrong."""

    n11: NDArray[Any]
    n10: NDArray[Any]
    n01: NDArray[Any]
    n00: NDArray[Any]


def count_both_right(bits: Words, n_rows: int, counts: Counts) -> Ints:
    """Return the kernels' padded, lower triangular table of the rows that a pair gets right."""
    check_pair_limit(len(bits))
    both = empty_pairs(len(bits))
    weigh_pairs(bits, n_rows, counts, both)
    return both


def contingency(both: Ints, total: int) -> Contingency:
    """Return the four tables, from `count_both_right` and the count of all rows."""
    n11 = np.tril(both[:, : len(both)])
    n11 += np.tril(n11, -1).T
    right = n11.diagonal()
    n10, n01 = right[:, None] - n11, right - n11
    return Contingency(n11, n10, n01, (total - right[:, None]) - n01)


def pairwise(measure: str, both: Ints, total: int) -> Floats:
    """Return the table of one of `PAIR_MEASURES`, from the same."""
    if measure in PAIRWISE:
        table, scratch = np.empty(both.shape), np.zeros(padded(len(both), 4))
        coefficient_table(PAIRWISE[measure], both, total, scratch, table)
        return table[:, : len(both)]
    _, n10, n01, n00 = contingency(both, total)
    if measure == "double_fault":
        return np.asarray(n00 / total)
    disagreement: Floats = (n10 + n01) / total
    return disagreement if measure == "disagreement" else 1 - 2 * disagreement
