"""Random linear classifiers (thesis 3.4.1)."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Words
from fastens_kernels.batch.protocol import TrainingSet, fit, predict
from fastens_kernels.jit import implements, inline, kernel
from fastens_kernels.rng import INITIAL, SAMPLE, Key, draw, uniform
from fastens_kernels.vector import convert, store, view


@inline
def draw_coefficients(key: Key, coefficients: Array) -> None:
    """Fill a float32 array, padded to 4, uniformly from 65,536 evenly spaced values in (-1, 1)."""
    key = draw(key, INITIAL)
    for i in range(coefficients.size >> 2):
        levels = convert(view(draw(key, i), np.int16), np.float32)
        store(coefficients, 4 * i, (levels + 0.5) * 2.0**-15)


class RandomLinears(NamedTuple):
    """A bank of classifiers that ignore their training rows.

    Each class has its own hyperplane, but with two classes the first is zero.

    In a row, a categorical feature is zero. After the features comes a cell for each such one: the
    category's position in its column, or NaN. A category's weight is drawn whenever it is needed,
    so neither time nor memory depends on the number of categories.
    """

    coefficients: Array  # (members, classes, the features and the bias, padded to 4)
    n_features: int
    keys: Words  # of each member
    columns: Codes  # the categorical features


@inline
def _category_weight(bank: RandomLinears, member: int, k: int, feature: int, place: int) -> float:
    if bank.coefficients[member, k, feature] == 0:  # a plane of zeros, or not in the subspace
        return 0.0
    return 2 * uniform(draw(draw(draw(bank.keys[member], k), SAMPLE), feature), place) - 1


@kernel
def list_category_weights(bank: RandomLinears, member: int, feature: int, weights: Floats) -> None:
    """Fill ``weights``, (a feature's categories, classes)."""
    for place in range(weights.shape[0]):
        for k in range(weights.shape[1]):
            weights[place, k] = _category_weight(bank, member, k, feature, place)


@implements(fit, RandomLinears)
def _fit(
    bank: RandomLinears,
    member: int,
    sample: TrainingSet,
    y: Codes,
    weights: Floats,
    features: Array,
    key: Key,
) -> None:
    bank.keys[member] = key
    for k in range(int(sample.n_classes == 2), sample.n_classes):
        draw_coefficients(draw(key, k), bank.coefficients[member, k])
        for feature in range(features.size):
            bank.coefficients[member, k, feature] *= features[feature]


@implements(predict, RandomLinears)
def _predict(bank: RandomLinears, member: int, X: Floats, classes: Codes) -> None:
    planes = bank.coefficients[member]
    for i in range(X.shape[0]):
        best = -np.inf
        for k in range(planes.shape[0]):
            score = np.float64(planes[k, bank.n_features])
            for feature in range(bank.n_features):
                score += planes[k, feature] * X[i, feature]
            for j in range(bank.columns.size):
                place = X[i, bank.n_features + j]
                if not np.isnan(place):
                    score += _category_weight(bank, member, k, bank.columns[j], int(place))
            if score > best or k == 0:
                classes[i], best = k, score
