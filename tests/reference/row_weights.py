"""Weighted rows, slowly: whole weights as repeated rows, and any weights as exact fractions."""

import math
from fractions import Fraction

import numpy as np

from tests.reference import rng
from tests.reference.measures import ratio


def repeated(counts, *arrays):
    return [np.repeat(array, counts, axis=0) for array in arrays]


def contingency(first, second, weights):
    """n11, n10, n01, n00 of two members' right/wrong outputs."""
    cells = dict.fromkeys([(True, True), (True, False), (False, True), (False, False)], Fraction())
    for a, b, weight in zip(first, second, weights, strict=True):
        cells[bool(a), bool(b)] += Fraction(weight)
    return tuple(cells.values())


def coefficients(first, second, weights):
    n11, n10, n01, n00 = contingency(first, second, weights)
    cross, mine, theirs = (
        n11 * n00 - n10 * n01,
        (n11 + n10) * (n01 + n00),
        (n11 + n01) * (n10 + n00),
    )
    return {
        "q": float(ratio(cross, n11 * n00 + n10 * n01)),
        "phi": float(ratio(cross, math.sqrt(mine * theirs))),
        "pairwise_kappa": float(ratio(2 * cross, mine + theirs)),
    }


def drawn_rows(seed, resample, n_rows):
    return [rng.below(rng.draw(seed, resample), row, n_rows) for row in range(n_rows)]
