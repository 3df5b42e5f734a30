"""Searches for the subset of a table's categories that goes left. Each sets ``goes_left``."""

import numpy as np

from fastens_kernels.arrays import Floats, Ints, fill
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.trees.categories import Categories, cells, weigh_sides
from fastens_kernels.trees.forest import heaviest
from fastens_kernels.trees.gini import best_cut

_STARTS = 8  # classes whose shares each give an order to try
_REFINEMENTS = 4
_DECISIVE = 2 / 3  # of a node's weight, in the classes that lead their categories


@inline
def _weight_of(table: Categories, category: int, label: int) -> float:
    weight = 0.0
    for cell in cells(table, category):
        weight += table.weights[cell] * (table.labels[cell] == label)
    return weight


@subroutine
def least_error_subset(table: Categories, size: int, sums: Floats, slack: float) -> float:
    """Find the split of least error, exactly. Returns the weight that it gets right.

    Once each side has its class, a category goes to the one of which it holds more. So it is
    enough to try each pair of classes.
    """
    best, first, second, gains = 0.0, 0, 0, table.by_class
    for label in range(sums.size):
        if 2 * sums[label] > best:  # or else it cannot be the heavier class of a better pair
            fill(gains, 0.0)
            for category in range(size):
                own = _weight_of(table, category, label)
                for cell in cells(table, category):
                    gains[table.labels[cell]] += max(table.weights[cell] - own, 0.0)
            other = heaviest(gains, slack)
            if sums[label] + gains[other] > best + slack:
                best, first, second = sums[label] + gains[other], label, other
    if sums[second] > sums[first]:  # a category with as much of each goes with the heavier
        first, second = second, first
    for category in range(size):
        held = _weight_of(table, category, first)
        table.goes_left[category] = _weight_of(table, category, second) > held
    return best


@subroutine
def _sort_descending(items: Ints, keys: Floats) -> None:
    """Sort items by their keys, and equals by themselves. Shell's sort needs no memory."""
    gap = items.size
    while gap > 1:
        gap = max(gap * 5 // 11, 1) | 1
        for i in range(gap, items.size):
            item, at = items[i], i
            while at >= gap and (-keys[item], item) < (-keys[items[at - gap]], items[at - gap]):
                items[at] = items[at - gap]
                at -= gap
            items[at] = item


@inline
def _rank_classes(table: Categories, weights: Floats) -> int:
    """List the classes that have weight in ``table.classes``, heaviest first. Returns how many."""
    size = 0
    for label in range(weights.size):
        table.classes[size] = label
        size += weights[label] > 0
    _sort_descending(table.classes[:size], weights)
    return size


@inline
def _list_cells(table: Categories, size: int, direction: Floats) -> int:
    """List the cells like rows, by their categories' class shares along a direction."""
    for category in range(size):
        key = 0.0
        for cell in cells(table, category):
            key += direction[table.labels[cell]] * table.weights[cell]
        table.keys[category], table.ranking[category] = key / table.masses[category], category
    _sort_descending(table.ranking[:size], table.keys)
    n_cells = 0
    for category in table.ranking[:size]:
        for cell in cells(table, category):
            table.rows[n_cells] = category << 32 | cell
            n_cells += 1
    return n_cells


@inline
def _contrast_sides(table: Categories, size: int, direction: Floats) -> None:
    """Add each class's share of the left side, less its share of the right."""
    left, right = weigh_sides(table, size)
    for category in range(size):
        mass = left if table.goes_left[category] else -right
        for cell in cells(table, category):
            direction[table.labels[cell]] += table.weights[cell] / mass


@subroutine
def gini_subset(table: Categories, size: int, sums: Floats, left: Floats) -> float:
    """Find a split of little impurity. Returns its score as ``best_cut`` does.

    With two classes the best of all subsets is a cut of the categories in the order of a class's
    share (Breiman et al., "Classification and regression trees"). With more, that order is tried
    for each of the heaviest classes. Then the categories are ordered by which side of the best
    split they resemble, while that gains (after Chou, "Optimal partitioning for classification and
    regression trees").
    """
    best, direction = -np.inf, table.by_class
    if size < 2:
        return best
    n_classes = _rank_classes(table, sums)
    is_exact, n_starts = n_classes == 2 or size == 2, min(n_classes, _STARTS)
    for turn in range(1 if is_exact else n_starts + _REFINEMENTS):
        fill(direction, 0.0)
        if turn < n_starts:
            direction[table.classes[turn]] = 1.0
        else:
            _contrast_sides(table, size, direction)
        listed = table.rows[: _list_cells(table, size, direction)]
        cut, best = best_cut(listed, table.labels, table.weights, sums, left, best)
        if cut:
            for i in range(listed.size):
                table.goes_left[listed[i] >> 32] = i < cut
        elif turn >= n_starts:
            break
    return best


@inline
def _leading_cell(table: Categories, category: int) -> int:
    start = table.starts[category]
    return start + heaviest(table.weights[start : table.starts[category + 1]], 0.0)


@inline
def halve_classes(table: Categories, size: int, depth_left: int) -> None:
    """Give each side half of the classes, if the column decides them and depth is short.

    Gini's index peels such classes off one at a time, so d more levels would tell only d + 1 of
    them apart where they could tell 2^d.
    """
    led, decided, mass = table.by_class, 0.0, 0.0
    fill(led, 0.0)
    for category in range(size):
        cell = _leading_cell(table, category)
        led[table.labels[cell]] += table.weights[cell]
        decided, mass = decided + table.weights[cell], mass + table.masses[category]
    n_classes = _rank_classes(table, led)
    if 2 <= depth_left < n_classes - 1 and decided >= _DECISIVE * mass:
        for place in range(n_classes):
            led[table.classes[place]] = (place + 1) & 2  # right, left, left, right: even in weight
        for category in range(size):
            table.goes_left[category] = led[table.labels[_leading_cell(table, category)]] > 0
