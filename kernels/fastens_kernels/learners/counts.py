"""How often each class has had each category: naive Bayes, and a Hoeffding tree's leaves.

A likelihood has Laplace's correction, over the categories that the model itself has seen in the
column. Any other category is left out, like a missing value.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Floats, unsigned
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import Row
from fastens_kernels.vector import assign, clear


class Counts(NamedTuple):
    """One table of counts for each slot."""

    counts: Floats  # (slots, levels, classes)
    totals: Floats  # (slots, features, classes); with no levels, no features either
    n_values: Floats  # (slots, features): the categories seen
    pseudo_count: float


def make_counts(layout: Layout, pseudo_count: float) -> Counts:
    """Allocate a slot for each member of a layout."""
    d, K = layout.n_features * bool(layout.n_levels), layout.n_classes
    return Counts(
        layout.array("counts", (layout.n_levels, K), np.float64),
        layout.array("totals", (d, K), np.float64),
        layout.array("n_values", (d,), np.float64),
        pseudo_count,
    )


@inline
def clear_counts(table: Counts, slot: int) -> None:
    """Forget everything."""
    clear(table.counts[slot])
    clear(table.totals[slot])
    clear(table.n_values[slot])


@inline
def copy_counts(table: Counts, slot: int, source: int) -> None:
    """Give a slot the counts of another."""
    assign(table.counts[slot], table.counts[source])
    assign(table.totals[slot], table.totals[source])
    assign(table.n_values[slot], table.n_values[source])


@inline
def level_weight(table: Counts, slot: int, level: int, n_classes: int) -> float:
    """Return the weight of a category's rows, in all classes together."""
    weight = 0.0
    for k in range(n_classes):
        weight += table.counts[unsigned(slot), unsigned(level), k]
    return weight


@inline
def add_log_likelihoods(table: Counts, slot: int, row: Row, scores: Floats) -> None:
    """Add to each class's score the log likelihood of the row's categories."""
    if row.levels.columns.size:  # rows of numbers alone then carry none of this code
        _add_log_likelihoods(table, slot, row, scores)


@subroutine
def _add_log_likelihoods(table: Counts, slot: int, row: Row, scores: Floats) -> None:
    alpha = table.pseudo_count
    for j in row.levels.columns:
        level = row.codes[j]
        if level >= 0 and level_weight(table, slot, level, row.n_classes) > 0:
            counts, totals = table.counts[slot, level], table.totals[slot, j]
            extra = alpha * table.n_values[slot, j]
            for k in range(row.n_classes):
                scores[k] += math.log((counts[k] + alpha) / (totals[k] + extra))


@inline
def count(table: Counts, slot: int, row: Row, label: int, weight: float) -> None:
    """Learn the row's categories."""
    for j in row.levels.columns:
        level = row.codes[j]
        if level >= 0:
            table.n_values[slot, j] += level_weight(table, slot, level, row.n_classes) == 0
            table.counts[slot, level, label] += weight
            table.totals[slot, j, label] += weight
