"""The exhaustive decision stump (thesis A.3.8): the one split with the least weighted error.

Each side predicts its heaviest class. If no split beats the best constant, the stump is a leaf.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, padded, unsigned
from fastens_kernels.batch.protocol import TrainingSet, fit, predict
from fastens_kernels.jit import implements, inline
from fastens_kernels.rng import Key
from fastens_kernels.trees.forest import Forest, heaviest, predict_tree, set_leaf, set_split
from fastens_kernels.trees.order import ROW, entry
from fastens_kernels.vector import load, maximum, pack_lanes, select, splat, store

ROUNDING = 1e-12
"""Scores closer than this share of the total weight are equal, and the earlier split wins."""


class Stumps(NamedTuple):
    """A bank of stumps, with three nodes of the forest for each. The rest is scratch."""

    forest: Forest
    signed: Floats  # each row's weight, negative for class 0
    best: Floats  # each feature's best score: the weight that it gets right
    left: Floats  # each class's weight up to a threshold


def make_stumps(forest: Forest, n_rows: int, n_features: int) -> Stumps:
    """Return a bank that fits stumps into ``forest``."""
    n_classes = forest.class_weights.shape[1]
    return Stumps(forest, np.zeros(n_rows), np.zeros(padded(n_features, 4)), np.zeros(n_classes))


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
    order: Codes, feature: int, y: Codes, weights: Floats, sums: Floats, left: Floats, goal: float
) -> tuple[int, float]:
    """Return the first position that scores ``goal``, or else the last, and the best score."""
    fill(left, 0.0)
    best = best_left = 0.0
    position = 0
    for position in range(y.size - 1):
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
def split_after(
    forest: Forest, root: int, sample: TrainingSet, feature: int, position: int, weights: Array
) -> None:
    """Split a root after a position of the order, between the nearest rows that have weight."""
    low, high = position, position + 1
    while low > 0 and weights[entry(sample.order, feature, low)[0]] == 0:
        low -= 1
    while high + 1 < weights.size and weights[entry(sample.order, feature, high)[0]] == 0:
        high += 1
    below = sample.X[entry(sample.order, feature, low)[0], feature]
    above = sample.X[entry(sample.order, feature, high)[0], feature]
    set_split(forest, root, feature, below, above, root + 1)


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
    sums, mass = forest.class_weights[root], 0.0
    fill(sums, 0.0)
    first = second = 0.0  # in registers: mostly there are no other classes
    for row in range(y.size):
        first += weights[row] * (y[row] == 0)
        second += weights[row] * (y[row] == 1)
        if y[row] > 1:
            sums[unsigned(y[row])] += weights[row]
    sums[0], sums[1] = first, second
    for weight in sums:
        mass += weight
    slack = ROUNDING * mass
    set_leaf(forest, root, heaviest(sums, slack))
    forest.roots[member + 1] = root + 1

    if sums.size == 2:
        _score_two_classes(bank, order, y, weights, sums)
    chosen, best = -1, sums[forest.nodes[root].label]
    for feature in range(features.size):
        if features[feature]:
            if sums.size != 2:
                bank.best[feature] = _scan(order, feature, y, weights, sums, bank.left, np.inf)[1]
            if bank.best[feature] > best + slack:
                chosen, best = feature, bank.best[feature]
    if chosen < 0:
        return

    left, right = forest.class_weights[root + 1], forest.class_weights[root + 2]
    if sums.size == 2:
        position = _find_two_classes(bank, order, chosen, sums, best - slack, left)
    else:
        position = _scan(order, chosen, y, weights, sums, left, best - slack)[0]
    for label in range(sums.size):
        right[label] = max(sums[label] - left[label], 0.0)
    split_after(forest, root, sample, chosen, position, weights)
    set_leaf(forest, root + 1, heaviest(left, slack))
    set_leaf(forest, root + 2, heaviest(right, slack))
    forest.roots[member + 1] = root + 3


@implements(predict, Stumps)
def _predict(bank: Stumps, member: int, X: Floats, classes: Codes) -> None:
    nodes, root = bank.forest.nodes, bank.forest.roots[member]
    if bank.forest.roots[member + 1] - root != 3:
        predict_tree(bank.forest, member, X, classes)
        return
    feature, threshold = unsigned(max(nodes[root].feature, 0)), nodes[root].threshold
    left, right = nodes[root + 1].label, nodes[root + 2].label
    for row in range(X.shape[0]):
        classes[row] = select(X[row, feature] > threshold, right, left)
