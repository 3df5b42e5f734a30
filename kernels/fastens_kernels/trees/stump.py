"""The exhaustive decision stump (thesis A.3.8): the one split with the least weighted error.

Each side predicts its heaviest class. If no split beats the best constant, the stump is a leaf.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, padded, unsigned
from fastens_kernels.batch.protocol import TrainingSet, fit, has_room, predict, predict_sample
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.rng import Key
from fastens_kernels.trees.categories import Categories, cells, set_subset, tabulate
from fastens_kernels.trees.features import FeatureOrder, list_features, make_feature_order
from fastens_kernels.trees.forest import (
    ROUNDING,
    Forest,
    can_hold,
    heaviest,
    outweighs_rest,
    predict_tree,
    set_class_weights,
    set_leaf,
    set_split,
)
from fastens_kernels.trees.order import ROW, entry, list_rows
from fastens_kernels.trees.subsets import least_error_subset
from fastens_kernels.vector import load, maximum, pack_lanes, select, splat, store

_MANY_ROWS = 4096  # from here on, reading a column of X costs a cache miss for each row


class Stumps(NamedTuple):
    """A bank of stumps, with three nodes of the forest for each. The rest is scratch."""

    forest: Forest
    order: FeatureOrder
    signed: Floats  # each row's weight, negative for class 0
    best: Floats  # each feature's best score: the weight that it gets right
    sums: Floats  # each class's weight
    left: Floats  # the same, up to a threshold
    categories: Categories | None  # None compiles a search for complete numbers alone


def make_stumps(
    forest: Forest,
    n_rows: int,
    n_features: int,
    n_classes: int = 2,
    categories: Categories | None = None,
    random_ties: bool = False,
) -> Stumps:
    """Return a bank that fits stumps into ``forest``."""
    best, sums, left = np.zeros(padded(n_features, 4)), np.zeros(n_classes), np.zeros(n_classes)
    order = make_feature_order(n_features, random_ties)
    return Stumps(forest, order, np.zeros(n_rows), best, sums, left, categories)


@inline
def _score_two_classes(bank: Stumps, order: Codes, y: Codes, weights: Floats, sums: Floats) -> None:
    """Score every feature, four at a time, from running sums of signed weights."""
    signed = bank.signed
    for row in range(y.size):
        signed[row] = weights[row] * (2 * y[row] - 1)
    for block in range(order.shape[0]):
        # Half of (left - right) in signed weight: how far the split is above half of the total.
        lead, best = splat((sums[0] - sums[1]) / 2), splat(0.0)
        for i in range(y.size - 1):
            lead += pack_lanes(
                (
                    signed[order[block, i, 0] & ROW],
                    signed[order[block, i, 1] & ROW],
                    signed[order[block, i, 2] & ROW],
                    signed[order[block, i, 3] & ROW],
                )
            )
            best = maximum(select(load(order, (block, i, 0), 4) < 0, 0.0, abs(lead)), best)
        store(bank.best, 4 * block, best + (sums[0] + sums[1]) / 2)


@inline
def _find_two_classes(
    bank: Stumps, order: Codes, feature: int, sums: Floats, goal: float, left: Floats
) -> int:
    """Return a feature's first position that scores ``goal``, by the arithmetic that scored it."""
    lead, ones, zeros, position = (sums[0] - sums[1]) / 2, 0.0, 0.0, 0
    for position in range(order.shape[1] - 1):
        row, tied = entry(order, feature, position)
        weight = bank.signed[row]
        lead += weight
        ones, zeros = ones + maximum(weight, 0.0), zeros + maximum(-weight, 0.0)
        if not tied and abs(lead) + (sums[0] + sums[1]) / 2 >= goal:
            break
    left[0], left[1] = zeros, ones
    return position


@inline
def _scan(
    bank: Stumps, order: Codes, feature: int, y: Codes, weights: Floats, stop: int, goal: float
) -> tuple[int, float]:
    """Return the first position that scores ``goal``, or else the last, and the best score.

    The rows from ``stop`` on, which are the missing ones or none, go left.
    """
    sums, left = bank.sums, bank.left
    fill(left, 0.0)
    best = best_left = 0.0
    for position in range(stop, y.size):
        row = entry(order, feature, position)[0]
        left[y[row]] += weights[row]
        best_left = maximum(left[y[row]], best_left)
    position = 0
    for position in range(stop - 1):
        row, tied = entry(order, feature, position)
        label = unsigned(y[row])
        left[label] += weights[row]
        best_left = maximum(left[label], best_left)
        if not tied:
            best_right = 0.0
            for other in range(left.size):
                best_right = maximum(sums[other] - left[other], best_right)
            best = maximum(best_left + best_right, best)
            if best >= goal:
                break
    return position, best


@inline
def _value_at(sample: TrainingSet, feature: int, position: int) -> float:
    return sample.X[entry(sample.order, feature, position)[0], feature]


@inline
def split_after(
    forest: Forest, root: int, sample: TrainingSet, feature: int, position: int, weights: Array
) -> None:
    """Split a root after a position of the order, between the nearest rows that have weight."""
    low, high = position, position + 1
    while low > 0 and weights[entry(sample.order, feature, low)[0]] == 0:
        low -= 1
    while high + 1 < weights.size and weights[entry(sample.order, feature, high)[0]] == 0:
        high += 1
    below, above = _value_at(sample, feature, low), _value_at(sample, feature, high)
    set_split(forest, root, feature, below, above, root + 1)


@inline
def _count_present(sample: TrainingSet, feature: int, weights: Floats) -> int:
    """Return where a feature's missing rows begin, or the end if none of them has weight."""
    size, mass = weights.size, 0.0
    row = entry(sample.order, feature, size - 1)[0]
    is_missing = np.isnan(sample.X[row, feature])
    while is_missing and size > 0:
        size, mass = size - 1, mass + weights[row]
        row, is_missing = entry(sample.order, feature, max(size - 1, 0))  # they tie
    return size if mass > 0 else weights.size


@inline
def _tabulate(
    table: Categories, sample: TrainingSet, feature: int, y: Codes, weights: Floats
) -> int:
    rows = table.rows[: list_rows(sample.order, feature, weights, table.rows)]
    return tabulate(table, sample.X, feature, rows, y, weights)


@inline
def _score(
    table: Categories | None,
    bank: Stumps,
    sample: TrainingSet,
    feature: int,
    y: Codes,
    weights: Floats,
    slack: float,
) -> tuple[float, bool]:
    """Return a feature's best score, and whether a threshold with missing rows left gets it."""
    if table is not None and table.columns[feature]:
        size = _tabulate(table, sample, feature, y, weights)
        return least_error_subset(table, size, bank.sums, slack), False
    score = bank.best[feature]
    if bank.sums.size != 2:
        score = _scan(bank, sample.order, feature, y, weights, y.size, np.inf)[1]
    if table is not None:
        stop = _count_present(sample, feature, weights)
        if stop < y.size:
            other = _scan(bank, sample.order, feature, y, weights, stop, np.inf)[1]
            if other > score + slack:
                return other, True
    return score, False


@inline
def _split_categories(
    table: Categories | None,
    bank: Stumps,
    root: int,
    sample: TrainingSet,
    feature: int,
    y: Codes,
    weights: Floats,
    slack: float,
) -> bool:
    """Split a root and set ``bank.left``, if the feature holds categories. Tells whether so."""
    if table is not None and table.columns[feature]:
        size = _tabulate(table, sample, feature, y, weights)
        least_error_subset(table, size, bank.sums, slack)
        set_subset(bank.forest, root, feature, table, size, root + 1)
        fill(bank.left, 0.0)
        for category in range(size):
            for cell in cells(table, category):
                bank.left[table.labels[cell]] += table.weights[cell] * table.goes_left[category]
        return True
    return False


@inline
def _total(weights: Floats) -> float:
    mass = 0.0
    for weight in weights:
        mass += weight
    return mass


@implements(fit, Stumps)
def _fit(
    bank: Stumps,
    member: int,
    sample: TrainingSet,
    y: Codes,
    weights: Floats,
    features: Array,
    key: Key,
) -> None:
    forest, order, root = bank.forest, sample.order, bank.forest.roots[member]
    sums, left, table = bank.sums, bank.left, bank.categories
    fill(sums, 0.0)
    first = second = 0.0  # in registers: mostly there are no other classes
    for row in range(y.size):
        first += weights[row] * (y[row] == 0)
        second += weights[row] * (y[row] == 1)
        if y[row] > 1:
            sums[unsigned(y[row])] += weights[row]
    sums[0], sums[1] = first, second
    mass = _total(sums)
    slack = ROUNDING * mass
    set_leaf(forest, root, heaviest(sums, slack))
    forest.roots[member + 1] = root + 1

    if sums.size == 2:
        _score_two_classes(bank, order, y, weights, sums)
    chosen, missing_left, best = -1, False, sums[forest.nodes[root].label]
    for feature in bank.order.searched[: list_features(bank.order, features, key)]:
        score, joins = _score(table, bank, sample, feature, y, weights, slack)
        if score > best + slack:
            chosen, missing_left, best = feature, joins, score
    if chosen < 0:
        set_class_weights(forest, root, sums)
        return

    if not _split_categories(table, bank, root, sample, chosen, y, weights, slack):
        n_present = _count_present(sample, chosen, weights)
        if sums.size == 2 and not missing_left:
            position = _find_two_classes(bank, order, chosen, sums, best - slack, left)
        else:
            stop = n_present if missing_left else y.size
            position = _scan(bank, order, chosen, y, weights, stop, best - slack)[0]
        split_after(forest, root, sample, chosen, position, weights)
        if n_present == y.size:
            missing_left = outweighs_rest(_total(left), mass)
        forest.nodes[root].missing_left, forest.starts[root + 1] = missing_left, forest.starts[root]

    for label in range(sums.size):
        sums[label] = max(sums[label] - left[label], 0.0)  # now the right side's
    for child, side in ((root + 1, left), (root + 2, sums)):
        set_leaf(forest, child, heaviest(side, slack))
        set_class_weights(forest, child, side)
    forest.roots[member + 1] = root + 3


@inline
def _most_levels(table: Categories | None) -> int:
    if table is None:
        return 0
    return table.levels.size


@implements(has_room, Stumps)
def _has_room(bank: Stumps, member: int, n_rows: int) -> bool:
    n_entries = 2 * bank.sums.size + _most_levels(bank.categories)
    return can_hold(bank.forest, bank.forest.roots[member], 3, n_entries)


@inline
def _has_threshold(forest: Forest, member: int) -> bool:
    """Tell whether a stump splits a number, and is neither a leaf nor a split of categories."""
    root = forest.roots[member]
    return bool(forest.roots[member + 1] - root == 3 and not np.isnan(forest.nodes[root].threshold))


@implements(predict, Stumps)
def _predict(bank: Stumps, member: int, X: Floats, classes: Codes) -> None:
    nodes, root = bank.forest.nodes, bank.forest.roots[member]
    if not _has_threshold(bank.forest, member):
        predict_tree(bank.forest, member, X, classes)
        return
    feature, threshold = unsigned(max(nodes[root].feature, 0)), nodes[root].threshold
    left, right = nodes[root + 1].label, nodes[root + 2].label
    if nodes[root].missing_left:  # NaN fails either comparison
        for row in range(X.shape[0]):
            classes[row] = select(X[row, feature] > threshold, right, left)
    else:
        for row in range(X.shape[0]):
            classes[row] = select(X[row, feature] <= threshold, left, right)


@subroutine
def _predict_by_order(forest: Forest, root: int, sample: TrainingSet, classes: Codes) -> None:
    """Find the threshold's place in its feature's order, and visit only the smaller side."""
    node, low, high = forest.nodes[root], 0, classes.size
    while low < high:
        middle = (low + high) >> 1
        goes_left = _value_at(sample, node.feature, middle) <= node.threshold
        low, high = (middle + 1, high) if goes_left else (low, middle)
    smaller = int(2 * low > classes.size)
    fill(classes, forest.nodes[root + 2 - smaller].label)
    label = forest.nodes[root + 1 + smaller].label
    for position in range(low if smaller else 0, classes.size if smaller else low):
        classes[entry(sample.order, node.feature, position)[0]] = label


@implements(predict_sample, Stumps)
def _predict_sample(bank: Stumps, member: int, sample: TrainingSet, classes: Codes) -> None:
    forest, root = bank.forest, bank.forest.roots[member]
    if (
        classes.size >= _MANY_ROWS
        and _has_threshold(forest, member)
        and not np.isnan(_value_at(sample, forest.nodes[root].feature, classes.size - 1))
    ):
        _predict_by_order(forest, root, sample, classes)
    else:
        predict(bank, member, sample.X, classes)
