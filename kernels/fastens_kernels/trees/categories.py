"""The weight of each class in each category of one column, at one node.

The table is sparse: category c has cells ``starts[c]`` to ``starts[c + 1]``, one for each class
that it holds. Categories are in the order of their levels. The missing values count as one more,
the last, so that a search over subsets also tries them on each side and alone.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.trees.forest import Forest, outweighs_rest
from fastens_kernels.trees.order import ROW


class Categories(NamedTuple):
    """Which columns hold categories, and scratch for the table of one of them."""

    columns: Array  # a boolean for each feature
    # For each category.
    levels: Floats
    masses: Floats
    goes_left: Array
    keys: Floats
    ranking: Ints
    starts: Ints
    # For each cell.
    labels: Codes
    weights: Floats
    # For each class.
    cell_of: Ints
    by_class: Floats
    classes: Ints
    rows: Ints  # room for one list of rows or cells


def make_categories(owners: Codes, n_rows: int, n_features: int, n_classes: int) -> Categories:
    """Return scratch for a sample whose levels belong to these columns."""
    n_levels = np.bincount(owners, minlength=n_features)
    size = int(n_levels.max()) + 1
    n_cells = min(n_rows, size * n_classes)
    return Categories(
        columns=n_levels > 0,
        levels=np.zeros(size),
        masses=np.zeros(size),
        goes_left=np.zeros(size, np.bool_),
        keys=np.zeros(size),
        ranking=np.zeros(size, np.int64),
        starts=np.zeros(size + 1, np.int64),
        labels=np.zeros(n_cells, np.int32),
        weights=np.zeros(n_cells),
        cell_of=np.zeros(n_classes, np.int64),
        by_class=np.zeros(n_classes),
        classes=np.zeros(n_classes, np.int64),
        rows=np.zeros(n_rows, np.int64),
    )


@inline
def tabulate(
    table: Categories, X: Floats, feature: int, rows: Ints, y: Codes, weights: Floats
) -> int:
    """Fill the table from a feature's list of rows. Returns the number of categories."""
    size = n_cells = first = 0
    for i in range(rows.size):
        row = rows[i] & ROW
        if i == 0 or rows[i] >> 32 != rows[i - 1] >> 32:
            table.levels[size], table.starts[size] = X[row, feature], n_cells
            size, first = size + 1, n_cells
        label = y[row]
        cell = table.cell_of[unsigned(label)]  # never cleared, so it may be stale
        if not (first <= cell < n_cells and table.labels[unsigned(cell)] == label):
            cell, n_cells = n_cells, n_cells + 1
            table.cell_of[label], table.labels[cell], table.weights[cell] = cell, label, 0.0
        table.weights[unsigned(cell)] += weights[row]
    table.starts[size] = n_cells
    for category in range(size):
        table.masses[category] = 0.0
        for cell in cells(table, category):
            table.masses[category] += table.weights[cell]
    return size


@inline
def cells(table: Categories, category: int) -> range:
    """Return a category's cells."""
    return range(table.starts[category], table.starts[category + 1])


@inline
def weigh_sides(table: Categories, size: int) -> tuple[float, float]:
    """Return the weight of the categories that go left, and of the others."""
    left = right = 0.0
    for category in range(size):
        left += table.masses[category] * table.goes_left[category]
        right += table.masses[category] * (not table.goes_left[category])
    return left, right


@inline
def set_subset(
    forest: Forest, node: int, feature: int, table: Categories, size: int, left: int
) -> None:
    """Make a node split as ``table.goes_left`` says, in room for ``size`` entries.

    The lighter side becomes the left, so that all that the node did not meet goes to the heavier.
    Of equal sides, that of the first category does.
    """
    mass_left, mass_right = weigh_sides(table, size)
    mass = mass_left + mass_right
    swaps = outweighs_rest(mass_left, mass) or not (
        outweighs_rest(mass_right, mass) or table.goes_left[0]
    )
    split, end = forest.nodes[node], forest.starts[node]
    split.feature, split.left, split.threshold, split.missing_left = feature, left, np.nan, False
    for category in range(size):
        table.goes_left[category] ^= swaps
        if np.isnan(table.levels[category]):
            split.missing_left = table.goes_left[category]
        elif table.goes_left[category]:
            forest.codes[end], forest.weights[end] = table.levels[category], table.masses[category]
            end += 1
    forest.starts[node + 1] = end
