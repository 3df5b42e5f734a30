"""The counts behind the entropies of votes, with no table of all possible rows of votes.

Rows that are sorted by their votes are also sorted by the votes of the first k members. So for
every k the rows that vote alike are neighbors, and one pass counts them. Results are sums of
n log n over groups of n rows: the entropy of N rows is log N less that sum over N.

``tally`` is zeroed scratch with an element for each class, and is left zeroed.
"""

import math

from fastens_kernels.arrays import Array, Floats, Ints
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.counts import Counts, count_of

ALONE, WITH_TRUTH, BEST_RIGHT = range(3)
"""The rows of ``out``: grouped by votes, by votes and truth, and the optimal combiner's count."""


@inline
def _n_log_n(count: int) -> float:
    return count * math.log(count) if count > 1 else 0.0


@inline
def _count(
    codes: Array, counts: Counts, start: int, stop: int, tally: Ints
) -> tuple[float, int, int]:
    """Return the sum of n log n over the classes in a run of codes, the largest n, and all n."""
    total, largest, size = 0.0, 0, 0
    for i in range(start, stop):
        tally[codes[i]] += count_of(counts, i)
        size += count_of(counts, i)
    for i in range(start, stop):
        total += _n_log_n(tally[codes[i]])
        largest = max(largest, tally[codes[i]])
        tally[codes[i]] = 0  # each class once
    return total, largest, size


@kernel
def count_members(codes: Array, counts: Counts, edges: Ints, tally: Ints, out: Floats) -> None:
    """Add each member's own sums to ``out``.

    ``codes`` is (members, rows), with the rows of true class c from ``edges[c]`` to the next edge.
    """
    for member in range(codes.shape[0]):
        votes = codes[member]
        out[ALONE, member] += _count(votes, counts, 0, votes.size, tally)[0]
        for c in range(edges.size - 1):
            out[WITH_TRUTH, member] += _count(votes, counts, edges[c], edges[c + 1], tally)[0]


@kernel
def count_prefixes(truth: Array, counts: Counts, shared: Ints, tally: Ints, out: Floats) -> None:
    """Add the sums of the first k + 1 members together to column k of ``out``.

    The rows are sorted by their votes. Row i has its first ``shared[i]`` votes in common with the
    next row, and the last row has none.
    """
    for member in range(out.shape[1]):
        start = 0
        for i in range(truth.size):
            if shared[i] <= member:
                total, largest, size = _count(truth, counts, start, i + 1, tally)
                out[ALONE, member] += _n_log_n(size)
                out[WITH_TRUTH, member] += total
                out[BEST_RIGHT, member] += largest
                start = i + 1
